import { setOutput } from '@actions/core';
import type { ReportResult } from '../engine/index.ts';
import { listClaudeVerdicts } from '../model/contributors.ts';
import { isGuess, linesIn, splitGenerated } from '../model/tally.ts';
import { totalsJson } from '../render/json.ts';
import { tallyForHeadline } from '../render/totals.ts';

export function setOutputs({ files, concerns }: ReportResult): void {
  const added = tallyForHeadline(files);
  const claudes = added.filter(({ party }) => party === 'claude' || party === 'mixed');
  const guessed = linesIn(claudes, (part) => part.isGuess);
  setOutput('files', files.length);
  setOutput('claude-files', files.filter((file) => !listClaudeVerdicts(file).every(isGuess)).length);
  setOutput('new-lines', linesIn(added));
  setOutput('claude-lines', linesIn(claudes) - guessed);
  setOutput('guessed-lines', guessed);
  setOutput('read-first', splitGenerated(files).counted.filter((file) => concerns.has(file)).length);
  setOutput('totals', totalsJson(files));
}
