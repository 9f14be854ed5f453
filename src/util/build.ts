declare const BUILD_ID: string | undefined;
declare const PIPELINE_BUILD_ID: string | undefined;

/** This id changes with any change to the source. */
export const BUILD = typeof BUILD_ID === 'string' ? BUILD_ID : 'unbundled';

/**
 * This id changes only with the code that the pipeline runs, so that an upgrade of the rest keeps the cached verdicts.
 */
export const PIPELINE_BUILD = typeof PIPELINE_BUILD_ID === 'string' ? PIPELINE_BUILD_ID : 'unbundled';
