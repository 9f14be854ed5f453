declare const BUILD_ID: string | undefined;

/** Changes with any change to the source. No build trusts what another has cached. */
export const BUILD = typeof BUILD_ID === 'string' ? BUILD_ID : 'unbundled';
