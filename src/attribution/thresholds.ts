// The thresholds of matching. A line's weight is the count of letters in its words, stock words aside. The readers in
// sources/, the recorder and the diff keep their own limits beside their code.

// Weights

/** The weight of about one ordinary statement. Two people rarely type that much alike in one file. */
export const DISTINCTIVE = 12;
/** The weight that lines need where a match is unlikely: in a colleague's commit, or long after the edit. */
export const UNMISTAKABLE = 24;
/** Lines that weigh less are boilerplate: they neither fix a position nor show who wrote them. */
export const MIN_ANCHOR_WEIGHT = 6;
/** The most that an import line weighs. Whoever needs a module imports it with the very same line. */
export const MAX_IMPORT_WEIGHT = 4;
/** Only this much of a line is read to tell whether it is an import. */
export const MAX_IMPORT_CHARS = 200;
/** How far from what an edit changed git's diff may call a line added. */
export const MAX_SLIDE_LINES = 40;
/** A hunk with little text is tried on a change only if some of its context stands this close to a changed line. */
export const MAX_CONTEXT_DISTANCE_LINES = 6;

// Lines that were altered

/** An altered line keeps more than this share of the original's tokens. */
export const MIN_KEPT_TOKEN_SHARE = 1 / 2;
/** An altered line has at most this many tokens for each token that it kept. */
export const MAX_TOKENS_PER_KEPT_TOKEN = 3;
/** Only this much of each line is compared. */
export const MAX_COMPARED_CHARS = 2000;
/** An altered line is also compared with the lines that its hunk removed, unless there are more than this. */
export const MAX_COMPARED_REMOVED_LINES = 30;
/** Of two ways to explain a change, the one that leaves fewer lines over wins. An altered line counts as this many. */
export const ALTERED_LINE_COST = 0.5;

// Fuzzy matching

/** Lines typed into the middle of an edit's text, up to this many, do not end its run. */
export const MAX_INSERTED_LINES = 30;
/** Up to this many of an edit's lines can be replaced by others without ending its run. */
export const MAX_REWRITTEN_LINES = 2;
/** The share, by weight, of an implausible hunk that has to be there. Sibling functions, such as tests, share much. */
export const MIN_COVERAGE_SHARE = 0.85;
/** A hunk is looked for within this many lines for each of its rows, and the margin, of its best matching line. */
export const MAX_LINES_PER_ROW = 3;
export const SEARCH_MARGIN_LINES = 40;
/** In choosing a hunk's best matching line, an added row counts this many times as much as a row of context. */
export const ADDED_ROW_FACTOR = 4;
/** A shorter line is not looked for across line breaks. */
export const MIN_REWRAPPED_CHARS = 8;
/** A shorter line is not looked for on its own, away from its hunk. */
export const MIN_LONE_LINE_CHARS = 12;
/** An edit with no line in its expected place needs this much text to be recognised elsewhere. */
export const MIN_REORDERED_CHARS = 30;
/** How many earlier texts an edit without context is tried on, in case the ones in between were thrown away. */
export const MAX_REPLAYED_TEXTS = 8;
/** A shorter piece of text from a log can neither confirm a change nor rule one out. */
export const MIN_FRAGMENT_CHARS = 4;

// Text that was restored or moved

/** A single line that comes back has to weigh this much not to count as typed again. Several need `UNMISTAKABLE`. */
export const MIN_RESTORED_LINE_WEIGHT = 30;
/** How many of a file's earlier versions are searched for restored text, and how old they can be. */
export const MAX_RESTORED_VERSIONS = 10;
export const MAX_RESTORED_AGE_MS = 90 * 86_400_000;
/**
 * An edit counts as moved if more than this share, by weight, of the lines that it shares with another file is gone
 * from its own.
 */
export const MIN_MOVED_SHARE = 0.5;
/** A line that was written to more files than this, such as a licence header, points to none of them. */
export const MAX_FILES_WITH_MOVED_LINE = 10;

// Teammates' evidence

/** A line that occurs more often than this starts no search, unless the hunk has no rarer one. */
export const MAX_SEED_OCCURRENCES = 32;
/** The most rows that are matched with no rare line among them. */
export const MAX_UNANCHORED_ROWS = 64;
/** How many lines others may have put between two runs of a hunk, if what lies between is to be matched. */
export const MAX_LINES_BETWEEN_RUNS = 20;
/** Unless this share of a published change's lines is found, its matches are only guesses. */
export const MIN_FOUND_LINE_SHARE = 0.5;
/** The weight assumed for a removed line, of which only the fingerprint is known. */
export const UNSEEN_LINE_WEIGHT = 6;
/** Enough comparisons of lines to reverse-apply a hundred commits to a file of 10,000 lines. */
export const MAX_LINE_COMPARISONS = 3_000_000;
/** How many of its author's earlier changes to a file are searched for the edits that a checkpoint repeats. */
export const MAX_EARLIER_CHANGES_FOR_CHECKPOINT = 20;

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

/** A file that keeps this share of another, by weight, is the same file under a new name, as in git. */
export const MIN_RENAME_SHARE = 0.5;
/** How many copies of copies are followed back. */
export const MAX_COPY_CHAIN = 3;
/** The share, by weight, of one edit under a former name that has to be in the new file. */
export const MIN_FORMER_NAME_SHARE = 0.5;
/** How many reformatting commits in a row `-w` looks through. */
export const MAX_REFORMAT_DEPTH = 5;

// Which folders are checkouts of the repository

/** How many of a folder's files are compared, and for each file how many of its latest edits and later versions. */
export const CHECKOUT_SAMPLE = { files: 12, edits: 4, versions: 3 };
/**
 * The share, by weight, of an edit that has to be in a file: `alone` if no other file matches, and `together` if others
 * do.
 */
export const MIN_CHECKOUT_SHARE = { alone: 0.9, together: 0.6 };
/**
 * How many files have to match: `commonNames` if the folder shares enough file names with the repository, and else
 * `otherNames`.
 */
export const MIN_CHECKOUT_FILES = { commonNames: 2, otherNames: 3 };
/** A folder has common names if the repository has this share of the file names that were edited there. */
export const MIN_COMMON_NAME_SHARE = 0.25;
/** The share of the compared files that has to match. */
export const MIN_MATCHING_FILE_SHARE = 0.5;
