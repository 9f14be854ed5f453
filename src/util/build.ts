declare const BUILD_ID: string | undefined;

/** Changes with any change to the source. What one build worked out and kept, no other trusts. */
export const BUILD = typeof BUILD_ID === 'string' ? BUILD_ID : 'unbundled';
