import { ingestAgentLogs } from '../../../src/ingest/agent-logs.ts';
import { codex } from '../../../src/sources/agents/codex/adapter.ts';
import { copilot } from '../../../src/sources/agents/copilot/adapter.ts';
import { gemini } from '../../../src/sources/agents/gemini/adapter.ts';
import { opencode } from '../../../src/sources/agents/opencode/adapter.ts';
import { reasonsOfEvent } from '../../../src/store/reasons.ts';
import { listSourceFiles } from '../../../src/store/source-files.ts';
import { installSample } from '../../support/other-agents.mjs';
import { contentsOf, environmentIn, storeOf } from '../../support/store.mjs';
import { World } from '../../support/world.mjs';

export const ADAPTERS = { codex, opencode, copilot, gemini };

/** A world with a sample in it. `ingest` gives every event so far, with its edits and reasons. */
export function withSample(sample) {
  const world = new World();
  const shop = world.folder('shop');
  const [logs, store, warnings] = [sample ? installSample(shop, sample) : [], storeOf(world), []];
  async function ingest() {
    const options = { environment: environmentIn(world), warn: (text) => warnings.push(text), progress() {} };
    await ingestAgentLogs(store, options, Object.values(ADAPTERS));
    return contentsOf(store, {}).map((event) => ({ ...event, reasons: reasonsOfEvent(store, event.id) }));
  }
  /** One line for each event. */
  const picture = (events) =>
    events.map(({ kind, outcome, subagent, edits, text }) => {
      const written = edits.map(({ path, content }) => `${content.form} ${path.slice(shop.root.length + 1)}`);
      const what = written.join(', ') || text?.split('\n')[0];
      return [subagent && '>', kind, outcome !== 'ok' && outcome, what].filter(Boolean).join(' ');
    });
  return { world, shop, logs, store, warnings, ingest, picture, files: () => listSourceFiles(store, 'transcript') };
}
