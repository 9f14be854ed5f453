import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { onWindows } from '../../support/platform.mjs';
import { writeRecords } from '../../support/store.mjs';
import { withSample } from './read.mjs';

const event = (type, fields) => ({ type: 'event_msg', payload: { type, ...fields } });
const item = (type, fields) => event('item_completed', { item: { type, ...fields } });
const response = (type, fields) => ({ type: 'response_item', payload: { type, ...fields } });
const turn = (id, message) => [event('task_started', { turn_id: id }), event('user_message', { message })];
const patch = (...rows) => ['*** Begin Patch', ...rows, '*** End Patch'].join('\n');
const call = (call_id, name, input, output) => [
  response('function_call', { call_id, name, arguments: JSON.stringify(input) }),
  ...(output === undefined ? [] : [response('function_call_output', { call_id, output })]),
];
const EXITED = 'Process exited with code 0\nOutput:\n';
const TURN = '01a2b1ef-4788-7642-988b-9df3fbf55266';

function start() {
  const sample = withSample();
  let time = Date.UTC(2026, 2, 1);
  function rollout(id, records, header = {}) {
    const file = path.join(sample.world.home, `.codex/sessions/2026/03/01/rollout-${id}.jsonl`);
    const all = [{ type: 'session_meta', payload: { id, cwd: sample.shop.root, ...header } }, ...records.flat()];
    writeRecords(
      file,
      all.map((record) => ({ timestamp: new Date(++time).toISOString(), ...record })),
    );
    return file;
  }
  return { ...sample, rollout, read: async () => sample.picture(await sample.ingest()) };
}

test('a file that is added again is compared with what an earlier turn printed in parts, or with what was deleted', async () => {
  const { rollout, ingest, shop } = start();
  const added = { type: 'add', content: 'one\ntwo\nthree\nnew\n' };
  const change = (id, file, what) =>
    item('FileChange', { id, status: 'completed', changes: { [shop.path(file)]: what } });
  const reading = [
    turn(TURN, 'Look'),
    call('1', 'exec_command', { cmd: "sed -n '1,2p' a.js" }, `${EXITED}one\ntwo\n`),
    call('2', 'exec_command', { cmd: "nl -ba a.js | sed -n '3,4p'" }, `${EXITED}     3\tthree\n`),
    change('3', 'b.js', { type: 'delete', content: 'one\ntwo\nthree\n' }),
    turn(`${TURN}0`, 'Go on'),
  ];
  const log = rollout('one', reading);
  await ingest();
  const timestamp = new Date(Date.UTC(2026, 2, 2)).toISOString();
  for (const file of ['a.js', 'b.js', 'c.js'])
    fs.appendFileSync(log, `${JSON.stringify({ timestamp, ...change(file, file, added) })}\n`);
  const compared = { form: 'patch', hunks: [{ start: 1, lines: [' one', ' two', ' three', '+new'] }] };
  expect((await ingest()).slice(-3).map(({ edits }) => edits[0].content)).toEqual([
    compared,
    compared,
    { form: 'write', text: added.content, created: null },
  ]);
});

test('a subagent has been shown what its parent printed before it started', async () => {
  const { rollout, ingest } = start();
  const inherited = call('1', 'exec_command', { cmd: 'cat a.js' }, `${EXITED}one\n`).map((one) => ({
    ...one,
    ordinal: 1,
  }));
  const own = call('2', 'exec_command', { cmd: "printf 'one\\nnew\\n' > a.js" }, EXITED);
  rollout('child', [inherited, own], { parent_thread_id: 'parent', subagent_history_start_ordinal: 2 });
  const commands = (await ingest()).filter(({ kind }) => kind === 'shell');
  expect(commands).toMatchObject([{ edits: [{ content: { form: 'patch', hunks: [{ lines: [' one', '+new'] }] } }] }]);
});

test('with no record of a patch but the call, its output says whether it applied', async () => {
  const { rollout, ingest, picture } = start();
  const update = patch('*** Update File: a.js', '@@ function a() {', ' kept', '-old', '+new', '@@', '+last');
  const applied = JSON.stringify({ output: 'Success.', metadata: { exit_code: 0 } });
  rollout('one', [
    call('1', 'apply_patch', { input: update }, applied),
    call('2', 'shell', { command: ['apply_patch', patch('*** Delete File: b.js')] }, applied),
    call('3', 'exec_command', { cmd: `cd lib && apply_patch <<'EOF'\n${update}\nEOF` }, EXITED),
    call('4', 'apply_patch', { input: update }, 'patch rejected by user'),
    call('5', 'apply_patch', { input: update }, 'aborted'),
    call('6', 'apply_patch', { input: update }),
  ]);
  const events = await ingest();
  expect(picture(events)).toEqual([
    'edit replace a.js',
    'edit delete b.js',
    'edit replace lib/a.js',
    'edit denied replace a.js',
    'edit failed replace a.js',
    'edit unknown',
  ]);
  expect(events[0].edits[0].content.replacements).toMatchObject([
    { oldText: 'kept\nold\n', newText: 'kept\nnew\n' },
    { oldText: '', newText: 'last\n' },
  ]);
});

test('a patch that failed part of the way keeps only what its text can prove', async () => {
  const { rollout, read } = start();
  const changes = { 'a.js': { type: 'add', content: 'one\n' }, 'b.js': { type: 'delete' } };
  rollout('one', [item('FileChange', { id: '1', status: 'failed', changes })]);
  expect(await read()).toEqual(['edit unknown write a.js', 'edit unknown']);
});

test('a change of an unknown shape is counted, not passed over', async () => {
  const { rollout, ingest, files } = start();
  rollout('one', [item('FileChange', { id: '1', status: 'completed', changes: { 'a.js': { type: 'splice' } } })]);
  await ingest();
  expect(files()).toMatchObject([{ unreadable: 1 }]);
});

test('a long command ends with the call that waited for it, and its own output decides nothing', async () => {
  const { rollout, read } = start();
  rollout('one', [
    call('1', 'exec_command', { cmd: 'make' }, 'Process running with session ID 7\nOutput:\n'),
    call('2', 'write_stdin', { session_id: 7 }, 'Process exited with code 2\nOutput:\n'),
    call('3', 'exec_command', { cmd: 'cat log' }, `${EXITED}Exit code: 1\nrejected`),
  ]);
  expect(await read()).toEqual(['shell failed make', 'shell cat log']);
});

test.skipIf(onWindows)('a script that it saved is read when it runs it', async () => {
  const { rollout, read } = start();
  const changes = { 'make.sh': { type: 'add', content: 'echo generated > out.txt\n' } };
  rollout('one', [
    item('FileChange', { id: '1', status: 'completed', changes }),
    call('2', 'exec_command', { cmd: 'sh make.sh' }, EXITED),
  ]);
  expect(await read()).toEqual(['edit write make.sh', 'shell write out.txt']);
});

test("the user's own commands and imported conversations are not Codex's", async () => {
  const { rollout, read } = start();
  rollout('one', [
    turn('external-import-turn-1', 'Asked of another agent'),
    turn(TURN, 'Go on'),
    item('CommandExecution', { id: '1', source: 'user_shell', command: ['sh', '-c', 'echo a > a'], exit_code: 0 }),
  ]);
  expect(await read()).toEqual(['prompt Go on']);
});

test('an older fork leaves the calls that it repeats with their session, whichever is read first', async () => {
  const { rollout, ingest } = start();
  const shared = [turn(TURN, 'Add a'), call('call_997a9089ba929db3', 'exec_command', { cmd: 'ls' }, EXITED)];
  rollout('fork', [...shared, call('call_0', 'exec_command', { cmd: 'pwd' }, EXITED)], { forked_from_id: 'parent' });
  await ingest();
  rollout('parent', [...shared, call('call_0', 'exec_command', { cmd: 'id' }, EXITED)]);
  const owners = (await ingest()).map(({ text, session }) => `${text}: ${session}`);
  expect(owners.sort()).toEqual(['Add a: parent', 'id: parent', 'ls: parent', 'pwd: fork']);
});

test('a reply keeps its proposal, and a call what was said before it, across two readings', async () => {
  const { rollout, ingest } = start();
  const file = rollout('one', [
    turn(TURN, 'Why is the total wrong?'),
    response('reasoning', { summary: [{ text: 'Private thought' }] }),
    event('agent_message', { message: 'Tax is missing. Shall I add it?' }),
    turn(TURN.replace('4788', '4789'), 'yes'),
    event('agent_message', { message: 'Adding tax.' }),
    event('user_message', { message: 'use 20%' }),
    call('1', 'exec_command', { cmd: 'echo 20 > tax' }, EXITED),
  ]);
  const rows = fs.readFileSync(file, 'utf8').split(/(?<=\n)/);
  fs.writeFileSync(file, '');
  let events;
  for (const row of rows) {
    fs.appendFileSync(file, row);
    events = await ingest();
  }
  const [, reply, interjection, command] = events;
  expect(reply.reasons).toMatchObject([{ kind: 'proposal', text: 'Tax is missing. Shall I add it?' }]);
  expect(interjection).toMatchObject({ text: 'use 20%', prompt: reply.id });
  expect(command).toMatchObject({ prompt: reply.id, reasons: [{ kind: 'narration', text: 'Adding tax.' }] });
  expect(JSON.stringify(events)).not.toContain('Private thought');
});

/** A Zstandard frame with one block, which holds the bytes as they are. */
function frameOf(bytes) {
  const block = Buffer.alloc(3);
  block.writeUIntLE(bytes.length * 8 + 1, 0, 3);
  return Buffer.concat([Buffer.from('28b52ffd0038', 'hex'), block, bytes]);
}

test('a thread is read once, whether it is archived or compressed, and one that cannot be unpacked is named', async () => {
  const { world, rollout, read, warnings, files } = start();
  const file = rollout('one', turn(TURN, 'Add a'));
  fs.mkdirSync(`${world.home}/.codex/archived_sessions`);
  fs.renameSync(file, `${world.home}/.codex/archived_sessions/${path.basename(file)}`);
  const other = rollout('two', turn(`${TURN}1`, 'Add b'));
  await read();
  fs.appendFileSync(
    other,
    `${JSON.stringify({ timestamp: '2026-03-02T00:00:00Z', ...event('user_message', { message: 'And c' }) })}\n`,
  );
  fs.writeFileSync(`${other}.zst`, frameOf(fs.readFileSync(other)));
  fs.rmSync(other);
  expect(await read()).toEqual(['prompt Add a', 'prompt Add b', 'prompt And c']);
  expect([files().length, warnings]).toEqual([2, []]);
  fs.writeFileSync(`${file}.zst`, frameOf(Buffer.from('{"type":"session_meta"}')).subarray(0, -5));
  await read();
  expect(warnings).toEqual([expect.stringContaining(`skipped ${file}.zst: it is damaged`)]);
});

test.each([
  [
    '# Context from my IDE setup:\n\n## Active selection of the file:\nprivate\n## My request for Codex:\nAdd tax\n',
    'Add tax',
  ],
  ['# Files mentioned by the user:\n\n## a.png: /tmp/a.png\n\n## My request for Codex:\nAdd tax\n', 'Add tax'],
  ['# Goal\n\nAdd tax\n', '# Goal\n\nAdd tax\n'],
])("only the user's words are kept of a prompt from an editor: %j", async (sent, text) => {
  const { rollout, ingest } = start();
  rollout('one', turn(TURN, sent));
  expect(await ingest()).toMatchObject([{ text }]);
});

test("an MCP tool's write counts in each of its records, unless it failed", async () => {
  const { rollout, read } = start();
  const use = (file) => ({ server: 'files', tool: 'write_file', arguments: { path: file, content: 'one\n' } });
  rollout('one', [
    item('McpToolCall', { id: '1', ...use('a.js'), status: 'completed', result: { content: [] } }),
    item('McpToolCall', { id: '2', ...use('b.js'), status: 'failed' }),
    event('mcp_tool_call_end', { call_id: '3', invocation: use('c.js'), result: { Ok: { content: [] } } }),
    event('mcp_tool_call_end', { call_id: '4', invocation: use('d.js'), result: { Ok: { isError: true } } }),
    call('5', 'mcp__files__write_file', use('e.js').arguments, 'Written'),
    item('McpToolCall', { id: '6', ...use('f.js'), tool: 'add_comment', status: 'completed' }),
  ]);
  expect(await read()).toEqual([
    'edit write a.js',
    'edit failed write b.js',
    'edit write c.js',
    'edit failed write d.js',
    'edit unknown write e.js',
    'tool',
  ]);
});

test('a PowerShell command is read as one', async () => {
  const { rollout, ingest } = start();
  const run = (id, ...command) => item('CommandExecution', { id, command, exit_code: 0 });
  const records = [
    run('1', 'C:\\Program Files\\PowerShell\\7\\pwsh.exe', '-Command', "Set-Content -Path src\\a.js -Value 'one'"),
    run('2', 'C:\\Git\\bin\\bash.exe', '-lc', "printf 'two\\n' > b.js"),
  ];
  rollout('one', records, { cwd: 'C:\\shop' });
  expect(await ingest()).toMatchObject([
    { tool: 'PowerShell', edits: [{ path: 'c:/shop/src/a.js', content: { text: 'one\n' } }] },
    { tool: 'exec_command', edits: [{ path: 'c:/shop/b.js', content: { text: 'two\n' } }] },
  ]);
});

test('the model that approves calls is no subagent', async () => {
  const { rollout, read, warnings } = start();
  const reviews = Array(20).fill([...turn(TURN, 'Review this call'), event('task_complete')]);
  rollout('one', reviews, { parent_thread_id: 'parent', thread_source: 'guardian_review' });
  expect([await read(), warnings]).toEqual([[], []]);
});
