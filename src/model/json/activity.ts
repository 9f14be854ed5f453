// The results of `log`, `sessions`, `compare` and `surprises`.
import type {
  AgentJson,
  CommitIdJson,
  CountJson,
  EventSourceJson,
  OutcomeJson,
  PersonJson,
  SchemaNumberJson,
  SubagentJson,
  TimeJson,
} from './common.ts';

/** One line of `cc-blame log --json` */
export interface EventJson {
  /** When the call was made. */
  time: TimeJson;
  /**
   * instructions: a CLAUDE.md or rule file was loaded. tool: any other call. stop: the turn ended. gap: the recorder
   * could not see what a command changed under `path`.
   */
  kind: 'prompt' | 'instructions' | 'read' | 'edit' | 'shell' | 'subagent' | 'subagent-stop' | 'tool' | 'stop' | 'gap';
  agent: AgentJson;
  /** The agent's own id of the session; null when there is none. */
  session: string | null;
  /** Who made the call; for the two subagent kinds, the one that started or stopped. */
  subagent: SubagentJson | null;
  /** Absolute, as recorded. */
  path: string | null;
  outcome: OutcomeJson;
  /** The agent's tool-use id or prompt id where there is one. A verdict's `event` refers to it. */
  id: string;
  /** False when the source has no times; `time` is then only a moment by which it had happened. */
  timed: boolean;
  /** When its result came back. */
  ended: TimeJson | null;
  /** For an audit log with no session ids: a label for the stretch of activity between pauses. */
  inferredSession: string | null;
  /** The `id`, not the text, of the prompt that caused it. */
  prompt: string | null;
  /** The agent's name for the tool, such as Edit or Bash. */
  tool: string | null;
  /** The prompt, the command, the subagent's task or the reason for a gap, with secrets redacted. */
  text: string | null;
  cwd: string | null;
  /** True when an audit log kept only the start of the path. */
  pathIsCut: boolean;
  /** The absolute paths that an edit or a command wrote, or would have written. */
  written: string[];
  /** With --grep, the places that hold the text. Else null. */
  matches:
    | {
        /** The event's kind for its own text, else that of one of its reasons. */
        kind: string;
        /** The text that was found, with some of what stands around it. */
        text: string;
      }[]
    | null;
  /** True for the start of a subagent that an audit log only suggests. */
  probable: boolean;
  /** Which sources saw it. */
  sources: EventSourceJson[];
}

/** `cc-blame sessions --json` */
export interface SessionsJson {
  schema: SchemaNumberJson;
  /** The latest first. */
  sessions: SessionSummaryJson[];
  /** All sessions in scope, before --since, --until and --limit. */
  coverage: CoverageJson;
}

/** `cc-blame sessions ID --json` */
export interface SessionJson {
  /** Set for a teammate's session, of which only the committed work and any shared prompts are known. */
  sharedBy: PersonJson | null;
  /** The files in which it deleted or replaced committed lines, with the most first. */
  deleted: {
    /** From the repository's root, as it is named now. */
    path: string;
    lines: CountJson;
    /** How many of `lines` are guesses. */
    guessed: CountJson;
    /** True when it deleted the file. */
    wholeFile: boolean;
  }[];
  schema: SchemaNumberJson;
  session: SessionSummaryJson;
  /** Oldest first. */
  turns: TurnJson[];
  /**
   * The repository's instruction files, by whether they entered the session's context. Null when it did not run in
   * this repository.
   */
  instructions: {
    entered: string[];
    neverEntered: string[];
    /** The records do not say whether these entered. */
    unknown: string[];
  } | null;
  /** What became of its lines. Null when it wrote nothing in this repository. */
  fate: {
    uncommitted: CountJson;
    /** Added by commits behind HEAD: `stillThere` plus `replaced`. */
    committed: CountJson;
    stillThere: CountJson;
    replaced: CountJson;
    /** Alive only in commits that are not behind HEAD. */
    onOtherBranches?: CountJson;
    /** Alive only in another worktree, uncommitted. */
    inOtherWorktrees?: CountJson;
    /** Alive only in a stash. */
    stashed?: CountJson;
    /** True when some of the lines counted are guesses. */
    guessed: boolean;
  } | null;
}

/** `cc-blame compare --json` */
export interface CompareJson {
  schema: SchemaNumberJson;
  /** Null without --around. */
  around: {
    commit: CommitIdJson;
    /** The committer time. */
    time: TimeJson;
    /** How many sessions were going on at that time. */
    leftOut: CountJson;
  } | null;
  /** The first session, or those before the commit. */
  a: ComparedSideJson;
  /** The second session, or those after the commit. */
  b: ComparedSideJson;
  /** The most often read first. */
  files: (FileNameJson & {
    /** Null when what that side read is not known. */
    a: ReadCountJson | null;
    /** Null when what that side read is not known. */
    b: ReadCountJson | null;
  })[];
}

/** `cc-blame surprises --json` */
export interface SurprisesJson {
  schema: SchemaNumberJson;
  /** The latest first. */
  surprises: (WrittenFileJson & {
    /**
     * The weightiest first. outside: of the project that the session ran in. ignored: by git, today.
     * @minItems 1
     */
    reasons: ('sensitive' | 'unexpected' | 'outside' | 'ignored')[];
    /** Why the file is sensitive. */
    sensitivity: 'secrets' | 'ci' | 'git' | 'claude-settings' | 'shell-startup' | null;
    /** The value of cc-blame.unexpected that it matches. */
    pattern: string | null;
    /** True when an earlier run marked all of its writes as seen. */
    seen: boolean;
  })[];
  /** Claude Code's own files, the latest first. Empty with --new. */
  housekeeping: (WrittenFileJson & {
    kind: 'memory' | 'plan' | 'task-list' | 'scratch';
    /** Its size now; null when it is not on this disk. */
    bytes: CountJson | null;
  })[];
  coverage: CoverageJson;
}

export interface SessionSummaryJson {
  /** The agent's own id, or the label of an inferred session. */
  id: string;
  agent: AgentJson;
  /** True when it is inferred from the pauses in an audit log. */
  inferred: boolean;
  /** The name that the user or the agent gave the session, else its first prompt. */
  title: string | null;
  /** The git branch that it was last on. */
  branch: string | null;
  /** Null when the source has no times. */
  start: TimeJson | null;
  end: TimeJson | null;
  /** Null when the source keeps no prompts. */
  prompts: CountJson | null;
  sources: EventSourceJson[];
  /** Where it ran, in order. */
  folders: string[];
  /** Set when it is known only from this audit log, which git tracks; it may then be a colleague's. */
  trackedLog: string | null;
  /** The most often written first, without denied and failed calls. */
  written: (FileNameJson & {
    /** How often it was written. */
    times: CountJson;
  })[];
}

/** A prompt and all that it caused. */
export interface TurnJson {
  /** From 1, as `--turn` takes it. Null for calls from before the first known prompt. */
  number?: CountJson | null;
  /** With secrets redacted. Null when it is not known. */
  prompt: string | null;
  /** What the user typed while the agent was still at work. */
  interjections: string[];
  /** The message with which the agent closed the turn. Null when the turn edited nothing, or none was kept. */
  summary: string | null;
  /** The commits that hold its edits, oldest first. */
  commits: {
    id: string;
    subject: string;
  }[];
  /** In order of first use. */
  permissionModes: string[];
  /** CLAUDE.md and rule files that entered the context. */
  instructions: FileNameJson[];
  /** In order of first reading. */
  reads: (FileUseJson & {
    /** Whether the prompt holds the file's name. Null when the prompt is not known. */
    named: boolean | null;
  })[];
  /** In order of first writing, denied and failed calls included. */
  writes: (FileUseJson & {
    /** True when the last write deleted it. */
    deleted: boolean;
  })[];
  /** How many shell commands were called. Null when the source may not log them. */
  commands: CountJson | null;
  /** Null when the source has no times. */
  start: TimeJson | null;
  end: TimeJson | null;
  /**
   * What the turn's time went on, waits for permission included. Null when the source does not say when calls ended.
   */
  milliseconds: {
    /** What no call accounts for. */
    model: CountJson;
    commands: CountJson;
    /** All calls but commands and subagents. */
    tools: CountJson;
    subagents: CountJson;
  } | null;
  subagents: {
    id: string | null;
    type: string | null;
    task: string | null;
    /** True for the start of a subagent that an audit log only suggests. */
    probable: boolean;
    outcome: OutcomeJson;
    start: TimeJson | null;
    end: TimeJson | null;
  }[];
}

export interface FileNameJson {
  /** Absolute, as recorded. */
  path: string;
  /** The path from the project's root, whichever checkout it was in. Null outside the project. */
  name: string | null;
  /** True when an audit log kept only the start of the path. */
  pathIsCut: boolean;
}

/** One agent's use of one file in a turn. */
export interface FileUseJson extends FileNameJson {
  /** How many calls had that outcome. */
  times: CountJson;
  /** Null for the main agent, and when not known. */
  subagent: SubagentJson | null;
  /** The best of its calls. */
  outcome: OutcomeJson;
}

/** A file and its latest write. */
export interface WrittenFileJson
  extends FileNameJson,
    Pick<EventJson, 'session' | 'inferredSession' | 'subagent' | 'tool'> {
  /** How often it was written. */
  writes: CountJson;
  /** Null when the source has no times. */
  time: TimeJson | null;
  /** The user's prompt behind it, with secrets redacted. */
  prompt: string | null;
  /** unknown: the write was called for, but no record shows that it happened. */
  outcome: 'ok' | 'unknown';
  deleted: boolean;
}

export interface ComparedSideJson {
  sessions: SessionSummaryJson[];
  /** False when the side has no sessions, or only an audit log with no reads. */
  knowsReads: boolean;
  coverage: CoverageJson;
}

export interface ReadCountJson {
  /** Calls of the Read tool, subagents included. */
  reads: CountJson;
  /** How many sessions made them. */
  sessions: CountJson;
}

/** What an answer was drawn from. */
export interface CoverageJson {
  /** folder: outside a repository. machine: with --all. */
  scope: 'repository' | 'folder' | 'machine';
  sessions: CountJson;
  /** How many of the sessions are inferred from the pauses in an audit log. */
  inferred: CountJson;
  /** How many of the sessions only an audit log knows of. */
  logOnly: CountJson;
  sources: EventSourceJson[];
  /** Audit logs that git tracks, whose sessions may be a colleague's. */
  trackedLogs: string[];
  /** The folders and audit logs that evidence was looked for in. */
  searched: string[];
  /** How many sessions lie out of scope. */
  elsewhere: CountJson;
  /** How many records could not be read. */
  skipped: CountJson;
  first: TimeJson | null;
  last: TimeJson | null;
}
