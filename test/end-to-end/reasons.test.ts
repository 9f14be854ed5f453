import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { shop, TAX } from '../support/cart.mjs';
import { HookedSession } from '../support/hooks.mjs';
import { bytesOnDisk } from '../support/store.mjs';
import { Team } from '../support/team.mjs';
import { HOUR, World } from '../support/world.mjs';

const FINDING = 'EU orders omit VAT, so I propose a taxOn helper.';
const PLAN = '# Charge VAT on totals\n\nAdd taxOn() in tax.js.';

const why = (repo, ...args) => repo.json('why', 'tax.js:2', ...args).files[0].ranges[0];
const said = (repo) => why(repo).reasons.map(({ kind, text }) => `${kind}: ${text}`);

function agreed(repo = shop()) {
  const session = repo.claude('why are some totals too low?').tell(`${FINDING} Shall I?`).prompt('yes');
  return { repo, session: session.tell('Rates differ by region.').write('tax.js', TAX) };
}

test('"yes" comes with the proposal that it accepted, also once the transcript is gone', () => {
  const { repo, session } = agreed();
  session.tell('All done.').prompt('thanks');
  repo.text('archive');
  fs.rmSync(session.transcript);
  expect(said(repo)).toEqual([
    'prompt: why are some totals too low?',
    `proposal: ${FINDING} Shall I?`,
    'prompt: yes',
    'narration: Rates differ by region.',
    'summary: All done.',
  ]);
  expect(why(repo)).toMatchObject({ purpose: FINDING, prompt: 'yes', agent: 'claude-code' });
  expect(repo.text('why', 'tax.js:2')).toMatch(
    /^tax.js:2: Claude wrote.*^For +EU orders.*^Prompt +yes$.*^Edit .*^ +> \+ {2}const rate.*^Evidence /ms,
  );
  for (const args of [['tax.js'], ['report'], ['report', '--format', 'markdown', '--with-prompts']]) {
    repo.git('add', '-A');
    expect(repo.text(...args)).toContain('EU orders omit');
  }
});

test('reasons are the same when the transcript is read a record at a time', () => {
  const { repo, session } = agreed();
  const records = fs.readFileSync(session.transcript, 'utf8').split(/(?<=\n)/);
  fs.rmSync(session.transcript);
  for (const record of records) {
    fs.appendFileSync(session.transcript, record);
    repo.text('archive');
  }
  expect(said(repo)).toEqual(said(agreed().repo));
});

describe.each([
  ['a transcript', () => shop(), (repo, prompt) => repo.claude(prompt)],
  [
    'the recorder',
    () => shop({}, new World({ start: null })),
    (repo, prompt) => new HookedSession(repo).prompt(prompt),
  ],
  [
    'both',
    () => shop({}, new World({ start: null })),
    (repo, prompt) => new HookedSession(repo, { transcript: true }).prompt(prompt),
  ],
])('from %s', (_, makeRepo, start) => {
  test('come feedback, answers and prompts typed during the turn, up to the edit', () => {
    const repo = makeRepo();
    start(repo, 'add shipping')
      .denied('Write', { file_path: 'ship.js', content: '' }, 'forget shipping')
      .ask('Which countries?', 'Europe')
      .interject('charge tax by region')
      .write('tax.js', TAX)
      .interject('and then lunch');
    expect(said(repo)).toEqual([
      'prompt: add shipping',
      'feedback: forget shipping',
      'answer: Which countries? → Europe',
      'prompt: charge tax by region',
    ]);
    expect(why(repo).purpose).toBe('charge tax by region');
  });

  test('come the plan and the proposal', () => {
    const repo = makeRepo();
    start(repo, 'look at the ticket').tell('Shall I plan it?').stop().prompt('ok').plan(PLAN).write('tax.js', TAX);
    expect(said(repo)).toEqual([
      'prompt: look at the ticket',
      'proposal: Shall I plan it?',
      'prompt: ok',
      `plan: ${PLAN}`,
    ]);
    expect(why(repo).purpose).toBe('Charge VAT on totals');
  });

  test('comes the closing message of a turn that edited, once, and of no other turn', () => {
    const repo = makeRepo();
    const closing = 'The test was flaky because Stripe rejects a third decimal.';
    const session = start(repo, 'fix the flaky test').write('tax.js', TAX).tell(closing).stop();
    session.record({ type: 'system', subtype: 'turn_duration' });
    session.tell('The build passed too.').stop();
    session.prompt('Explain the cart. '.repeat(40)).tell('Idle chatter.').stop().prompt('Thanks a lot. '.repeat(40));
    expect(said(repo).filter((one) => one.includes('Stripe'))).toEqual([
      expect.stringContaining(`summary: ${closing}`),
    ]);
    expect(repo.text('why', 'tax.js:2')).toMatch(/^Summary +The test was flaky/m);
    expect(repo.text('why', 'tax.js:2', '--no-prompts')).not.toContain('Stripe');
    expect(repo.text('log', '--grep', 'stripe')).toContain('Stripe');
    expect(repo.text('log', '--grep', 'chatter')).toMatch(/^No event matches/);
  });

  test('comes no reply that a long prompt followed', () => {
    const repo = makeRepo();
    start(repo, 'hello').tell('Idle chatter.').stop().prompt('Charge tax by region. '.repeat(40)).write('tax.js', TAX);
    expect(why(repo).reasons).toMatchObject([{ kind: 'prompt' }]);
    expect(repo.text('log', '--grep', 'chatter')).toMatch(/^No event matches/);
  });
});

test('a pasted plan loses its wrapper, and explains later turns that only say to go on', () => {
  const repo = shop();
  const session = repo.claude(`Implement the following plan:\n\n${PLAN}`);
  for (let turn = 0; turn < 6; turn++) session.prompt('next');
  session.write('tax.js', TAX);
  expect([why(repo).purpose, said(repo)[0]]).toEqual(['Charge VAT on totals', `plan: ${PLAN}`]);
  expect(repo.json('sessions').sessions[0]).toMatchObject({ title: 'Charge VAT on totals', agent: 'claude-code' });
});

test('an edit after the approval of a plan is not in plan mode', () => {
  const repo = shop();
  const session = repo.claude('look at the ticket').record({ type: 'permission-mode', permissionMode: 'plan' });
  session.plan(PLAN).write('tax.js', TAX);
  fs.writeFileSync(session.transcript, fs.readFileSync(session.transcript, 'utf8').replace('acceptEdits', 'plan'));
  expect(why(repo).permissionMode).toBe(null);
});

test("a subagent's edit has the tasks above it, and nothing that its siblings said", () => {
  const repo = shop();
  const inner = (agent) => agent.tell('Rates come from a map.').write('tax.js', TAX);
  repo
    .claude('charge tax by region')
    .subagent('Docs', (agent) => agent.tell('Writing the docs.').write('tax.md', 'Tax\n'))
    .subagent('Code', (agent) => agent.subagent('Module', inner, 'coder', 'Write taxOn'), 'lead', 'Build the feature');
  expect(said(repo)).toEqual([
    'prompt: charge tax by region',
    'task: Build the feature',
    'task: Write taxOn',
    'narration: Rates come from a map.',
  ]);
  expect(repo.text('why', 'tax.js:2')).toMatch(/^Subagent +coder \w+, started by lead \w+$/m);
});

test('a closing message is kept when a subagent edited, and not when it only looked', () => {
  const repo = shop();
  repo
    .claude('look around')
    .subagent('Look', (agent) => agent.read('cart.js'))
    .tell('Idle chatter.');
  repo
    .claude('charge tax by region')
    .subagent('Code', (agent) => agent.write('tax.js', TAX))
    .tell('Rates come from a map.');
  expect(said(repo).at(-1)).toBe('summary: Rates come from a map.');
  expect(bytesOnDisk(repo.world)).not.toContain('Idle chatter');
});

test('a closing message is bounded and redacted, and obeys keepReplies and forget', () => {
  const secret = '7c4e81d07b35a92f6e0d1487ca3b59f2';
  const close = (repo) =>
    repo
      .claude('add tax')
      .write('tax.js', TAX)
      .tell(`Globex gave OPENAI_KEY=${secret}. ${'More follows. '.repeat(900)}`);
  const [repo, silent] = [shop(), shop()];
  const session = close(repo);
  expect(why(repo).reasons.at(-1).text).toMatch(/^Globex gave OPENAI_KEY=\[redacted\].{1500,1980}$/s);
  repo.text('forget', '--session', session.id, '--yes');
  fs.copyFileSync(session.transcript, session.transcript.replace(/[^/]+$/, 'copy.jsonl'));
  silent.git('config', '--global', 'cc-blame.keepReplies', 'false');
  close(silent);
  for (const one of [repo, silent]) {
    one.text('archive');
    expect(bytesOnDisk(one.world)).not.toContain('Globex');
  }
});

test('of a squash, the item that fits the edit is its purpose', () => {
  const repo = shop();
  repo.claude('work through the backlog').write('tax.js', TAX);
  repo.commit(
    'Spring release of the shop (#12)\n\n* Speed up the images\n\n* Add taxOn for each region\n\nIt was missing.',
  );
  expect(why(repo).purpose).toBe('Add taxOn for each region');
});

test('the answer for one line fits 30 rows of 80 columns, and --full has more', () => {
  const repo = shop();
  const long = (start) => `${start}\n${'- One more item of this list, which goes on for a while.\n'.repeat(60)}`;
  const session = repo.claude(long('Look at taxOn.')).tell(long('taxOn is missing.')).prompt('yes').plan(long(PLAN));
  session
    .tell(long('Now taxOn.'))
    .write('tax.js', TAX + '// More\n'.repeat(30))
    .tell(long('Stripe wanted taxOn.'));
  repo.commit(`Add tax\n\n${long('The law demands it.')}`);
  const rowsOf = (...args) =>
    repo
      .askWith({ env: { COLUMNS: '80' } }, 'why', 'tax.js:2', ...args)
      .stdout.trimEnd()
      .split('\n');
  const rows = rowsOf();
  expect(rows.length).toBeLessThanOrEqual(30);
  expect(rows.filter((row) => row.length > 80)).toEqual([]);
  expect(rows.join('\n')).toMatch(/^For +Charge VAT.*Stripe.*^Plan .*^Summary .*The law demands it.*--full/ms);
  expect(rowsOf('--full').length).toBeGreaterThan(50);
});

test("the main agent's edit has none of the tasks that it gave out", () => {
  const repo = shop();
  const session = repo.claude('charge tax by region');
  session.result(session.call('Agent', { description: 'Look', prompt: 'Look at taxOn' }), 'Done.').write('tax.js', TAX);
  expect(said(repo)).toEqual(['prompt: charge tax by region']);
});

test('the prompt that raised the subject comes first, though a discussion followed', () => {
  const repo = shop();
  const session = repo.claude('please tidy the changelog entries for release');
  session.prompt('taxOn charges German customers the wrong rate').tell('There are two ways.');
  session.prompt('which approach would colleagues understand better?').tell('A table of rates for taxOn. Shall I?');
  session.prompt('yes').write('tax.js', TAX);
  expect(said(repo)).toEqual([
    'prompt: taxOn charges German customers the wrong rate',
    'prompt: which approach would colleagues understand better?',
    'proposal: A table of rates for taxOn. Shall I?',
    'prompt: yes',
  ]);
  expect(repo.text('--html', '-', 'tax.js')).toContain('taxOn charges German customers the wrong rate');
});

describe('a document that the prompt names', () => {
  const SPEC = `---\nowner: Ana\n---\n# Charge VAT\n<!-- template -->\nSo that EU totals match invoices, taxOn uses the region.\n${'More detail follows. '.repeat(100)}The very end.`;
  function withDocuments() {
    const repo = shop();
    repo.write('specs/2-7-vat.md', SPEC);
    repo.write('HOWTO.md', '# How we work\nTick each box when done.');
    repo.write('diary.md', '# Private thoughts on taxOn');
    return repo;
  }

  test('gives its opening as a reason, if it is about the edit', () => {
    const repo = withDocuments();
    const session = repo.claude('Follow HOWTO.md for specs/2-7-*.md');
    session.read('HOWTO.md').read('specs/2-7-vat.md').read('diary.md');
    session.edit('specs/2-7-vat.md', 'The very end.', 'Started.').write('tax.js', TAX);
    expect(said(repo)).toEqual([
      'prompt: Follow HOWTO.md for specs/2-7-*.md',
      expect.stringMatching(/^document: # 2-7-vat\.md\n# Charge VAT\n\nSo that EU totals.{700,900}…$/s),
    ]);
    expect(repo.text('why', 'tax.js:2')).toMatch(/^Document +2-7-vat\.md: Charge VAT: So that EU totals/m);
    expect(repo.text('why', 'tax.js:2', '--no-prompts')).not.toContain('EU totals');
    expect(bytesOnDisk(repo.world)).not.toContain('Private thoughts');
  });

  test('is not kept when no edit follows, or when replies are not kept', () => {
    const repo = withDocuments();
    const session = repo.claude('Sum up specs/2-7-vat.md').read('specs/2-7-vat.md').tell('It is about tax.');
    session.prompt('add a helper for regional rates').write('tax.js', TAX);
    repo.text('archive');
    repo.git('config', '--global', 'cc-blame.keepReplies', 'false');
    repo.claude('Do specs/2-7-vat.md').read('specs/2-7-vat.md').write('vat.js', TAX);
    repo.text('archive');
    expect(bytesOnDisk(repo.world)).not.toContain('EU totals');
  });
});

test.for([
  ['yes', /^please review/],
  ["let's try 2=", /^taxOn ignores the region/],
])('of a list, an item is the purpose only when the reply picks it: %s', ([reply, purpose]) => {
  const repo = shop();
  const items = ['rounds half cents', 'ignores the region', 'has no default rate', 'is called twice'];
  const findings = items.map(
    (fault, index) => `${index + 1}. taxOn ${fault}, which shows on the invoices of some of our customers.`,
  );
  const request = 'please review the handling of regional taxes';
  repo
    .claude(request)
    .tell(`${findings.join('\n')}\nShall I mend them?`)
    .prompt(reply)
    .write('tax.js', TAX);
  expect(why(repo).purpose).toMatch(purpose);
});

test('reasons are bounded and redacted, and thinking is never stored', () => {
  const repo = shop();
  const secret = '7c4e81d07b35a92f6e0d1487ca3b59f2';
  repo
    .claude('any ideas?')
    .tell(`Use OPENAI_KEY=${secret}. ${'Many more words follow. '.repeat(2000)}Shall I?`)
    .prompt('yes')
    .say('assistant', [
      { type: 'thinking', thinking: 'musing' },
      { type: 'text', text: '<thinking>musing</thinking>Here goes.' },
    ])
    .write('tax.js', TAX);
  const [, proposal, , narration] = why(repo).reasons;
  expect(proposal.text).toMatch(/^Use OPENAI_KEY=\[redacted\].{3000,3980}Shall I\?$/s);
  expect(narration.text).toBe('Here goes.');
  expect(bytesOnDisk(repo.world)).not.toMatch(new RegExp(`${secret}|musing`));
});

test("cc-blame.keepReplies=false keeps the user's words alone", () => {
  const { repo } = agreed();
  repo.git('config', '--global', 'cc-blame.keepReplies', 'false');
  expect(said(repo)).toEqual(['prompt: why are some totals too low?', 'prompt: yes']);
  expect(bytesOnDisk(repo.world)).not.toMatch(/omit VAT|Rates differ/);
});

test('forget removes them from the disk', () => {
  const { repo, session } = agreed();
  expect(why(repo).purpose).toBe(FINDING);
  repo.text('forget', '--session', session.id, '--yes');
  expect(bytesOnDisk(repo.world)).not.toMatch(/omit VAT|Rates differ/);
});

test('forget --before removes a reply that a later prompt accepted, for good', () => {
  const repo = shop();
  const session = repo.claude('why are some totals too low?').tell(`${FINDING} Shall I?`);
  const cut = new Date(repo.world.tick(HOUR)).toISOString();
  repo.world.tick(HOUR);
  session.prompt('yes').write('tax.js', TAX);
  repo.text('forget', '--before', cut, '--yes');
  expect(bytesOnDisk(repo.world)).not.toContain('omit VAT');
  fs.copyFileSync(session.transcript, session.transcript.replace(/[^/]+$/, 'copy.jsonl'));
  expect(said(repo)).toEqual(['prompt: yes']);
});

test('--no-prompts hides them', () => {
  const { repo, session } = agreed();
  session.title('Low totals');
  repo.git('add', '-A');
  const calls = [['why', 'tax.js:2'], ['why', '--json', 'tax.js:2'], ['tax.js'], ['report', '--format', 'markdown']];
  for (const args of calls) expect(repo.text(...args, '--no-prompts')).not.toMatch(/VAT|Rates differ|totals|\byes\b/);
});

test('push --with-prompts sends the prompt alone', () => {
  const { repo } = agreed(new Team().ana);
  repo.commit();
  repo.git('push', '-q');
  const sent = repo.text('push', '--dry-run', '--with-prompts');
  expect(sent).toContain('"prompt":"yes"');
  expect(sent).not.toMatch(/VAT|Rates differ|totals/);
});

describe('log', () => {
  const events = (repo, ...args) =>
    repo
      .text('log', '--json', ...args)
      .split('\n')
      .filter(Boolean)
      .map(JSON.parse);

  test('has no event for a reason', () => {
    expect(events(agreed().repo).map(({ kind }) => kind)).toEqual(['prompt', 'prompt', 'edit']);
  });

  test('--grep finds literal text in prompts, reasons and commands, whatever its case', () => {
    const { repo, session } = agreed();
    session.bash(`echo ${'x'.repeat(400)} '100% [Über]'`);
    const kinds = (text) => events(repo, '--grep', text).map(({ kind }) => kind);
    expect(['TOTALS', 'omit vat', 'by region', '0% [über', 'o.it', '_'].map(kinds)).toEqual([
      ['prompt'],
      ['prompt'],
      ['edit'],
      ['shell'],
      [],
      [],
    ]);
    expect(events(repo, '--grep', 'omit')).toMatchObject([{ text: 'yes', matches: [{ kind: 'proposal' }] }]);
    expect(repo.text('log', '--grep', 'omit')).toMatch(new RegExp(`${session.id.slice(0, 8)} .*EU orders omit VAT`));
    expect(repo.text('log', '--grep', 'über')).toContain('[Über]');
  });

  test('--grep looks in other repositories only with --all', () => {
    const { repo } = agreed();
    const other = repo.world.repository({ 'a.js': '' }, 'other');
    expect([events(other, '--grep', 'VAT').length, events(other, '--all', '--grep', 'VAT').length]).toEqual([0, 1]);
  });
});
