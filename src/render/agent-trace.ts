import { createHash } from 'node:crypto';
import { version } from '../../package.json';
import type { TracedCommit, TracedFile } from '../engine/index.ts';
import { agentOf, isAgent } from '../model/agent.ts';
import { groupIntoRuns, type Run } from '../model/contributors.ts';
import { isClaude, type Verdict } from '../model/verdict.ts';
import { getOrInsert, groupBy } from '../util/collections.ts';
import { isoTime } from '../util/json.ts';
import { SCHEMA } from './json.ts';

type Json = Record<string, unknown>;

const SPECIFICATION = '0.1.0';
const MAX_MODEL_ID_CHARS = 250;
/** The format puts a model's maker before its name, and most agents can run anyone's models. */
const MAKERS = Object.entries({ anthropic: /^claude/, openai: /^(?:gpt|codex|o\d)/, google: /^gemini/ });
const CONTRIBUTOR_TYPES = { claude: 'ai', bot: 'ai', mixed: 'mixed', human: 'human', unknown: 'unknown' } as const;

/** Builds the Agent Trace record of one commit. What that format has no field for goes into `metadata`. */
export function buildAgentTraceRecord({ commit, files }: TracedCommit): Json {
  return {
    version: SPECIFICATION,
    id: deriveUuid(commit.id),
    timestamp: isoTime(commit.committed),
    vcs: { type: 'git', revision: commit.id },
    tool: { name: 'cc-blame', version },
    files: files.filter(({ added }) => added.length).map(fileJson),
    metadata: {
      'cc-blame': {
        schema: SCHEMA,
        files: files.map(({ path, status, added, removed }) => ({
          path,
          status,
          added: groupIntoRuns(added).map(runJson),
          removed: groupIntoRuns(removed).map(runJson),
        })),
      },
    },
  };
}

function fileJson({ path, added }: TracedFile): Json {
  const keys = new Map<Verdict, string>();
  const keyOf = ({ verdict }: { verdict: Verdict }): string =>
    getOrInsert(keys, verdict, () => JSON.stringify(describeConversation(verdict)));
  const conversations = [...groupBy(groupIntoRuns(added, keyOf), keyOf)].map(([conversation, runs]) => ({
    ...JSON.parse(conversation),
    ranges: runs.map(({ start, end }) => ({ start_line: start, end_line: end })),
  }));
  return { path, conversations };
}

/** The format cannot mark a guess, so a guess names nobody. */
function describeConversation(verdict: Verdict): Json {
  const { actor, confidence, model, session } = verdict;
  const type = confidence === 'certain' ? CONTRIBUTOR_TYPES[actor] : 'unknown';
  if (type === 'unknown' || !isAgent(verdict)) return { contributor: { type } };
  const name = model?.replace(/^.*\//s, '');
  const maker = isClaude(verdict) ? 'anthropic' : MAKERS.find(([, start]) => start.test(name ?? ''))?.[0];
  const modelId = name && (maker ? `${maker}/${name}` : model)?.slice(0, MAX_MODEL_ID_CHARS);
  return {
    url: session ? `urn:${agentOf(verdict) ?? 'agent'}:session:${session.replace(/[^\w.-]/g, '_')}` : undefined,
    contributor: { type, model_id: modelId || undefined },
  };
}

function runJson({ start, end, verdict }: Run<unknown>): Json {
  const { actor, confidence, source, session, model, tool } = verdict;
  return { start, end, actor, agent: agentOf(verdict), confidence, source, session, model, tool };
}

/**
 * Derives a UUID from the commit, so that a consumer can recognize a repeated export. It has version 8, which is for
 * custom ids.
 */
function deriveUuid(commit: string): string {
  const hex = createHash('sha256').update(`cc-blame ${commit}`).digest('hex');
  return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}
