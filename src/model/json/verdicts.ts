// Verdicts, and counts of lines by verdict.

import type { Basis } from '../basis.ts';
import type { AgentJson, CommitIdJson, CountJson, PersonJson, SubagentJson, TimeJson } from './common.ts';

/** Who made a line or a change, and how that is known. */
export interface VerdictJson {
  /**
   * mixed: Claude wrote it and a person altered it before it was committed. human: nothing points at an agent. bot:
   * another coding agent, or other automation. unknown: the evidence points both ways.
   */
  actor: 'claude' | 'mixed' | 'human' | 'bot' | 'unknown';
  agent: AgentJson;
  confidence: 'certain' | 'likely';
  /**
   * hook: the recorder. shared: a teammate's evidence, a checkpoint of Entire's or a git-ai note. commit: its author
   * or a trailer. git: nothing but git blame.
   */
  source: 'transcript' | 'hook' | 'audit-log' | 'shared' | 'commit' | 'git';
  /** Null when not committed. */
  commit: CommitIdJson | null;
  /** The git author, or the current user for what is not committed. */
  author: PersonJson;
  /** The agent's own id of the session; null when there is none. */
  session: string | null;
  /** Null for the main agent, and when not known. */
  subagent: SubagentJson | null;
  model: string | null;
  /** Of the edit, else of the commit, else the file's modification time. */
  time: TimeJson;
  basis: Basis;
  /** False when the git author stands only because there is no record of that person's agents from that time. */
  covered: boolean;
  /** True when layout is all that the change did to the line. */
  reformatted: boolean;
  /** The `id` in `cc-blame log --json` of the event behind it. */
  event: string | null;
  /** For an audit log with no session ids: a label for the stretch of activity between pauses. */
  inferredSession: string | null;
  /** The tool that Claude called, such as Edit or Bash; for a bot, the bot's name. */
  tool: string | null;
  /** For the source shared: whose evidence it is, if that is known. */
  sharedBy: PersonJson | null;
  /** The id of the checkpoint of Entire's that it comes from. Absent for any other verdict. */
  checkpoint?: string;
}

/** Neighbouring lines with one verdict. */
export interface RangeJson extends VerdictJson {
  /**
   * The first line, from 1.
   * @asType integer
   * @minimum 1
   */
  start: number;
  /**
   * The last line, inclusive.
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
  /** Guesses included. */
  lines: LineCountsJson;
  /** Those of `lines` that Claude or a bot gets without proof. A bot's own commit is no guess. */
  guessed: LineCountsJson;
  /** People's lines that are not `covered`. */
  uncovered: CountJson;
}

/** The tally of the files that are not generated. */
export interface TotalsJson extends TallyJson {
  /** The tally of the generated files. */
  generated: TallyJson;
}
