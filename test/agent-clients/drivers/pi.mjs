// Runs the real Pi client (`pi -p`) against a scripted model. The client needs Node 22.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { chatWire, drive, filesUnder, jsonLines, KEY, tool } from './rig.mjs';

export const edit = (path, oldText, newText) => tool('edit', { path, edits: [{ oldText, newText }] });
export const shell = (command) => tool('bash', { command });

/** The path of a newer Node for the client, where the one that runs the tests is too old. */
const { NEWER_NODE } = process.env;
export const canRun = Boolean(NEWER_NODE) || Number.parseInt(process.versions.node, 10) >= 22;

export async function run(options) {
  const { prompt, model = 'mock-model' } = options;
  const folder = join(options.home, '.pi/agent');
  const result = await drive(options, {
    wire: (path) => path.endsWith('/chat/completions') && chatWire,
    setUp(url) {
      mkdirSync(folder, { recursive: true });
      const mock = { baseUrl: `${url}/v1`, api: 'openai-completions', apiKey: KEY, models: [{ id: model }] };
      writeFileSync(join(folder, 'models.json'), JSON.stringify({ providers: { mock } }));
      const PATH = `${dirname(NEWER_NODE ?? process.execPath)}:/usr/local/bin:/usr/bin:/bin`;
      return {
        args: ['--provider', 'mock', '--model', model, '-p', prompt],
        env: { PI_OFFLINE: '1', PATH },
      };
    },
  });
  const logs = filesUnder(folder, /^sessions\/.*\.jsonl$/);
  const sessionId = logs.length ? jsonLines(readFileSync(logs.at(-1), 'utf8'))[0].id : undefined;
  return { ...result, sessionId, logs };
}
