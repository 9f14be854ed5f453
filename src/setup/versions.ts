// The oldest git and Claude Code that cc-blame works with.

import { findOutdatedGitVersion, OLDEST_GIT } from '../git/run.ts';
import { type Finding, findingsOn } from '../model/finding.ts';
import { findTranscripts } from '../sources/agents/claude-code/adapter.ts';
import { nameOf } from '../sources/json.ts';
import { readBytes, withLog } from '../sources/lines.ts';
import { parseObject } from '../sources/records.ts';
import { maxBy } from '../util/collections.ts';
import type { Environment } from '../util/environment.ts';
import { attempt } from '../util/errors.ts';
import { isOlder } from '../util/versions.ts';

/** Before this version, one hook event that Claude Code did not know made it ignore the whole settings file. */
const TOLERATES_UNKNOWN_EVENTS = '2.1.101';
/** This is the first Claude Code to run a hook with no shell, as the plugin and Windows need. */
const OLDEST_CLIENT = '2.1.139';
const TAIL_BYTES = 2 ** 20;

export async function checkGit(folder: string): Promise<Finding[]> {
  const version = await findOutdatedGitVersion(folder);
  const { problem } = findingsOn('sources');
  return version ? [problem(`git ${version} is too old.`, `Install git ${OLDEST_GIT} or later.`)] : [];
}

/** Checks the version of the Claude Code that wrote the latest transcript. */
export function checkClient(environment: Environment): Finding[] {
  const version = readLastClientVersion(environment);
  if (!version || !isOlder(version, OLDEST_CLIENT)) return [];
  const text = `The latest transcript is from Claude Code ${version}, which the recorder does not fully work with.`;
  const fix = `Update Claude Code to ${OLDEST_CLIENT} or later, use it once, and run \`cc-blame init\` again.`;
  return [findingsOn('recorder').warning(text, fix)];
}

/**
 * Whether the user's Claude Code would ignore a whole settings file, deny rules included, over a hook event that it
 * does not know.
 */
export function hasStrictClient(environment: Environment): boolean {
  const version = readLastClientVersion(environment);
  return version !== null && isOlder(version, TOLERATES_UNKNOWN_EVENTS);
}

function readLastClientVersion({ claudeFolder }: Environment): string | null {
  // Errors are ignored here, because ingestion already warns of what cannot be read.
  const transcripts = findTranscripts(claudeFolder, () => {});
  const latest = maxBy(transcripts, ({ mtime }) => mtime);
  if (!latest) return null;
  const start = Math.max(0, latest.size - TAIL_BYTES);
  const tail = attempt(() => withLog(latest.path, (file) => readBytes(file, start, TAIL_BYTES)));
  const rows = tail?.toString().split('\n') ?? [];
  return rows.flatMap((row) => nameOf(parseObject(Buffer.from(row))?.version) ?? []).at(-1) ?? null;
}
