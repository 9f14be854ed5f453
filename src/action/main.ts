// The GitHub Action. Its inputs and outputs are declared in action.yml.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as core from '@actions/core';
import { context } from '@actions/github';
import type { ReportResult } from '../engine/index.ts';
import { EngineThread } from '../engine/thread.ts';
import { describeForbidden } from '../render/review/forbidden.ts';
import { codeSpan, renderMarkdown } from '../render/review/markdown.ts';
import { printable } from '../render/text.ts';
import { messageOf, UserError } from '../util/errors.ts';
import { realPath } from '../util/fs.ts';
import { annotateConcerns } from './annotations.ts';
import { type Clone, fetchPullRequest, type PullRequest } from './clone.ts';
import { updateComment } from './comment.ts';
import { setOutputs } from './outputs.ts';

const NO_FORK = 'The evidence in the fork could not be fetched, so lines of agents may show as people’s.';

run()
  .catch(async (error) => {
    const message = error instanceof UserError ? `${error.message}. ${error.hint}` : messageOf(error);
    core.setFailed(printable(message));
    await writeSummary(`cc-blame could not make its report: ${codeSpan(message)}`);
  })
  .catch((error) => core.setFailed(messageOf(error)));

async function run(): Promise<void> {
  const pullRequest = context.payload.pull_request as PullRequest | undefined;
  if (!pullRequest) return writeSummary('cc-blame has nothing to report, because this run is not for a pull request.');
  const token = core.getInput('token');
  const prompts = readFlag('with-prompts', false);
  const anyAgent = readFlag('any-agent', false);
  const wantsComment = readFlag('comment', true);

  const scratch = realPath(fs.mkdtempSync(path.join(process.env.RUNNER_TEMP || os.tmpdir(), 'cc-blame-')));
  const checkout = path.resolve(process.env.GITHUB_WORKSPACE ?? '.', core.getInput('path'));
  let clone: Clone;
  let report: ReportResult;
  try {
    clone = await fetchPullRequest(pullRequest, { checkout, scratch, serverUrl: context.serverUrl, token });
    report = await makeReport(clone, pullRequest, prompts);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }

  if (clone.forkFailure) core.warning(`${NO_FORK} ${printable(clone.forkFailure)}`);
  const markdown = [...renderMarkdown(report), ...(clone.forkFailure ? ['', NO_FORK] : [])].join('\n');
  await writeSummary(markdown);
  setOutputs(report);
  annotateConcerns(report);
  if (wantsComment) await updateComment(token, pullRequest.number, markdown);
  for (const message of describeForbidden(report, core.getMultilineInput('fail-on').filter(Boolean), anyAgent))
    core.setFailed(printable(message));
}

/**
 * Reads a boolean input. It needs a fallback, because an expression that gives an empty string overrides the default in
 * action.yml.
 */
function readFlag(name: string, fallback: boolean): boolean {
  return core.getInput(name) ? core.getBooleanInput(name) : fallback;
}

async function makeReport(
  { folder, variables }: Clone,
  { base, head }: PullRequest,
  prompts: boolean,
): Promise<ReportResult> {
  const warn = (message: string): void => core.warning(printable(message));
  const engine = new EngineThread({ kind: 'others', prompts }, warn, { variables });
  try {
    const report = await engine.ask('report', { folder, of: { range: `${base.sha}..${head.sha}` } });
    return {
      ...report,
      range: report.range && { ...report.range, name: `${base.sha.slice(0, 7)}..${head.sha.slice(0, 7)}` },
      webUrl: `${context.serverUrl}/${context.repo.owner}/${context.repo.repo}`,
    };
  } finally {
    await engine.close();
  }
}

async function writeSummary(markdown: string): Promise<void> {
  await core.summary.emptyBuffer().addRaw(markdown, true).write();
}
