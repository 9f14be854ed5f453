import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { agentOf, installSample, SAMPLES } from '../../support/other-agents.mjs';
import { recordsOf, writeRecords } from '../../support/store.mjs';
import { ADAPTERS, withSample } from './read.mjs';

const SHELL = ['shell write ship.js', 'shell failed write half.txt'];
const CODEX_START = [
  'prompt Add tax to the total',
  'edit write tax.js',
  'edit patch cart.js',
  'edit failed replace cart.js',
  'edit write notes.md',
  ...SHELL,
  'edit delete old.js',
  'edit copy vat.js, delete tax.js, patch vat.js',
  'stop',
  'prompt Raise shipping',
  'edit patch ship.js',
];
const COUPON = ['> edit write coupon.js', '> subagent-stop'];
const byEdits = (form, notes, coupon = COUPON) => [
  'prompt Add tax to the total',
  'edit write tax.js',
  `edit ${form} cart.js`,
  'edit failed replace cart.js',
  `edit ${notes} notes.md`,
  ...SHELL,
  'shell copy vat.js, delete tax.js, delete old.js',
  '> subagent Write the coupon file',
  ...coupon,
  'stop',
  'prompt Raise shipping',
  `edit ${form} ship.js`,
  'stop',
];
const afterReading = (picture) => picture.toSpliced(4, 0, 'read');
const PICTURES = {
  'opencode-2': afterReading(byEdits('patch', 'patch')),
  pi: afterReading(byEdits('patch', 'patch', ['edit write coupon.js'])).map((line) =>
    line.replace(/^> subagent .*/, 'tool'),
  ),
  codex: [...CODEX_START, '> subagent worker', ...COUPON, 'tool', 'stop'],
  'codex-0.130.0': [...CODEX_START, 'stop'],
  opencode: byEdits('replace', 'write'),
  copilot: byEdits('replace', 'failed write'),
  gemini: byEdits('patch', 'patch', [COUPON[0], '> tool', COUPON[1]]),
};

test.each(SAMPLES)('the %s sample gives what the client did', async (sample) => {
  const { shop, ingest, picture, warnings, files } = withSample(sample);
  const events = await ingest();
  const inOrder = (list) => list.filter((line) => !/^(?:> )?(?:tool|subagent-stop)/.test(line));
  expect(inOrder(picture(events))).toEqual(inOrder(PICTURES[sample]));
  expect(picture(events).sort()).toEqual(PICTURES[sample].toSorted());
  const prompts = new Map(events.map(({ id, text }) => [id, text]));
  const edited = (name) => events.findLast(({ path }) => path === shop.path(name));
  expect(prompts.get(edited('cart.js').prompt)).toBe('Add tax to the total');
  expect(prompts.get(edited('ship.js').prompt)).toBe('Raise shipping');
  const opening = events.find(({ id }) => id === edited('cart.js').prompt);
  expect(opening.reasons.map(({ kind }) => kind)).toEqual(['summary']);
  for (const event of events) expect(event).toMatchObject({ agent: agentOf(sample), cwd: shop.root });
  if (sample !== 'codex-0.130.0') {
    const { session, prompt } = edited(sample === 'codex' ? 'ship.js' : 'cart.js');
    expect(edited('coupon.js')).toMatchObject({ session, prompt, model: expect.any(String) });
  }
  expect(warnings).toEqual([]);
  for (const file of files()) expect(file).toMatchObject({ damaged: 0, unreadable: 0, note: null });
});

describe.each(SAMPLES.filter((sample) => agentOf(sample) !== 'opencode'))('a %s log', (sample) => {
  const comparable = (events, { root }) => JSON.parse(JSON.stringify(events).replaceAll(root, ''));

  test('read as it grows gives what it gives at once, and its cursor holds no text', async () => {
    const [whole, growing] = [withSample(sample), withSample(sample)];
    const contents = growing.logs.map((log) => fs.readFileSync(log));
    for (const log of growing.logs) fs.rmSync(log);
    for (const [index, log] of growing.logs.entries()) {
      for (let start = 0; start < contents[index].length; start += 700) {
        fs.appendFileSync(log, contents[index].subarray(start, start + 700));
        await growing.ingest();
        expect(growing.store.column('SELECT state FROM inputs').join()).not.toMatch(/tax|coupon|shipping|Done/i);
      }
    }
    expect(comparable(await growing.ingest(), growing.shop)).toEqual(comparable(await whole.ingest(), whole.shop));
    expect(growing.warnings).toEqual([]);
  });

  test('read a turn at a time reports each call once', async () => {
    const { logs } = withSample(sample);
    const { read } = await ADAPTERS[agentOf(sample)].loadReader();
    const callsIn = (log, maxBytes) => {
      const ids = [];
      const sink = { event: ({ id, tool }) => tool && ids.push(id), subagent() {}, session() {} };
      for (let result; !result?.isAtEnd; ) result = read(log, result?.cursor ?? null, sink, maxBytes);
      return ids;
    };
    for (const log of logs) expect(callsIn(log, 1)).toEqual([...new Set(callsIn(log, 1e9))]);
  });

  test('given as bytes gives the events of the file', async () => {
    const { logs } = withSample(sample);
    const { read } = await ADAPTERS[agentOf(sample)].loadReader();
    const eventsIn = (log, bytes) => {
      const events = [];
      read(
        log,
        null,
        { event: ({ id, kind, edits }) => events.push([id, kind === 'edit' && edits]), subagent() {}, session() {} },
        1e9,
        bytes,
      );
      return events;
    };
    const log = logs.find((file) => fs.readFileSync(file, 'utf8').includes('no such text'));
    const [fromFile, bytes] = [eventsIn(log), fs.readFileSync(log)];
    fs.rmSync(log);
    expect(eventsIn(log, bytes)).toEqual(fromFile);
  });

  test('whose records after the first are of another format is named', async () => {
    const { logs, ingest, warnings } = withSample(sample);
    const log = logs.find((file) => fs.readFileSync(file, 'utf8').includes('no such text'));
    const [header] = recordsOf(log);
    writeRecords(log, [header, ...Array(40).fill({ type: 'step', timestamp: header.timestamp })]);
    await ingest();
    expect(warnings).toEqual([`skipped ${log}: its format is not known.`]);
  });

  test('with a damaged line, or cut short and written on, keeps the rest', async () => {
    const { logs, ingest, files } = withSample(sample);
    const log = logs.find((file) => fs.readFileSync(file, 'utf8').includes('no such text'));
    const records = recordsOf(log);
    fs.writeFileSync(log, fs.readFileSync(log, 'utf8').replace('\n', '\n{"type":"cut\n'));
    const events = await ingest();
    expect(events).toHaveLength(PICTURES[sample].length);
    expect(files().filter(({ damaged }) => damaged)).toMatchObject([{ path: log, damaged: 1 }]);
    writeRecords(log, records.slice(0, 2));
    expect(await ingest()).toEqual(events);
    writeRecords(log, records);
    expect(await ingest()).toEqual(events);
  });

  test('of another format is named once', async () => {
    const { logs, ingest, warnings } = withSample(sample);
    writeRecords(logs[0], [{ version: 9, entries: [] }]);
    await ingest();
    await ingest();
    expect(warnings).toEqual([`skipped ${logs[0]}: its format is not known.`]);
  });
});

test("a transcript of Claude Code's in another format is named, unlike one that has only a summary", async () => {
  const { world, ingest, warnings } = withSample();
  const [foreign, summary] = ['1', '2'].map((digit) => `${world.claudeFolder}/projects/shop/${digit.repeat(36)}.jsonl`);
  writeRecords(foreign, [{ version: 9, entries: [] }]);
  writeRecords(summary, [{ type: 'summary', summary: 'Shop work' }]);
  await ingest();
  expect(warnings).toEqual([`skipped ${path.normalize(foreign)}: its format is not known.`]);
});

test('two agents that were given one session id keep a session each', async () => {
  const { shop, logs, ingest } = withSample('copilot');
  const id = recordsOf(logs[0])[0].data.sessionId;
  const [log] = installSample(shop, 'codex-0.130.0');
  const [header, ...records] = recordsOf(log);
  writeRecords(log, [{ ...header, payload: { ...header.payload, id } }, ...records]);
  const owners = new Set((await ingest()).map(({ agent, session }) => `${agent} ${session}`));
  expect(owners.size).toBe(2);
  expect(new Set([...owners].map((owner) => owner.split(' ')[1])).size).toBe(2);
});

test.each([
  ['codex', 'CODEX_HOME', '.codex'],
  ['opencode', 'XDG_DATA_HOME', '.local/share'],
  ['opencode', 'OPENCODE_DB', '.local/share/opencode/opencode.db'],
  ['copilot', 'COPILOT_HOME', '.copilot'],
  ['gemini', 'GEMINI_CLI_HOME', ''],
  ['pi', 'PI_CODING_AGENT_DIR', '.pi/agent'],
])('%s is found where %s says', async (sample, variable, place) => {
  const [here, there] = [withSample(), withSample(sample)];
  expect(await here.ingest()).toEqual([]);
  here.world.env[variable] = `${there.world.home}/${place}`;
  expect(await here.ingest()).toHaveLength(PICTURES[sample].length);
});
