import { expect, test } from 'vitest';
import { recordsOf, writeRecords } from '../../support/store.mjs';
import { withSample } from './read.mjs';

/** The sample's header, followed by records given as `[type, data]`. */
function logWith(...records) {
  const sample = withSample('copilot');
  const [header] = recordsOf(sample.logs[0]);
  const timestamp = (index) => new Date(Date.parse(header.timestamp) + index).toISOString();
  const own = records.map(([type, data], index) => ({ type, data, id: `r${index}`, timestamp: timestamp(index) }));
  writeRecords(sample.logs[0], [header, ...own]);
  return sample;
}

const call = (toolName, input, result) => [
  ['tool.execution_start', { toolCallId: 'call', toolName, arguments: input }],
  ['tool.execution_complete', { toolCallId: 'call', ...result }],
];

test('of a patch that landed in part, only that part counts', async () => {
  const patch = '*** Begin Patch\n*** Add File: a.js\n+one\n*** Delete File: b.js\n*** End Patch\n';
  const { ingest, picture } = logWith(...call('apply_patch', patch, { success: false, fileEdits: [{ path: 'a.js' }] }));
  expect(picture(await ingest())).toEqual(['edit write a.js']);
});

test('paths follow a change of folder, and a refusal is one', async () => {
  const { ingest } = logWith(
    ['session.context_changed', { cwd: '/elsewhere', branch: 'fix' }],
    ...call('create', { path: 'a.js', file_text: 'one' }, { success: false, error: { code: 'denied' } }),
  );
  expect(await ingest()).toMatchObject([{ path: '/elsewhere/a.js', branch: 'fix', outcome: 'denied' }]);
});

test("a command that the user ran is not Copilot's", async () => {
  const { ingest } = logWith(
    ['tool.user_requested', { toolCallId: 'call' }],
    ...call('bash', { command: 'echo mine > a' }, { success: true }),
  );
  expect(await ingest()).toEqual([]);
});

test('a write by an unknown tool is counted', async () => {
  const { ingest, files } = logWith(...call('splice', {}, { success: true, fileEdits: [{ path: 'a.js' }] }));
  await ingest();
  expect(files()).toMatchObject([{ unreadable: 1 }]);
});
