import { agentById } from '../model/agent.ts';
import { CLAUDE_CODE } from '../model/event.ts';
import { type Finding, findingsOn } from '../model/finding.ts';
import { skippedAgents } from '../snapshot/skipped-agents.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { AGENTS } from '../sources/agents/index.ts';
import { listSessionOutlines } from '../store/activity.ts';
import { listSourceFiles, type SourceFileSummary } from '../store/source-files.ts';
import { groupBy, sum } from '../util/collections.ts';
import { count } from '../util/numbers.ts';

export interface AgentsDiagnosis {
  /** The folders in which logs were found. */
  folders: string[];
  /** The paths of those logs, whose faults are among the findings. */
  logs: Set<string>;
  findings: Finding[];
}

const UNPACK = 'Unpack or restore it, or upgrade cc-blame.';
const { ok, warning, problem } = findingsOn('sources');

/**
 * Reports on agents other than Claude Code. An agent with no logs and no archived sessions gets no finding unless it is
 * turned off.
 */
export function diagnoseAgents({ store, environment, config }: Snapshot): AgentsDiagnosis {
  const skipped = skippedAgents(config);
  const ids = AGENTS.map(({ id }) => id);
  const findings = skipped.map((id) =>
    ids.includes(id)
      ? ok(`${agentById(id).name} is turned off by cc-blame.skipAgent.`)
      : warning(`cc-blame.skipAgent names '${id}', which is no agent.`, `Name one of ${ids.join(', ')}.`),
  );
  const diagnosis: AgentsDiagnosis = { folders: [], logs: new Set(), findings };
  const sessions = groupBy(listSessionOutlines(store), ({ agent }) => agent);
  const files = listSourceFiles(store, 'transcript');
  for (const agent of AGENTS.filter(({ id }) => id !== CLAUDE_CODE)) {
    // Ingestion has just warned of what cannot be listed.
    const logs = new Set(agent.findLogs(environment, () => {}).map(({ path }) => path));
    for (const log of logs) diagnosis.logs.add(log);
    const archived = sessions.get(agent.id)?.length ?? 0;
    if (skipped.includes(agent.id) || logs.size + archived === 0) continue;
    const folders = agent.logFolders(environment).map(({ path }) => path);
    const found = `${count(logs.size, 'log')} in ${logs.size === 1 ? [...logs].join() : folders.join(', ')}`;
    diagnosis.folders.push(...folders);
    findings.push(ok(`${agentById(agent.id).name}: ${count(archived, 'session')} archived; ${found}.`));
    for (const file of files.filter(({ path }) => logs.has(path))) {
      if (file.note) findings.push(warning(`Skipped ${file.path}: ${file.note}.`, UNPACK));
      findings.push(...checkSkipped([file], 'the log'));
    }
  }
  return diagnosis;
}

/** Reports the records of some logs that had to be skipped. `what` names the logs in the advice. */
export function checkSkipped(files: SourceFileSummary[], what: string): Finding[] {
  const tally = (field: 'damaged' | 'unreadable', noun: string): string | null => {
    const [worst, ...others] = files.filter((file) => file[field]).sort((a, b) => b[field] - a[field]);
    const total = sum(files, (file) => file[field]);
    const rest = others.length ? ` and ${count(others.length, 'other file')}` : '';
    return worst ? `${count(total, noun)} in ${worst.path}${rest}` : null;
  };
  const [damaged, unreadable] = [tally('damaged', 'damaged or oversized record'), tally('unreadable', 'edit')];
  return [
    damaged && warning(`Skipped ${damaged}.`, 'Nothing can be done; the records around them were read.'),
    unreadable && problem(`Could not read ${unreadable}.`, `Upgrade cc-blame; it then reads ${what} again.`),
  ].flatMap((finding) => finding || []);
}
