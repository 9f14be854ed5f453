/** Raise it with any change to what a transcript yields: those still on disk are then read again. */
export const PARSER_VERSION = 2;
