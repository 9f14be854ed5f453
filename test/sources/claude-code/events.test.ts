import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { summarizeStore } from '../../../src/store/coverage.ts';
import { editsAt } from '../../../src/store/edits.ts';
import { sessionById, subagentById } from '../../../src/store/sessions.ts';
import { contentsOf, environmentIn, ingestWorld, recordsOf, writeRecords } from '../../support/store.mjs';
import { lines, World } from '../../support/world.mjs';

let world;
let shop;
beforeEach(() => {
  world = new World();
  shop = world.folder('shop');
  shop.write('a.js', lines('one', 'two', 'three'));
});

const events = async (...kinds) => contentsOf(await ingestWorld(world), { kinds: kinds.length ? kinds : undefined });
const lastContent = async () => editsAt(await ingestWorld(world), [shop.path('a.js')]).at(-1).content;
const endTurn = (session) => session.say('assistant', [], { message: { content: [], stop_reason: 'end_turn' } });

describe('a turn', () => {
  test('is stored in order, each event with its session, prompt and setting', async () => {
    const session = shop.claude('Shout');
    const attachment = { type: 'instructions', files: [{ path: shop.path('CLAUDE.md') }] };
    session.say('attachment', [], { attachment }).read('a.js').edit('a.js', 'one', 'ONE').bash('true');
    session.result(session.call('Grep', { pattern: 'ONE' }), 'a.js');
    world.tick();
    endTurn(session);

    const all = await events();
    expect(all.map(({ kind, path, text }) => [kind, path ?? text])).toEqual([
      ['instructions', shop.path('CLAUDE.md')],
      ['prompt', 'Shout'],
      ['read', shop.path('a.js')],
      ['edit', shop.path('a.js')],
      ['shell', 'true'],
      ['tool', 'ONE'],
      ['stop', null],
    ]);
    const setting = { session: session.id, prompt: session.promptId, permissionMode: 'acceptEdits', branch: 'main' };
    for (const event of all) expect(event).toMatchObject({ ...setting, cwd: shop.root, outcome: 'ok' });
    expect(all[1].id).toBe(session.promptId);
    expect(all[3]).toMatchObject({ model: 'claude-opus-5-6', tool: 'Edit', ended: expect.any(Number) });
  });

  test('starts only with what the person asked of Claude', async () => {
    const session = shop.claude('First');
    const say = (content, fields) => {
      world.tick();
      session.say('user', content, fields);
    };
    session.typed('echo mine >> a.js');
    say('<command-name>/model</command-name>');
    say('<local-command-stdout>Set</local-command-stdout>');
    session.say('assistant', [], { message: { model: '<synthetic>', content: [] } });
    say('Caveat', { isMeta: true });
    say('Earlier…', { isCompactSummary: true });
    say('[Request interrupted by user]');
    say('<task-notification>done</task-notification>');
    say([
      { type: 'text', text: '<ide_opened_file>a.js</ide_opened_file>' },
      { type: 'text', text: 'Second' },
    ]);
    say('<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>a.js</command-args>');
    session.read('a.js');

    expect((await events()).map(({ text, kind }) => text ?? kind)).toEqual(['First', 'Second', '/fix a.js', 'read']);
  });

  test('keeps failed and denied calls, marked, and apart from the edits that happened', async () => {
    const session = shop.claude();
    session.denied('Write', { file_path: 'a.js', content: 'no\n' });
    const input = { file_path: shop.path('a.js'), old_string: 'absent', new_string: 'x' };
    session.failure(session.call('Edit', input), '<tool_use_error>String to replace not found</tool_use_error>');
    session.failure(
      session.call('Bash', { command: 'echo never > a.js' }),
      '<tool_use_error>Cancelled</tool_use_error>',
    );
    session.bash('echo written >> a.js && false');

    const store = await ingestWorld(world);
    const summary = (options) => editsAt(store, [shop.path('a.js')], options).map((edit) => [edit.tool, edit.outcome]);
    expect(summary()).toEqual([['Bash', 'failed']]);
    expect(summary({ failedToo: true })).toEqual([
      ['Write', 'denied'],
      ['Edit', 'failed'],
      ['Bash', 'failed'],
    ]);
  });

  test('counts each call once when several records share one response, or a result comes first', async () => {
    const session = shop.claude().edit('a.js', 'one', 'ONE').edit('a.js', 'two', 'TWO');
    const [prompt, first, firstResult, second, secondResult] = recordsOf(session.transcript);
    for (const { message } of [first, second]) message.id = 'msg_1';
    writeRecords(session.transcript, [prompt, secondResult, first, first, second, firstResult]);

    const edits = editsAt(await ingestWorld(world), [shop.path('a.js')]);
    expect(edits.map(({ content, outcome }) => [content.form, outcome])).toEqual([
      ['patch', 'ok'],
      ['patch', 'ok'],
    ]);
  });

  test('has a call that is only announced, and completes it on a later run', async () => {
    const session = shop.claude().edit('a.js', 'one', 'ONE');
    const [prompt, call, result] = recordsOf(session.transcript);
    const [{ id, name, input }] = call.message.content;
    const { timestamp, sessionId } = call;
    const started = { type: 'call-started', sessionId, timestamp, toolUseId: id, name, input, promptUuid: prompt.uuid };
    writeRecords(session.transcript, [prompt, started]);
    expect(await events('edit')).toMatchObject([
      { outcome: 'unknown', prompt: session.promptId, edits: [{ content: { form: 'replace' } }] },
    ]);

    session.record(call).record(result);
    expect(await events('edit')).toMatchObject([
      { outcome: 'ok', model: 'claude-opus-5-6', edits: [{ content: { form: 'patch' } }] },
    ]);
  });

  test('runs the second command of a message where the first one ended', async () => {
    const session = shop.claude();
    const ids = ['cd sub', 'echo hello > b.txt'].map((command) => session.call('Bash', { command }));
    session.recordedRoot = shop.path('sub');
    for (const id of ids) session.result(id, '', {});

    expect((await events('shell'))[1].edits).toMatchObject([{ path: shop.path('sub/b.txt') }]);
  });
});

describe('a subagent', () => {
  test('has its calls tied to its task, its session and the prompt that started it', async () => {
    const session = shop.claude('Delegate');
    session.subagent(
      'Shout',
      (agent) => {
        // Its records carry whichever prompt is the latest.
        agent.promptId = 'a-later-prompt';
        agent.edit('a.js', 'one', 'ONE');
      },
      'reviewer',
    );

    const store = await ingestWorld(world);
    const [edit] = editsAt(store, [shop.path('a.js')]);
    const cause = { session: session.id, prompt: session.promptId };
    expect(edit).toMatchObject({ ...cause, subagent: { type: 'reviewer' }, content: { form: 'replace' } });
    expect(subagentById(store, edit.subagent.id)).toMatchObject({
      ...cause,
      task: 'Shout',
      call: expect.stringMatching(/^toolu/),
    });
    expect(contentsOf(store, { subagent: edit.subagent.id }).map(({ kind }) => kind)).toEqual([
      'subagent',
      'edit',
      'subagent-stop',
    ]);
    expect(contentsOf(store, { kinds: ['subagent'] })).toHaveLength(1);
  });

  test('is found inside the progress lines of an older client, which calls the tool Task', async () => {
    const session = shop.claude('Delegate');
    const task = session.call('Task', { description: 'Shout', prompt: 'Shout line one', subagent_type: 'Explore' });
    const input = { file_path: shop.path('a.js'), old_string: 'one', new_string: 'ONE' };
    for (const [type, block] of [
      ['user', { type: 'text', text: 'Shout line one' }],
      ['assistant', { type: 'tool_use', id: 'toolu_inner', name: 'Edit', input }],
      ['user', { type: 'tool_result', tool_use_id: 'toolu_inner', content: 'Updated' }],
    ]) {
      const message = { type, message: { content: [block] } };
      const data = { message, normalizedMessages: [message], type: 'agent_progress', agentId: 'a1' };
      world.tick();
      session.say('progress', [], { message: undefined, data, parentToolUseID: task });
    }
    world.tick();
    session.result(task, 'Done', { status: 'completed', agentId: 'a1' });

    const cause = { prompt: session.promptId, subagent: { id: 'a1', type: 'Explore' }, outcome: 'ok' };
    expect(await events()).toMatchObject([
      { kind: 'prompt' },
      { kind: 'subagent', text: 'Shout', ...cause },
      { kind: 'edit', ...cause },
      { kind: 'subagent-stop', ...cause },
    ]);
  });
});

describe('a fork', () => {
  function fork(session) {
    const transcript = path.join(path.dirname(session.transcript), 'fork.jsonl');
    const copy = (record) => ({
      ...record,
      ...(record.type === 'user'
        ? { promptId: 'forks', turnPromptId: record.promptId }
        : { requestSessionId: session.id }),
      sessionId: 'fork',
      cwd: '/elsewhere',
    });
    writeRecords(transcript, recordsOf(session.transcript).map(copy));
  }

  test.each(['before', 'after'])('that is read %s the original takes nothing from it', async (order) => {
    const session = shop.claude('Shout').edit('a.js', 'one', 'ONE').bash('echo more >> a.js');
    const expected = contentsOf(await ingestWorld({ ...world, storeFolder: shop.path('alone') }));
    fork(session);
    if (order === 'before') {
      fs.renameSync(session.transcript, shop.path('away'));
      const cause = { session: session.id, prompt: session.promptId };
      expect(await events()).toMatchObject([cause, cause, cause]);
      fs.renameSync(shop.path('away'), session.transcript);
    }
    expect(await events()).toEqual(expected);
  });

  test('with no mark on its copies leaves them to the session that had them first', async () => {
    const session = shop.claude().edit('a.js', 'one', 'ONE');
    await ingestWorld(world);
    const copies = recordsOf(session.transcript).map((record) => ({ ...record, sessionId: 'resumed' }));
    writeRecords(path.join(path.dirname(session.transcript), 'resumed.jsonl'), copies);
    expect(await events('edit')).toMatchObject([{ session: session.id }]);
  });
});

describe('an overwriting Write with no patch', () => {
  test('is compared with the last Read and the edits since, also when those came in earlier runs', async () => {
    const session = shop.claude('Rewrite', { inputsOnly: true }).read('a.js');
    await ingestWorld(world);
    session.edit('a.js', 'one', 'ONE');
    await ingestWorld(world);
    session.write('a.js', lines('ONE', 'two', 'three', 'four'));
    expect(await lastContent()).toEqual({
      form: 'patch',
      hunks: [{ start: 1, lines: [' ONE', ' two', ' three', '+four'] }],
    });
  });

  test('does not add the lines that a person saved after the Read', async () => {
    const session = shop.claude('Rewrite', { inputsOnly: true }).read('a.js');
    const attachment = { type: 'edited_text_file', filename: shop.path('a.js'), snippet: '1\tone\n2\ttheirs\n3\ttwo' };
    session.say('attachment', [], { attachment }).write('a.js', lines('one', 'theirs', 'two', 'three', 'four'));
    expect((await lastContent()).hunks[0].lines).toEqual([' one', ' theirs', ' two', ' three', '+four']);
  });

  test('stays whole and in doubt when only a part was read, and is itself compared with the next', async () => {
    const session = shop.claude('Rewrite', { inputsOnly: true });
    session.result(session.call('Read', { file_path: shop.path('a.js'), limit: 1 }), '1\tone');
    session.write('a.js', 'first\n');
    expect(await lastContent()).toEqual({ form: 'write', text: 'first\n', created: false, doubted: [] });
    session.write('a.js', 'first\nsecond\n');
    expect((await lastContent()).hunks).toEqual([{ start: 1, lines: [' first', '+second'] }]);
  });
});

test('a name given by the user beats a generated title, and a summary of another session is no title', async () => {
  const session = shop.claude();
  const title = async () => sessionById(await ingestWorld(world), session.id).title;
  session.record({ type: 'summary', summary: 'Theirs', leafUuid: 'elsewhere' });
  expect(await title()).toBeNull();
  session.read('a.js').record({ type: 'summary', summary: 'Ours', leafUuid: session.lastUuid });
  expect(await title()).toBe('Ours');
  session.title('Mine').record({ type: 'ai-title', aiTitle: 'Generated', sessionId: session.id });
  expect(await title()).toBe('Mine');
});

test('edits in an unknown format are counted, and kept as a touch where the path is known', async () => {
  const session = shop.claude();
  session.result(session.call('Edit', { file_path: shop.path('a.js'), operations: [] }), 'Done', {});
  session.result(session.call('Write', { target: shop.path('a.js') }), 'Done', {});
  session.record({ type: 'tool-call-v2', call: { name: 'Edit', input: {} } }).record({ type: 'harmless', field: [] });

  const store = await ingestWorld(world);
  expect(summarizeStore(store, environmentIn(world))).toMatchObject({ unreadable: 3, damaged: 0 });
  expect(editsAt(store, [shop.path('a.js')])).toMatchObject([{ content: { form: 'touch' }, strength: 'unknown' }]);
});
