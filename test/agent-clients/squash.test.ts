import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { claude, edit } from '../client/client.mjs';
import { lines, World } from '../support/world.mjs';
import * as codex from './drivers/codex.mjs';
import * as copilot from './drivers/copilot.mjs';
import * as gemini from './drivers/gemini.mjs';
import * as opencode from './drivers/opencode.mjs';
import * as opencode2 from './drivers/opencode-2.mjs';
import * as pi from './drivers/pi.mjs';
import { tool } from './drivers/rig.mjs';

const CART = lines(
  'export function total(items) {',
  '\tlet sum = 0;',
  '\tfor (const item of items) {',
  '\t\tsum += item.price;',
  '\t}',
  '\treturn sum;',
  '}',
);
const CLAUDES = '\t\tif (item.soldOut) continue;';
const AGENTS = '\tif (sum > FREE_SHIPPING_FROM) sum -= shippingCost(items);';
const AGENTS_BY_SHELL = 'export const FREE_SHIPPING_FROM = 50;';
const PERSONS = '\t\tif (item.isGift) sum += WRAPPING_FEE;';
const PROMPT = 'Make shipping free for large orders';

// The second call fails, and the person later types what it would have written.
const byEdits = (client, file) => [
  client.edit(file, '\t}\n\treturn sum;', `\t}\n${AGENTS}\n\treturn sum;`),
  client.edit(file, 'no such text', PERSONS),
  client.shell(`echo '${AGENTS_BY_SHELL}' >> cart.js`),
];
const byPatches = (client) => [
  client.patch('*** Update File: cart.js', '@@', ' \t}', `+${AGENTS}`, ' \treturn sum;'),
  client.patch('*** Update File: cart.js', '@@', '-no such text', `+${PERSONS}`),
  client.shell(`echo '${AGENTS_BY_SHELL}' >> cart.js`),
];
const byScripts = (client) => byPatches(client).map(client.code);

const CLIENTS = {
  codex: { client: codex, name: 'Codex', bin: '.bin/codex' },
  opencode: { client: opencode, name: 'opencode', bin: `opencode-linux-${process.arch}/bin/opencode` },
  copilot: { client: copilot, name: 'Copilot', bin: '.bin/copilot' },
  gemini: { client: gemini, name: 'Gemini', bin: '.bin/gemini' },
  'opencode 2': { client: opencode2, name: 'opencode', bin: `@opencode/cli-linux-${process.arch}/bin/opencode` },
  pi: { client: pi, name: 'Pi', bin: '.bin/pi' },
};

const binOf = (bin) => fileURLToPath(new URL(`node_modules/${bin}`, import.meta.url));

const READS = {
  codex: (file) => codex.shell(`sed -n '1,200p' ${file}`),
  opencode: opencode.read,
  copilot: (file) => tool('view', { path: file }),
  gemini: (file) => tool('read_file', { file_path: file }),
};

test.each(Object.keys(READS))(
  '%s owns only what it changed in the files that it was shown and wrote again',
  async (agent) => {
    const { client, bin } = CLIENTS[agent];
    const files = ['printed.js', 'read.js', 'glimpsed.js'];
    const repo = new World({ start: null }).repository(Object.fromEntries(files.map((file) => [file, CART])));
    for (const file of files) repo.append(file, lines(PERSONS));
    const shows = [
      client.shell('cat printed.js'),
      READS[agent](repo.path('read.js')),
      client.shell('head -2 glimpsed.js'),
    ];
    const writes = files.map((file) => client.shell(`cat > ${file} <<'END'\n${CART}${lines(PERSONS, AGENTS)}END`));
    const place = { bin: binOf(bin), cwd: repo.root, home: repo.world.home };
    const run = await client.run({ ...place, prompt: PROMPT, script: [...shows, ...writes], timeoutMs: 240_000 });
    expect(run.unplayedTurns, run.stderr).toBe(0);
    const lastTwo = (file) =>
      repo
        .verdicts(file)
        .slice(-2)
        .map(({ actor, confidence }) => `${actor} ${confidence}`);
    expect(files.map(lastTwo)).toEqual([
      ['human likely', 'bot certain'],
      ['human likely', 'bot certain'],
      ['bot likely', 'bot likely'],
    ]);
  },
  360_000,
);

// The model's name decides which tools a client offers.
test.for([
  ['codex', 'gpt-5.5', byPatches],
  ['codex', 'gpt-6.3-astra', byScripts],
  ['opencode', 'mock-model', byEdits],
  ['copilot', 'mock-model', byEdits],
  ['copilot', 'gpt-5.5', byPatches],
  ['gemini', 'gemini-2.5-pro', byEdits],
  ['opencode 2', 'mock-model', byEdits],
  ['pi', 'mock-model', byEdits],
])(
  'Claude, %s on %s and a person each keep their lines of one file through a squash',
  { timeout: 360_000 },
  async ([label, model, calls], { skip }) => {
    skip(label === 'pi' && !pi.canRun, 'Pi needs Node 22: set NEWER_NODE to one');
    const { client, name, bin } = CLIENTS[label];
    const [agent] = label.split(' ');
    const repo = new World({ start: null }).repository({ 'cart.js': CART });
    const file = repo.path('cart.js');
    repo.git('switch', '-qc', 'shipping');

    await claude(repo, 'Skip what is sold out', [edit(file, '\t\tsum +=', `${CLAUDES}\n\t\tsum +=`), 'Done.']);
    repo.commit('Skip sold-out items');
    const [first, ...others] = calls(client, file);
    const { sessionId, exitCode, unplayedTurns, stderr } = await client.run({
      bin: binOf(bin),
      cwd: repo.root,
      home: repo.world.home,
      model,
      prompt: PROMPT,
      script: [['Shipping belongs in the total.', first], ...others],
      timeoutMs: 240_000,
    });
    expect({ exitCode, unplayedTurns }, stderr).toEqual({ exitCode: 0, unplayedTurns: 0 });
    repo.replace('cart.js', 'item.price;\n', `item.price;\n${PERSONS}\n`);
    repo.commit('Ship for free');
    repo.git('switch', '-q', 'main');
    repo.git('merge', '--squash', 'shipping');
    const squash = repo.commit('Shipping');
    repo.git('branch', '-D', 'shipping');

    const texts = repo.read('cart.js').split('\n');
    const added = repo
      .verdicts('cart.js')
      .flatMap((verdict, index) => (verdict.commit === squash ? [[texts[index], verdict]] : []));
    const own = { actor: 'bot', agent, tool: name, confidence: 'certain', session: sessionId, model };
    expect(added).toMatchObject([
      [CLAUDES, { actor: 'claude', agent: 'claude-code', confidence: 'certain' }],
      [PERSONS, { actor: 'human', agent: null }],
      [AGENTS, own],
      [AGENTS_BY_SHELL, own],
    ]);
    const [{ reasons }] = repo.json('why', `cart.js:${texts.indexOf(AGENTS) + 1}`).files[0].ranges;
    expect(reasons).toMatchObject([
      { kind: 'prompt', text: PROMPT },
      { kind: 'narration', text: 'Shipping belongs in the total.' },
      { kind: 'summary', text: 'Done.' },
    ]);
    expect(
      JSON.parse(repo.run('doctor', '--json').stdout).findings.filter(({ topic }) => topic === 'sources'),
    ).toMatchObject([
      { text: expect.stringContaining(`${name}: 1 session archived`) },
      { text: 'No record was skipped.' },
    ]);
  },
);
