// Arguments are checked at run time, because a caller in plain JavaScript has no compiler, and a misspelled option
// would silently change the answer.

import * as v from 'valibot';
import { GROUPINGS } from '../model/report-scope.ts';
import { UserError } from '../util/errors.ts';

const text = v.optional(v.string());
const texts = v.optional(v.array(v.string()));
const flag = v.optional(v.boolean());
const moment = v.optional(v.union([v.string(), v.date()]));

const common = {
  cwd: text,
  env: v.optional(v.record(v.string(), text)),
  signal: v.optional(v.instance(AbortSignal)),
  auditLogs: texts,
  prompts: flag,
  onWarning: v.optional(v.function()),
};
const gitBlameOptions = {
  ...common,
  rev: text,
  ignoreWhitespace: flag,
  detectMoves: flag,
  detectCopies: v.optional(v.picklist([0, 1, 2, 3])),
  ignoreRevs: texts,
  ignoreRevsFiles: texts,
};
const reportOptions = { ...common, range: text, paths: texts, session: text };

const OPTIONS = {
  why: gitBlameOptions,
  blame: {
    ...gitBlameOptions,
    lines: texts,
    session: text,
    contents: v.optional(v.union([v.string(), v.instance(Uint8Array)])),
  },
  report: { ...reportOptions, staged: flag, worktree: flag },
  'report on a period': {
    ...reportOptions,
    since: moment,
    until: moment,
    by: v.optional(v.picklist(GROUPINGS)),
  },
};

export function checkOptions(call: keyof typeof OPTIONS, options: object): void {
  const hint = `${call} takes ${Object.keys(OPTIONS[call]).join(', ')}.`;
  if (typeof options !== 'object' || options === null) throw new UserError('the options are not an object', hint);
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  const [issue] = v.safeParse(v.strictObject(OPTIONS[call]), given).issues ?? [];
  if (!issue) return;
  const name = v.getDotPath(issue);
  const isUnknown = issue.type === 'strict_object';
  throw new UserError(isUnknown ? `unknown option '${name}'` : `option '${name}' must be ${issue.expected}`, hint);
}

/** Returns the paths or places as a list, whether one was given or several. */
export function listNames(names: string | readonly string[]): string[] {
  const list = [names].flat();
  if (v.is(v.array(v.string()), list)) return list;
  throw new UserError('the first argument is not a string or an array of strings', "Pass it as in ['src/cart.js'].");
}

export function isTrace(places: unknown): places is { trace: string } {
  return v.is(v.object({ trace: v.string() }), places);
}
