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

test('an archived thread is read, and a compressed one is named', async () => {
  const { world, rollout, read, warnings } = start();
  const file = rollout('one', turn(TURN, 'Add a'));
  fs.mkdirSync(`${world.home}/.codex/archived_sessions`);
  fs.renameSync(file, `${world.home}/.codex/archived_sessions/${path.basename(file)}`);
  const compressed = file.replace('one.jsonl', 'two.jsonl.zst');
  fs.writeFileSync(compressed, Buffer.from('28b52ffd2000010000', 'hex'));
  expect(await read()).toEqual(['prompt Add a']);
  expect(warnings).toEqual([`skipped ${compressed}: it is compressed.`]);
});
