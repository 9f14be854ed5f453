// A record of a file's answer is used again or extended only while the answer would be the same without it.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ALL_MOVES, FILE, RandomHistory } from '../attribution/random-history.mjs';
import { logCall } from '../support/audit-log.mjs';
import { TRAILER } from '../support/cart.mjs';
import { onWindows } from '../support/platform.mjs';
import { Session } from '../support/session.mjs';
import { watchedGit } from '../support/slow-git.mjs';
import { bytesOnDisk, cachedResults, storeOf } from '../support/store.mjs';
import { Team } from '../support/team.mjs';
import { ANA, DAY, lines, World } from '../support/world.mjs';

const TOTAL = 'export const total = (items) => items.reduce(addPrice, 0);';
const REFUND = 'export const refund = (order) => ledger.credit(order.amount);';
const COUPON = 'export const discountFor = (coupon) => coupon.share * coupon.limit;';
const SEEDS = Array.from({ length: Number(process.env.RECORD_SEEDS ?? 3) }, (_, index) => index + 1);

function withoutCache(repo, ask) {
  const file = `${repo.world.storeFolder}/cache.db`;
  fs.renameSync(file, `${file}.aside`);
  try {
    return ask();
  } finally {
    fs.renameSync(`${file}.aside`, file);
  }
}

function expectAsWithoutCache(repo, args, story) {
  const ask = () => repo.json(...args);
  expect(ask(), story).toEqual(withoutCache(repo, ask));
}

/** Besides edits and commits, all that can make a record stale. */
class UnsettledHistory extends RandomHistory {
  static MOVES = [
    ...ALL_MOVES,
    ...'commit commit trailer otherFile pause merge merge sideBranch switchAway late late forget logged'.split(' '),
    ...'mailmap ignoreRevision attributes worktree note skipAgent'.split(' '),
  ];

  /** The model of the lines does not follow merges, so they change only the header and other files. */
  merge() {
    this.commit();
    const { repo } = this;
    const line = this.makeUnique('colleague', 'const ');
    repo.git('checkout', '-q', 'main');
    repo.write(FILE, lines(line.text) + repo.read(FILE));
    repo.commit('Add a constant', ANA);
    this.header.unshift(line);
    const [into, from] = this.pick([
      ['topic', 'main'],
      ['main', 'topic'],
    ]);
    repo.git('checkout', '-q', into);
    repo.git('merge', '-q', '--no-ff', '--no-edit', from);
    this.startBranch();
  }

  trailer() {
    this.user();
    this.repo.commit(`Change ${++this.count}\n\n${TRAILER}`);
    this.remember();
  }

  otherFile() {
    this.pick(this.sessions).write('notes.js', lines(this.makeUnique('', '').text));
    this.repo.git('add', 'notes.js');
    this.repo.git('commit', '-q', '-m', 'Add a note', 'notes.js');
  }

  pause() {
    this.repo.world.tick(this.pick([1, 8]) * DAY);
  }

  sideBranch() {
    this.commit();
    this.repo.git('checkout', '-q', '-b', `side${++this.count}`);
    this.pick(this.sessions).bash(`sed -i 's/value/input/' ${FILE}`);
    this.repo.commit('Try another name');
    this.repo.git('checkout', '-q', 'topic');
  }

  switchAway() {
    this.commit();
    this.repo.git('checkout', '-q', 'main');
    this.check();
    this.repo.git('checkout', '-q', 'topic');
  }

  /** A session's transcript turns up only after its work was committed and asked about. */
  late() {
    const { sessions } = this;
    this.sessions = [this.repo.claude('Late')];
    const [{ transcript }] = this.sessions;
    this.claude();
    fs.renameSync(transcript, `${transcript}.away`);
    this.commit();
    this.check();
    fs.renameSync(`${transcript}.away`, transcript);
    this.sessions = sessions;
  }

  forget() {
    this.repo.text('forget', '--session', this.sessions.shift().id, '--yes');
    this.sessions.push(this.repo.claude('Next'));
  }

  /** An edit that only an audit log tells of. */
  logged() {
    logCall(this.repo.world, 'Edit', { file_path: this.repo.path(FILE) });
    this.unrecorded();
  }

  mailmap() {
    const file = `${this.repo.world.home}/mailmap`;
    fs.writeFileSync(file, lines(this.pick([`Dev <dev@example.com> <${ANA.email}>`, `Ana R. <${ANA.email}>`, ''])));
    this.repo.git('config', 'mailmap.file', file);
  }

  ignoreRevision() {
    const file = `${this.repo.world.home}/ignored`;
    fs.writeFileSync(file, lines(this.pick([this.repo.git('rev-parse', 'HEAD'), ''])));
    this.repo.git('config', 'blame.ignoreRevsFile', file);
  }

  attributes() {
    this.repo.write('.git/info/attributes', lines(`*.js ${this.pick(['linguist-generated', '-diff', 'text'])}`));
  }

  worktree() {
    this.repo.git('worktree', 'add', '-q', '--detach', `../tree${++this.count}`);
  }

  note() {
    const about = { schema_version: 'authorship/3.0.0', prompts: { abcd1234: { agent_id: { tool: 'cursor' } } } };
    const note = `${FILE}\n  abcd1234 1-200\n---\n${JSON.stringify(about)}`;
    this.repo.git('notes', '--ref=ai', 'add', '-f', '-m', note, 'HEAD');
  }

  skipAgent() {
    this.repo.git('config', 'cc-blame.skipAgent', this.pick(['claude-code', 'codex', 'codex']));
  }

  check() {
    // The lines come after the whole file, so that its record can answer them.
    const line = 1 + (this.steps.length % (this.repo.read(FILE).split('\n').length - 1));
    for (const args of [[FILE], ['-L', `${line},${line}`, FILE], ['report', '--by', 'session']])
      expectAsWithoutCache(this.repo, args, this.steps.join(' '));
  }
}

test.for(SEEDS)('random history %i has the same answer with and without the cache, after each step', (seed) => {
  const history = new UnsettledHistory(seed);
  // Pauses must not lead past the present.
  const pause = history.pause.bind(history);
  history.pause = () => history.repo.world.time < Date.now() - 9 * DAY && pause();
  for (let step = 0; step < 24; step++) history.play(1, UnsettledHistory.MOVES).check();
  expect(history.repo.text(FILE)).toBe(withoutCache(history.repo, () => history.repo.text(FILE)));
});

function askedBefore() {
  const repo = new World().repository({ 'cart.js': lines('export const items = [];') });
  const session = repo.claude('add a total').write('cart.js', repo.read('cart.js') + lines(TOTAL));
  repo.commit('Add a total');
  expect(repo.owners('cart.js')).toEqual(['Dev', 'claude']);
  return { repo, session };
}

test('a line that is asked about alone has the verdict that the whole file gives it, also after a rename', () => {
  const start = lines('export const items = [];', COUPON);
  const repo = new World().repository({ 'cart.js': start });
  repo.claude('add a total').edit('cart.js', COUPON, `${COUPON}\n${TOTAL}`);
  // The rename is committed first, and the edit that was made under the old name after it.
  repo.git('mv', 'cart.js', 'basket.js');
  repo.git('commit', '-qm', 'Rename the cart');
  repo.commit('Add a total');
  const actorOf = (...args) => repo.json(...args, 'basket.js').files[0].ranges.at(-1).actor;
  const alone = [actorOf('-L', '3,3'), actorOf('-L', '/const total/'), actorOf('--rev', 'HEAD', '-L', '3,3')];
  expect([actorOf(), ...alone]).toEqual(Array(4).fill('claude'));
  expect(repo.text('why', 'basket.js:3')).toContain('Claude wrote this line');
});

test('a line that is asked about alone keeps its writer when the file was renamed before its first commit', () => {
  const repo = new World().repository({ 'README.md': lines('# Shop') });
  repo.claude('add a cart').write('cart.js', lines(COUPON, REFUND)).edit('cart.js', REFUND, `${REFUND}\n${TOTAL}`);
  fs.rmSync(repo.path('cart.js'));
  for (const text of [lines(COUPON, REFUND), lines(COUPON, REFUND, TOTAL)]) {
    repo.write('basket.js', text);
    repo.commit();
  }
  expect([repo.owners('basket.js', '-L', '3,3'), repo.owners('basket.js')]).toEqual([
    ['claude'],
    Array(3).fill('claude'),
  ]);
});

describe.skipIf(onWindows)('the git processes of a blame', () => {
  function callsOf(repo, ...args) {
    const [git, env] = [watchedGit(repo.world), repo.world.env];
    repo.world.env = { ...env, ...git.env };
    repo.text(...args);
    repo.world.env = env;
    return git.calls();
  }
  const commandsOf = (...args) =>
    callsOf(...args)
      .map((call) => call.split(' ')[0])
      .sort();

  test('are two when it is repeated, for a clean file, a modified one or an old version', () => {
    const { repo, session } = askedBefore();
    expect(commandsOf(repo, 'cart.js')).toEqual(['config', 'rev-parse']);
    session.write('cart.js', repo.read('cart.js') + lines(REFUND));
    repo.text('cart.js');
    expect(commandsOf(repo, 'cart.js')).toEqual(['config', 'rev-parse']);
    repo.text('--rev', 'HEAD', 'cart.js');
    expect(commandsOf(repo, '--rev', 'HEAD', 'cart.js')).not.toContain('blame');
  });

  test('include no blame for some lines of a file that was blamed whole', () => {
    const { repo } = askedBefore();
    expect(commandsOf(repo, '-L', '2,2', 'cart.js')).toEqual(['config', 'rev-parse']);
    expect(repo.json('-L', '2,2', 'cart.js').files[0].ranges).toMatchObject([{ start: 2, end: 2, actor: 'claude' }]);
    expect(commandsOf(repo, 'why', 'cart.js:1')).not.toContain('blame');
    // Git knows what these mean.
    for (const range of ['/total/', '2,1', '1,9']) expectAsWithoutCache(repo, ['-L', range, 'cart.js']);
    expect(repo.run('-L', '3,3', 'cart.js').status).toBe(2);
  });

  test('are two after preparing, and one more for a folder', () => {
    const { repo, session } = askedBefore();
    session.write('tax.js', lines(REFUND));
    repo.commit('Add tax');
    repo.text('archive', '--prepare');
    expect(commandsOf(repo, 'tax.js')).toEqual(['config', 'rev-parse']);
    repo.text('.');
    expect(commandsOf(repo, '.')).toEqual(['config', 'ls-files', 'rev-parse']);
  });

  test('include no blame for a prepared file that is modified, where revisions are ignored', () => {
    const { repo, session } = askedBefore();
    repo.write('.git-blame-ignore-revs', lines(repo.git('rev-parse', 'HEAD^')));
    repo.text('archive', '--prepare');
    session.write('cart.js', repo.read('cart.js') + lines(REFUND));
    repo.text('archive', '--prepare');
    expect(commandsOf(repo, 'cart.js')).not.toContain('blame');
    expectAsWithoutCache(repo, ['cart.js']);
  });

  test('include no blame after other files were committed, amended or edited', () => {
    const { repo, session } = askedBefore();
    session.write('tax.js', lines(REFUND));
    repo.commit('Add tax');
    expect(commandsOf(repo, 'cart.js')).toEqual(['cat-file', 'config', 'log', 'rev-parse']);
    repo.git('commit', '-q', '--amend', '-m', 'Add the tax');
    expect(commandsOf(repo, 'cart.js')).not.toContain('blame');
  });

  test('stop at the recorded commit after a commit and one more edit, again and again', () => {
    const { repo, session } = askedBefore();
    for (const name of ['parcels', 'vendors', 'invoices']) {
      session.write('cart.js', repo.read('cart.js') + lines(`export const ${name} = loadAll('${name}.json');`));
      repo.commit(`Add ${name}`);
      repo.append('cart.js', lines(`// Check the ${name} by hand.`));
      const blames = callsOf(repo, 'cart.js').filter((call) => call.startsWith('blame'));
      expect(blames).toEqual([expect.stringContaining(' ^')]);
      expectAsWithoutCache(repo, ['cart.js']);
    }
  });
});

test('a record follows the right one of two equal lines, when the other is deleted and then comes back', () => {
  const repo = new World().repository({ 'cart.js': lines('// Cart', 'recalculateTotals(basket);') });
  repo.claude().edit('cart.js', '(basket);', '(basket);\nrecalculateTotals(basket);');
  repo.commit();
  repo.replace('cart.js', 'recalculateTotals(basket);\n', '');
  expectAsWithoutCache(repo, ['cart.js']);
  repo.git('checkout', '-q', 'cart.js');
  repo.append('cart.js', lines('// The end'));
  repo.commit();
  expectAsWithoutCache(repo, ['cart.js']);
});

describe('a record is not used', () => {
  test('once the call behind its lines turns out to have been denied', () => {
    const { repo, session } = askedBefore();
    const id = session.call('Write', { file_path: repo.path('refund.js'), content: lines(REFUND) });
    repo.write('refund.js', lines(REFUND));
    repo.commit('Add refunds');
    expect(repo.owners('refund.js')[0]).toMatch(/^claude/);
    session.failure(id, "The user doesn't want to proceed with this tool use. The tool use was rejected.");
    expect(repo.owners('refund.js')).toEqual(['Dev']);
  });

  test('once moved text is back in the file that it came from', () => {
    const { repo, session } = askedBefore();
    session.write('cart.js', repo.read('cart.js') + lines(REFUND, COUPON));
    repo.git('checkout', 'cart.js');
    repo.write('more.js', lines(REFUND, COUPON));
    repo.commit('Move them out');
    const moved = repo.json('more.js');
    expect(moved.files[0].ranges[0].actor).toBe('claude');
    expect(repo.json('why', 'more.js:1')).toEqual(repo.json('why', 'more.js:1'));
    repo.append('cart.js', lines(REFUND, COUPON));
    expect(repo.owners('more.js')).toEqual(['Dev', 'Dev']);
  });

  test('once git converts the line endings in another way', () => {
    const { repo } = askedBefore();
    repo.write('.gitattributes', lines('*.js text'));
    repo.write('cart.js', repo.read('cart.js').replaceAll('\n', '\r\n'));
    expect([repo.text('cart.js'), repo.text('cart.js')]).toEqual(Array(2).fill(repo.text('cart.js')));
    repo.write('.gitattributes', lines('*.js -text'));
    expect(repo.verdicts('cart.js').map(({ commit }) => commit)).toEqual([null, null]);
  });

  test('once a teammate’s evidence arrives, and their prompt is not cached', () => {
    const team = new Team();
    team.ana.claude('add the refunds of march').write('refund.js', lines(REFUND));
    team.ana.commit('Add refunds');
    team.ana.git('push', '-q');
    const repo = team.join();
    expect(repo.owners('refund.js')).toEqual([ANA.name]);
    team.ana.text('push', '--with-prompts');
    repo.text('pull');
    expect(repo.text('refund.js')).toContain('refunds of march');
    expect(bytesOnDisk(repo.world)).not.toContain('refunds of march');
  });
});

test('a record holds no words and no text of the file', () => {
  const { repo } = askedBefore();
  const [{ value }] = cachedResults(repo.world, 'file');
  expect(value).not.toMatch(/add a total|addPrice|items/);
});

describe('a purpose that was remembered', () => {
  const stored = (repo) => storeOf(repo.world).column('SELECT text FROM purposes');

  test('gives way to a new title', () => {
    const repo = new World().repository({ 'cart.js': lines('export const items = [];') });
    const session = new Session(repo).write('cart.js', repo.read('cart.js') + lines(TOTAL));
    session.title('Sum up the basket');
    expect(repo.text('cart.js')).toContain('Sum up the basket');
    expect(stored(repo)).toEqual(['Sum up the basket']);
    session.title('Total the prices');
    expect(repo.text('cart.js')).toContain('Total the prices');
  });

  test('is not shown with --no-prompts, and goes with its session', () => {
    const { repo, session } = askedBefore();
    session.prompt('let customers ask for refunds').write('refund.js', lines(REFUND));
    expect(repo.text('refund.js')).toContain('customers ask');
    expect(repo.text('refund.js', '--no-prompts')).not.toContain('customers ask');
    repo.text('forget', '--session', session.id, '--yes');
    expect(bytesOnDisk(repo.world)).not.toContain('customers ask');
  });
});
