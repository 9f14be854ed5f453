/** Raise this number when the rules catch more. What is stored, and what was pushed, is then redacted again once. */
export const REDACTION_VERSION = 3;
