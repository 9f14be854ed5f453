import * as core from '@actions/core';
import { context, getOctokit } from '@actions/github';
import { printable } from '../render/text.ts';
import { messageOf } from '../util/errors.ts';

type Octokit = ReturnType<typeof getOctokit>;

const MARKER = '<!-- cc-blame -->';
const TIMEOUT_MS = 30_000;

/**
 * Creates or updates the action's one comment. A failure is only logged, because the job's summary has the same text.
 */
export async function updateComment(token: string, number: number, markdown: string): Promise<void> {
  const body = `${MARKER}\n${markdown}`;
  try {
    const octokit = getOctokit(token);
    octokit.hook.before('request', (options) => {
      options.request = { ...options.request, signal: AbortSignal.timeout(TIMEOUT_MS) };
    });
    const { issues } = octokit.rest;
    const own = await findOwnComment(octokit, number);
    if (!own) await issues.createComment({ ...context.repo, issue_number: number, body });
    else if (own.body !== body) await issues.updateComment({ ...context.repo, comment_id: own.id, body });
  } catch (error) {
    if (isForbidden(error))
      core.info(
        'The token may not comment, so the report is only in the job’s summary. A comment needs the permission ' +
          '`pull-requests: write`, which runs for forks and Dependabot never get.',
      );
    else
      core.warning(
        `The comment was not written, so the report is only in the job’s summary: ${printable(messageOf(error))}`,
      );
  }
}

/** Anyone can write the marker, so the comment must also be by the token's own user. */
async function findOwnComment(octokit: Octokit, number: number): Promise<{ id: number; body?: string } | undefined> {
  const request = { ...context.repo, issue_number: number, per_page: 100 };
  const comments = await octokit.paginate(octokit.rest.issues.listComments, request);
  const marked = comments.filter(({ body }) => body?.startsWith(MARKER));
  if (marked.length === 0) return undefined;
  const login = await findLogin(octokit);
  return marked.find(({ user }) => (login === null ? user?.type === 'Bot' : user?.login === login));
}

/** Returns null for the token of a job or an app, which comments as a bot and may not ask for its own login. */
async function findLogin(octokit: Octokit): Promise<string | null> {
  try {
    return (await octokit.rest.users.getAuthenticated()).data.login;
  } catch (error) {
    if (isForbidden(error)) return null;
    throw error;
  }
}

/** Whether the token lacks a permission. GitHub answers with 403 at a rate limit too, so the message is checked. */
function isForbidden(error: unknown): boolean {
  return (error as { status?: number }).status === 403 && !/rate limit/i.test(messageOf(error));
}
