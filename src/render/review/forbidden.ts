import { sep } from 'node:path';
import type { Report } from '../../engine/index.ts';
import { agentName } from '../../model/agent.ts';
import { listAgentVerdicts, listClaudeVerdicts } from '../../model/contributors.ts';
import { isGuess } from '../../model/tally.ts';
import type { Verdict } from '../../model/verdict.ts';
import { groupBy } from '../../util/collections.ts';
import { anchorGlob, makeGlobMatcher } from '../../util/globs.ts';

/** Returns a sentence for each file that matches `--fail-on` and that Claude touched, or with `anyAgent` any agent. */
export function describeForbidden({ files }: Report, globs: string[], anyAgent = false): string[] {
  const slashed = globs.map((glob) => glob.replaceAll(sep, '/'));
  const matches = makeGlobMatcher(
    slashed.map((glob) => anchorGlob(/^\.?\/?$/.test(glob) ? '**' : glob.replace(/\/$/, ''))),
  );
  return files
    .filter(({ path, oldPath }) => matches(path) || matches(oldPath))
    .flatMap((file) =>
      [...groupBy(anyAgent ? listAgentVerdicts(file) : listClaudeVerdicts(file), agentName)].map(
        ([agent, verdicts]) =>
          `${agent} ${verdicts.every(mayBeUntouched) ? 'probably ' : ''}touched ${file.path}, which --fail-on forbids`,
      ),
    );
}

/**
 * Whether a verdict leaves it open that the agent touched the file at all. Other guesses are about single lines of a
 * file that the agent did edit. A teammate's guess does not say which kind it is.
 */
function mayBeUntouched(verdict: Verdict): boolean {
  return verdict.basis === 'time' || verdict.basis === 'commit' || (verdict.basis === 'shared' && isGuess(verdict));
}
