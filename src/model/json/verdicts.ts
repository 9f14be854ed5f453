// Verdicts, and counts of lines by verdict.

import type { Basis } from '../basis.ts';
import type { AgentJson, CommitIdJson, CountJson, PersonJson, SubagentJson, TimeJson } from './common.ts';

/** Who made a line or a change, and how that is known. */
export interface VerdictJson {
  /**
   * `mixed` means that Claude wrote the line and a person altered it before it was committed. `human` means that
   * nothing points at an agent, and `unknown` that the evidence points both ways. A `bot` is any other agent or tool.
   */
  actor: 'claude' | 'mixed' | 'human' | 'bot' | 'unknown';
  agent: AgentJson;
  confidence: 'certain' | 'likely';
  /**
   * `hook` is the recorder, and `shared` is a teammate's evidence, a checkpoint of Entire's or a git-ai note. `commit`
   * means that the commit's author or a trailer decided, and `git` that nothing but git blame did.
   */
  source: 'transcript' | 'hook' | 'audit-log' | 'shared' | 'commit' | 'git';
  /** The commit is null for work that is not committed. */
  commit: CommitIdJson | null;
  /** The git author, or the current user for what is not committed. */
  author: PersonJson;
  /** The agent's own id of the session, or null when there is none. */
  session: string | null;
  /** The subagent is null for the main agent, and when it is not known. */
  subagent: SubagentJson | null;
  model: string | null;
  /** The time is that of the edit, or else that of the commit, or else the file's modification time. */
  time: TimeJson;
  basis: Basis;
  /** The value is false when the git author stands only because that person's agents left no record at that time. */
  covered: boolean;
  /** Whether layout is all that the change did to the line. */
  reformatted: boolean;
  /** The `id` in `cc-blame log --json` of the event behind the verdict. */
  event: string | null;
  /** When an audit log has no session ids, this label names the stretch of activity between two pauses. */
  inferredSession: string | null;
  /** The tool that Claude called, such as Edit or Bash. For a bot, it is the bot's name. */
  tool: string | null;
  /** The person whose evidence it is, if the source is `shared` and that person is known. */
  sharedBy: PersonJson | null;
  /** The id of the checkpoint of Entire's that the verdict comes from. Other verdicts lack this field. */
  checkpoint?: string;
}

/** A range is a run of neighbouring lines with one verdict. */
export interface RangeJson extends VerdictJson {
  /**
   * The number of the first line, counting from 1.
   * @asType integer
   * @minimum 1
   */
  start: number;
  /**
   * The number of the last line, which is part of the range.
   * @asType integer
   * @minimum 1
   */
  end: number;
}

/** A number of lines for each actor. */
export interface LineCountsJson {
  claude: CountJson;
  mixed: CountJson;
  human: CountJson;
  bot: CountJson;
  unknown: CountJson;
}

/** How many lines are whose, and how well that is known. */
export interface TallyJson {
  /** The counts include guesses. */
  lines: LineCountsJson;
  /** How many of `lines` Claude or a bot gets without proof. A bot's own commit is no guess. */
  guessed: LineCountsJson;
  /** How many of people's lines are not `covered`. */
  uncovered: CountJson;
}

/** The tally of the files that are not generated. */
export interface TotalsJson extends TallyJson {
  /** The tally of the generated files. */
  generated: TallyJson;
}
