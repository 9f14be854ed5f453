import fs from 'node:fs';
import { EVENT_SOURCES } from '../model/event.ts';
import { type Finding, findingsOn } from '../model/finding.ts';
import type { DoctorJson } from '../model/json/setup.ts';
import { checkGitHooks } from '../setup/check-git-hooks.ts';
import { checkRecorder } from '../setup/check-recorder.ts';
import { checkGit } from '../setup/versions.ts';
import { isInRepository, type Snapshot } from '../snapshot/snapshot.ts';
import { summarizeStore } from '../store/coverage.ts';
import { checkHealth, countEvents } from '../store/health.ts';
import { listSourceFiles, type SourceFileSummary } from '../store/source-files.ts';
import type { Store } from '../store/store.ts';
import { statIfThere } from '../util/fs.ts';
import { isoTime } from '../util/json.ts';
import { count } from '../util/numbers.ts';
import type { Context, Request } from './context.ts';
import { checkSkipped, diagnoseAgents } from './doctor-agents.ts';
import { diagnoseCheckpoints } from './doctor-checkpoints.ts';

export type Diagnosis = Omit<DoctorJson, 'schema'>;

const { ok, warning } = findingsOn('sources');

export async function doctor(context: Context, request: Request): Promise<Diagnosis> {
  const snapshot = await context.snapshot(request);
  const { store, environment } = snapshot;
  const setUp = await checkSetUp(snapshot, request.folder);
  const agents = diagnoseAgents(snapshot);
  const health = checkHealth(store);
  const { periods, folders, auditLogs } = summarizeStore(store, environment);
  const spools = listSourceFiles(store, 'spool');
  const locations = {
    transcript: [...folders, ...agents.folders],
    hook: spools.map(({ path }) => path),
    'audit-log': auditLogs,
  };
  const sources = EVENT_SOURCES.map((source) => ({
    source,
    events: countEvents(store, source),
    first: periods[source] && isoTime(periods[source].first),
    last: periods[source] && isoTime(periods[source].last),
    places: locations[source],
  }));
  // A log that was skipped is reported while it is there. Those of other agents have findings of their own.
  const transcripts = listSourceFiles(store, 'transcript').filter(
    ({ path, note }) => !agents.logs.has(path) && (!note || fs.existsSync(path)),
  );
  const logs = [...listSourceFiles(store, 'audit-log'), ...listSourceFiles(store, 'history')];
  const files = [...transcripts, ...spools, ...logs];
  const findings = [...checkSources(sources, files, agents.findings), ...setUp, ...checkStore(store, health)];
  const isSound = findings.every(({ status }) => status !== 'problem');
  return { ok: isSound, sources, store: { folder: store.folder, bytes: health.bytes }, findings };
}

async function checkSetUp(snapshot: Snapshot, folder: string): Promise<Finding[]> {
  const { repository, store, environment } = snapshot;
  const checkout = repository?.bare ? null : repository;
  return [
    ...(isInRepository(snapshot) ? await diagnoseCheckpoints(snapshot) : []),
    ...(await checkGit(folder)),
    ...checkFolders(snapshot),
    ...checkRecorder(store, environment, checkout?.root ?? null),
    ...(checkout ? await checkGitHooks(checkout) : []),
  ];
}

/** Warns of each extra config folder in git's settings that holds no transcripts. */
function checkFolders({ environment: { otherClaudeFolders = [] } }: Snapshot): Finding[] {
  const fix = 'Check `git config --get-all cc-blame.claudeFolder`: each value is a folder that holds `projects`.';
  return otherClaudeFolders
    .filter((folder) => !statIfThere(`${folder}/projects`))
    .map((folder) => warning(`The config folder ${folder} has no transcripts.`, fix));
}

function checkSources(sources: Diagnosis['sources'], files: SourceFileSummary[], ofAgents: Finding[]): Finding[] {
  if (sources.every(({ events }) => events === 0) && !files.length) {
    const searched = sources.flatMap(({ places }) => places).join(', ');
    return [
      warning(`No evidence was found in ${searched}.`, 'If Claude Code keeps it elsewhere, set CLAUDE_CONFIG_DIR.'),
      ...ofAgents,
    ];
  }
  const findings = files.flatMap(({ path, note }) =>
    note ? [warning(note.includes(path) ? note : `${path}: ${note}`, 'The recorder logs all that is needed.')] : [],
  );
  findings.push(...checkSkipped(files, 'the transcripts'), ...ofAgents);
  return findings.every(({ status }) => status === 'ok') ? [...findings, ok('No record was skipped.')] : findings;
}

function checkStore({ folder, persistent }: Store, health: ReturnType<typeof checkHealth>): Finding[] {
  const { ok, warning, problem } = findingsOn('store');
  const { bytes, damage, isExposed, setAside, waiting } = health;
  const findings: Finding[] = [];
  if (!persistent) {
    const fix = 'Check the free space and the permissions there, or set CC_BLAME_HOME.';
    findings.push(problem(`The store in ${folder} cannot be written, so nothing new is archived.`, fix));
  } else if (damage) {
    const fix = 'Copy the folder to keep it safe. A command that meets the damage rebuilds the store.';
    findings.push(problem(`The store in ${folder} is damaged: ${damage}`, fix));
  } else findings.push(ok(`The store in ${folder} is sound, and takes ${(bytes / 1e6).toFixed(1)} MB.`));
  if (isExposed) findings.push(problem('Other users can read the store.', `Run \`chmod -R go= '${folder}'\`.`));
  if (setAside.length) {
    findings.push(warning(`A damaged store was set aside: ${setAside.join(', ')}`, 'Delete it once you miss nothing.'));
  }
  if (waiting) {
    const fix = 'If they stay, upgrade cc-blame: a newer recorder may have written them.';
    findings.push(warning(`${count(waiting, 'record')} of the recorder's not in the store yet.`, fix));
  }
  return findings;
}
