/** Raise it when the rules catch more: what is stored, and what was pushed, is then redacted again once. */
export const REDACTION_VERSION = 3;
