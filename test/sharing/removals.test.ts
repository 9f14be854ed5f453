import { describe, expect, test } from 'vitest';
import { lastTouched, reportRows } from '../support/pictures.mjs';
import { CART, helper, ship, Team } from '../support/team.mjs';
import { ANA, lines } from '../support/world.mjs';

const AUDIT = '  auditTrail.record(order);\n';
const RETRY = '  retryQueue.flush();\n';
const ORDERS = `export function place(order) {\n${AUDIT}  validate(order);\n  charge(order);\n  notify(order);\n${RETRY}}\n`;
const FILES = {
  'cart.js': CART,
  'orders.js': ORDERS,
  'legacy.js': helper('legacy'),
  'old/rates.js': helper('rates'),
  'unused.js': helper('unused'),
  'logo.png': '\0PNG',
};

function onBranch(files = FILES) {
  const team = new Team(files);
  team.ana.git('switch', '-q', '-c', 'topic');
  return team;
}

/** The verdict on each removed line of a file's history that holds the text. */
function removers(clone, file, text) {
  const { entries } = clone.json('history', file, '--grep', text);
  const matches = entries.filter(({ type }) => type === 'change').flatMap(({ matches }) => matches);
  return matches.filter(({ change }) => change === 'removed');
}

describe.each(['merge', 'squash', 'rebase'])('after a %s', (how) => {
  const land = (team) => {
    if (how === 'merge') return team.ana.git('push', '-q', 'origin', 'HEAD:main');
    team.moveMain((desk) => desk.write('README', 'Shop\n'));
    return team[how]('topic');
  };

  test('every machine says who removed each line and each file', () => {
    const team = onBranch();
    const { ana } = team;
    const start = ana.git('rev-parse', 'HEAD');
    const session = ana.claude('drop the audit').edit('orders.js', AUDIT, '');
    session.bash('rm legacy.js && rm -r old && git rm -q logo.png');
    ana.commit();
    ana.replace('orders.js', RETRY, '');
    ana.git('rm', '-q', 'unused.js');
    ship(ana);
    const own = reportRows(ana, `${start}..HEAD`);
    expect(own).toEqual([
      'deleted legacy.js: claude -7',
      'deleted logo.png:',
      'deleted old/rates.js: claude -7',
      'modified orders.js: claude -1, human -1',
      'deleted unused.js: human -7',
    ]);
    land(team);

    const [dev, laptop] = [team.reader(), team.reader(ANA)];
    for (const clone of [dev, laptop]) {
      expect(reportRows(clone, `${start}..HEAD`).filter((row) => !row.includes('README'))).toEqual(own);
      expect(clone.text('history', 'orders.js', '--grep', 'auditTrail')).toContain(
        `removed by Ana's Claude ${session.id.slice(0, 8)}`,
      );
      expect(lastTouched(clone, 'legacy.js')).toMatchObject({ actor: 'claude', session: session.id });
    }
    expect(removers(dev, 'orders.js', 'auditTrail')).toMatchObject([{ confidence: 'certain', source: 'shared' }]);
    expect(removers(dev, 'orders.js', 'retryQueue')).toMatchObject([{ actor: 'human', author: ANA }]);
    expect(lastTouched(dev, 'unused.js').actor).toBe('human');
    expect(lastTouched(dev, 'logo.png').actor).toBe('claude');
    expect(lastTouched(dev, 'orders.js').actor).toBe('human');
  });

  test('a line that Claude replaced, in a file that it renamed, was removed by Claude', () => {
    const team = onBranch();
    const start = team.ana.git('rev-parse', 'HEAD');
    const session = team.ana.claude().edit('orders.js', 'charge(order)', 'chargeWithRetries(order, 3)');
    team.ana.commit();
    session.bash('git mv orders.js checkout.js');
    ship(team.ana);
    land(team);
    const dev = team.reader();
    expect(reportRows(dev, `${start}..HEAD`)).toContain('renamed checkout.js: claude +1 -1');
    expect(lastTouched(dev, 'checkout.js').actor).toBe('claude');
  });

  test('a line that came back and was then removed by hand, with nothing published, is not Claude’s again', () => {
    const team = onBranch();
    const { ana } = team;
    ana.claude().edit('orders.js', AUDIT, '');
    ship(ana);
    land(team);
    ana.git('switch', '-q', 'main');
    ana.git('pull', '-q');
    for (const text of [ORDERS, ORDERS.replace(AUDIT, '')]) {
      ana.write('orders.js', text);
      ana.commit();
    }
    ana.git('push', '-q');
    expect(removers(team.reader(), 'orders.js', 'auditTrail').map(({ actor }) => actor)).toEqual(['claude', 'human']);
  });
});

test('in a squash, a file that Claude trimmed and a person then deleted was deleted by the person', () => {
  const team = onBranch();
  team.ana.claude().edit('orders.js', AUDIT, '');
  team.ana.commit();
  team.ana.git('rm', '-q', 'orders.js');
  ship(team.ana);
  team.squash('topic');
  const dev = team.reader();
  expect(reportRows(dev, 'HEAD')).toEqual(['deleted orders.js: claude -1, human -6']);
  expect(lastTouched(dev, 'orders.js').actor).toBe('human');
});

test('the same line removed elsewhere in the file is not claimed by an abandoned branch', () => {
  const twice = ORDERS + lines('', 'export function cancel(order) {', AUDIT.trimEnd(), '  refund(order);', '}');
  const team = onBranch({ 'orders.js': twice });
  const { ana } = team;
  ana.claude().edit('orders.js', `${AUDIT}  validate`, '  validate');
  ship(ana);
  ana.git('switch', '-q', 'main');
  ana.replace('orders.js', `${AUDIT}  refund`, '  refund');
  ana.commit();
  ana.git('push', '-q');
  expect(reportRows(team.reader(), 'HEAD')).toEqual(['modified orders.js: human -1']);
});

test('a removed secret gets no fingerprint, and its remover is known all the same', () => {
  const secret = "  password: 'hunter2',\n";
  const team = onBranch({ 'db.js': `connectToDatabase({\n${secret}  retriesBeforeFailing: 3 });\n` });
  team.ana.claude().edit('db.js', secret, '');
  ship(team.ana);
  expect(team.published()).toContain('"removed":"?"');
  team.squash('topic');
  expect(reportRows(team.reader(), 'HEAD')).toEqual(['modified db.js: claude -1']);
});

test('a removal is counted, carries its prompt if asked, and goes with `forget`', () => {
  const team = new Team(FILES);
  const session = team.ana.claude('drop the audit').edit('orders.js', AUDIT, '');
  ship(team.ana, '--with-prompts');
  const dev = team.reader();
  expect(dev.json('pull').refs[0].holds).toMatchObject({ lines: 0, removed: 1, sessions: 1, prompts: 1 });
  expect(dev.text('report', '-p', 'HEAD')).toContain('drop the audit');
  team.ana.text('forget', '--session', session.id, '--yes');
  team.ana.text('push');
  expect(team.published()).not.toContain(session.id);
});

test('a deleted file is all its remover’s, though an earlier squash dropped one of the lines first written in it', () => {
  const team = onBranch();
  const { ana } = team;
  ana.claude().write('gifts.js', helper('giftWrap'));
  ana.commit();
  ana.claude().edit('gifts.js', 'return null', 'return undefined');
  ship(ana);
  team.squash('topic');
  ana.git('fetch', '-q');
  ana.git('switch', '-q', '-c', 'cleanup', 'origin/main');
  ana.claude().bash('rm gifts.js');
  ana.commit();
  ana.git('push', '-q', '-u', 'origin', 'HEAD');
  ana.text('push');
  team.squash('cleanup');
  expect(reportRows(team.reader(), 'HEAD')).toEqual(['deleted gifts.js: claude -7']);
});

test('a line that came and went within a squash claims no later removal of its like', () => {
  const team = onBranch();
  const { ana } = team;
  ana.claude().edit('orders.js', '  notify(order);\n', `  notify(order);\n  holdForReview(order);\n${AUDIT}`);
  ana.commit();
  ana.claude().edit('orders.js', `holdForReview(order);\n${AUDIT}`, 'holdForReview(order);\n');
  ship(ana);
  team.squash('topic');
  ana.git('switch', '-q', 'main');
  ana.git('pull', '-q');
  ana.replace('orders.js', AUDIT, '');
  ana.commit();
  ana.git('push', '-q');
  expect(reportRows(team.reader(), 'HEAD')).toEqual(['modified orders.js: human -1']);
});
