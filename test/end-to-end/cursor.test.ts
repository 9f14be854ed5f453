import fs from 'node:fs';
import { expect, test } from 'vitest';
import { logCall } from '../support/audit-log.mjs';
import { cursorName } from '../support/other-agents.mjs';
import { bytesOnDisk, writeRecords } from '../support/store.mjs';
import { lines, World } from '../support/world.mjs';

const SESSION = '7c0ffee1-4b1d-4e2a-9c3f-5a6b7c8d9e0f';
const CART = lines('export function total(items) {', '  const sum = addUpPrices(items);', '  return sum;', '}');
const SHIP = 'export const shippingCostInCents = lookUp(500);';
const MINE = 'export const wrappingFeeInCents = lookUpFee("gift");';
const LETTERS = { bot: 'b', claude: 'c', human: 'h', unknown: '?' };

/** A chat in a repository. `call` logs a call, and leaves it to the test whether that lands. */
function start({ isStamped = true, prompt = 'Charge for delivery' } = {}) {
  const repo = new World().repository({ 'cart.js': CART });
  const { world } = repo;
  const log = `${world.home}/.cursor/projects/${cursorName(repo)}/agent-transcripts/${SESSION}/${SESSION}.jsonl`;
  const stamp = isStamped ? `<timestamp>${new Date(world.tick()).toISOString()}</timestamp>\n` : '';
  const records = [
    { role: 'user', message: { content: [{ type: 'text', text: `${stamp}<user_query>${prompt}</user_query>` }] } },
  ];
  function call(name, { path, ...input }) {
    const block = { type: 'tool_use', name, input: { path: path && repo.path(path), ...input } };
    records.push({ role: 'assistant', message: { content: [block] } });
    writeRecords(log, records);
    const time = new Date(world.tick(1000));
    fs.utimesSync(log, time, time);
  }
  const picture = (file) =>
    repo
      .verdicts(file)
      .map(({ actor, confidence }) => (confidence === 'certain' ? LETTERS[actor].toUpperCase() : LETTERS[actor]))
      .join('');
  return { repo, world, log, call, picture };
}

test.each([true, false])('an edit counts only where its text is found (prompts are stamped: %s)', (isStamped) => {
  const { repo, call, picture } = start({ isStamped });
  call('Write', { path: 'ship.js', contents: lines(SHIP) });
  call('StrReplace', {
    path: 'cart.js',
    old_string: '  const sum = addUpPrices(items);\n  return sum;',
    new_string: '  const sum = addUpPrices(items);\n  return roundToCents(sum + shippingCostInCents);',
  });
  call('Shell', { command: 'sort prices.txt > sorted.txt; cp /tmp/draft.js copied.js' });
  repo.write('ship.js', lines(SHIP, MINE));
  repo.replace('cart.js', 'return sum;', 'return roundToCents(sum + shippingCostInCents * 2);');
  for (const file of ['sorted.txt', 'copied.js']) repo.write(file, lines('Typed by a person.'));
  repo.commit();
  expect(['ship.js', 'cart.js', 'sorted.txt', 'copied.js'].map(picture)).toEqual(['Bh', 'hhhh', 'h', 'h']);
  const [range] = repo.json('why', 'ship.js:1').files[0].ranges;
  expect(range).toMatchObject({ agent: 'cursor', session: SESSION, reasons: [{ text: 'Charge for delivery' }] });
});

test.each([true, false])('an overwrite takes no older line, and is a guess after a read (stamped: %s)', (isStamped) => {
  const { repo, call, picture } = start({ isStamped });
  call('Write', { path: 'cart.js', contents: CART + lines(SHIP) });
  repo.append('cart.js', lines(SHIP));
  repo.write('fees.js', lines(MINE));
  call('Read', { path: 'fees.js' });
  call('Write', { path: 'fees.js', contents: lines(MINE, SHIP) });
  repo.append('fees.js', lines(SHIP));
  repo.commit();
  expect([picture('cart.js'), picture('fees.js')]).toEqual(['hhhhB', 'bb']);
});

test("the lines that its calls leave in Claude's audit log claim nothing, and Claude's own still do", () => {
  const { repo, world, call, picture } = start();
  call('Write', { path: 'ship.js', contents: lines(SHIP) });
  logCall(world, 'Write', { file_path: repo.path('ship.js'), content: lines(SHIP) });
  call('StrReplace', { path: 'cart.js', old_string: 'return sum;', new_string: 'return 0;' });
  logCall(world, 'Edit', { file_path: repo.path('cart.js') });
  repo.write('ship.js', lines(SHIP, MINE));
  repo.append('cart.js', lines(MINE));
  repo.commit();
  expect([picture('ship.js'), picture('cart.js')]).toEqual(['Bh', 'hhhhh']);
  expect(repo.json('sessions').sessions).toMatchObject([{ agent: 'cursor' }]);
  logCall(world, 'Edit', { file_path: repo.path('cart.js') });
  repo.append('cart.js', lines(SHIP));
  repo.commit();
  expect(picture('cart.js')).toBe('hhhhhc');
});

test('it is redacted, listed by doctor, turned off and forgotten like any agent', () => {
  const token = `ghp_${'a1B2c3D4e5'.repeat(3)}f6G7h8`;
  const { repo, world, log, call, picture } = start({ prompt: `Charge for delivery with ${token}` });
  call('Write', { path: 'ship.js', contents: lines(SHIP) });
  repo.write('ship.js', lines(SHIP));
  expect(picture('ship.js')).toBe('B');
  expect(bytesOnDisk(world)).not.toContain(token);
  expect(repo.ask('doctor').stdout).toContain('Cursor: 1 session archived');
  repo.git('config', 'cc-blame.skipAgent', 'cursor');
  expect(picture('ship.js')).toBe('h');
  repo.git('config', '--unset', 'cc-blame.skipAgent');
  repo.text('forget', '--repo', '--yes');
  fs.appendFileSync(log, '{"type":"turn_ended"}\n');
  expect(picture('ship.js')).toBe('h');
  expect(bytesOnDisk(world)).not.toContain('Charge for delivery');
});
