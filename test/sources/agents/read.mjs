import { ingestAgentLogs } from '../../../src/ingest/agent-logs.ts';
import { AGENTS } from '../../../src/sources/agents/index.ts';
import { reasonsOfEvent } from '../../../src/store/reasons.ts';
import { listSourceFiles } from '../../../src/store/source-files.ts';
import { installSample } from '../../support/other-agents.mjs';
import { contentsOf, environmentIn, storeOf } from '../../support/store.mjs';
import { World } from '../../support/world.mjs';

export const ADAPTERS = Object.fromEntries(AGENTS.map((agent) => [agent.id, agent]));

/** A world with a sample in it. `ingest` gives every event so far, with its edits and reasons. */
export function withSample(sample) {
  const world = new World();
  const shop = world.folder('shop');
  const [logs, store, warnings] = [sample ? installSample(shop, sample) : [], storeOf(world), []];
  async function ingest() {
    const options = { environment: environmentIn(world), warn: (text) => warnings.push(text), progress() {} };
    await ingestAgentLogs(store, options);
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
