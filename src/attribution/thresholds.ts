// Every number that can change a verdict. A line's weight is the count of letters in its words, stock words aside.

// Text

/** The weight of about one ordinary statement. Two people rarely type that much alike in one file. */
export const DISTINCTIVE = 12;
/** The weight that it takes to claim lines against the odds: in a colleague's commit, or long after the edit. */
export const UNMISTAKABLE = 24;
/** A shorter piece of text from a log can neither confirm a change nor rule one out. */
export const MIN_FRAGMENT_CHARS = 4;

// Time

/** An edit that waits longer than this for a commit was most likely denied or thrown away. */
export const MAX_COMMIT_DELAY_MS = 7 * 86_400_000;
/** A file saved this long after the last logged call has been in someone's editor since. */
export const SAVED_LATER_MS = 10 * 60_000;
/** Commits rewritten this close together were rewritten by one rebase. */
export const MAX_REBASE_MS = 60_000;
/** A file saved this soon after a call ended was saved by the call. */
export const SAME_SAVE_MS = 2000;
/** How long before a commit the command that made it can have started. */
export const MAX_COMMAND_MS = 10 * 60_000;

// Renames and copies

/** How many copies of copies are followed back. */
export const MAX_COPY_CHAIN = 3;
/** The share, by weight, of one edit under a former name that has to be in the new file. */
export const MIN_FORMER_NAME_SHARE = 0.5;
/** How many reformatting commits in a row `-w` looks through. */
export const MAX_REFORMAT_DEPTH = 5;

// Which folders are checkouts of the repository

/** How many of a folder's files are compared, by how many of their latest edits, with how many later versions. */
export const CHECKOUT_SAMPLE = { files: 12, edits: 4, versions: 3 };
/** The share, by weight, of an edit that has to be in a file: if it is the only one, and if others match too. */
export const MIN_CHECKOUT_SHARE = { alone: 0.9, together: 0.6 };
/** How many files have to match: if enough of the names edited there are the repository's too, and otherwise. */
export const MIN_CHECKOUT_FILES = { commonNames: 2, otherNames: 3 };
/** The share of the names edited there that is enough for that. */
export const MIN_COMMON_NAME_SHARE = 0.25;
/** The share of the compared files that has to match. */
export const MIN_MATCHING_FILE_SHARE = 0.5;
