import { describe, expect, test } from 'vitest';
import { CART, helper, MAINTAINER, ship, Team } from '../support/team.mjs';
import { DAY, DEV, lines } from '../support/world.mjs';

const times = (amount, owner) => Array(amount).fill(owner);
const MO = times(5, 'Mo Tan');
const CLAUDE = times(7, 'claude');
const ANAS = times(7, 'Ana Ruiz');

function onBranch(files) {
  const team = new Team(files);
  team.ana.git('switch', '-q', '-c', 'topic');
  return team;
}

function claudeAppends(clone, text, file = 'cart.js') {
  return clone.claude().write(file, clone.read(file) + text);
}

describe.each(['squash', 'rebase'])('after a %s on the server, with the branch deleted', (merge) => {
  test("a fresh clone gives Claude its lines, braces and blanks too, and not a person's boilerplate beside them", () => {
    const team = onBranch();
    const { ana } = team;
    const session = claudeAppends(ana, helper('discount'));
    ana.append('cart.js', helper('shipping'));
    ana.commit('Discounts');
    claudeAppends(ana, helper('giftWrap'));
    ana.commit('Gifts');
    ana.replace('cart.js', '  return order.discountAmount;', '  if (!order) {\n    return null;\n  }\n  return 0;');
    ship(ana);
    const expected = ana.owners('cart.js');
    team.moveMain((desk) => desk.write('cart.js', `// Prices are in cents.\n${CART}`));
    team[merge]('topic');

    const reader = team.reader();
    expect(expected.filter((owner) => owner === 'claude')).toHaveLength(13);
    expect(reader.owners('cart.js')).toEqual(['Mo Tan', ...expected]);
    expect(reader.verdicts('cart.js')[7]).toMatchObject({ source: 'shared', session: session.id });
  });

  test('a file that was renamed on the branch keeps its owners', () => {
    const team = onBranch();
    const { ana } = team;
    ana.claude().write('draft.js', helper('discount'));
    ana.commit();
    ana.git('mv', 'draft.js', 'discount.js');
    ana.commit();
    ana.append('discount.js', helper('shipping'));
    ship(ana);
    team.moveMain((desk) => desk.write('README', 'Shop\n'));
    team[merge]('topic');
    expect(team.reader().owners('discount.js')).toEqual([...CLAUDE, ...ANAS]);
  });

  test('a look-alike typed later is not claimed, beside the original or after its removal', () => {
    const team = onBranch();
    const { ana } = team;
    claudeAppends(ana, helper('discount'));
    ship(ana);
    team[merge]('topic');
    ana.git('switch', '-q', 'main');
    ana.git('pull', '-q');
    const pushByHand = (text) => {
      ana.write('cart.js', text);
      ana.commit();
      ana.git('push', '-q');
    };
    pushByHand(CART + helper('discount') + helper('discount'));
    expect(team.reader().owners('cart.js')).toEqual([...MO, ...CLAUDE, ...ANAS]);
    pushByHand(CART);
    pushByHand(CART + helper('discount'));
    expect(team.reader().owners('cart.js')).toEqual([...MO, ...ANAS]);
  });
});

test('only the squash commit gains attribution, not the commits that it was put on top of', () => {
  const team = onBranch();
  const { ana } = team;
  claudeAppends(ana, helper('discount'));
  ana.commit();
  claudeAppends(ana, helper('giftWrap'));
  ship(ana);
  team.moveMain((desk) => desk.write('other.js', helper('discount')));
  ana.git('switch', '-q', 'main');
  ana.git('pull', '-q');
  ana.write('cart.js', `${helper('shipping')}\n${CART}`);
  ana.commit();
  ana.git('push', '-q');
  const squash = team.squash('topic');

  const reader = team.reader();
  const { files } = reader.json('report', 'HEAD~3..HEAD');
  const claimed = files.flatMap((file) => file.ranges).filter(({ actor }) => actor === 'claude');
  expect(new Set(claimed.map(({ commit }) => commit))).toEqual(new Set([squash]));
  expect(files.map(({ added }) => [added.claude, added.human])).toEqual([
    [14, 8],
    [0, 7],
  ]);
});

test('lines that a person put among Claude’s after the last push stay the person’s', () => {
  const team = onBranch();
  const { ana } = team;
  claudeAppends(ana, helper('discount'));
  ship(ana);
  ana.replace('cart.js', '  return order.discountAmount;', '  audit(order);\n  return order.discountAmount;');
  ana.append('cart.js', helper('shipping'));
  ana.commit();
  ana.git('push', '-q');
  team.squash('topic');
  expect(team.reader().owners('cart.js')).toEqual([
    ...MO,
    ...times(5, 'claude'),
    'Ana Ruiz',
    'claude',
    'claude',
    ...ANAS,
  ]);
});

test('a line that Claude wrote, a person deleted and then typed again is the person’s in the squash', () => {
  const team = onBranch();
  const { ana } = team;
  claudeAppends(ana, helper('discount'));
  ana.commit();
  ana.replace('cart.js', '  return order.discountAmount;\n', '');
  ana.commit();
  ana.write('cart.js', CART + helper('discount'));
  ship(ana);
  team.squash('topic');
  expect(team.reader().owners('cart.js')).toEqual([...MO, ...times(5, 'claude'), 'Ana Ruiz', 'claude']);
});

test("a colleague's lines that Claude only indented on the branch are not Claude's in the squash", () => {
  const team = onBranch();
  const { ana } = team;
  ana.write('rates.js', lines('applyRegionalRates();', 'applySeasonalRates();'));
  ana.commit('Rates', DEV);
  const indented = ['  applyRegionalRates();', '  applySeasonalRates();'];
  ana.claude().write('rates.js', lines('if (ratesAreSwitchedOnInSettings) {', ...indented, '}'));
  ship(ana);
  team.squash('topic');
  expect(team.reader().owners('rates.js')).toEqual(['claude', 'Ana Ruiz', 'Ana Ruiz', 'claude']);
});

test('a line of an abandoned branch does not claim the same line in other work', () => {
  const team = onBranch();
  const { ana } = team;
  claudeAppends(ana, helper('discount'));
  ship(ana);
  ana.git('push', '-q', 'origin', ':topic');
  ana.git('switch', '-q', 'main');
  ana.world.tick(DAY);
  ana.replace('cart.js', '  let sum', '  return order.discountAmount;\n  let sum');
  ana.commit();
  ana.git('push', '-q');
  expect(team.reader().owners('cart.js')).not.toContain('claude');
});

test("a maintainer's squash carries Ana's evidence only if it names her as a co-author", () => {
  const ownersAfter = (message) => {
    const team = onBranch();
    claudeAppends(team.ana, helper('discount'));
    ship(team.ana);
    team.squash('topic', { author: MAINTAINER, message });
    return team.reader().owners('cart.js');
  };
  expect(ownersAfter('Discounts\n\nCo-authored-by: Ana Ruiz <ana@example.com>')).toEqual([...MO, ...CLAUDE]);
  expect(ownersAfter('Discounts')).toEqual(times(12, 'Mo Tan'));
});

test("Claude's trailer on a squash does not claim a file that Ana typed", () => {
  const team = onBranch();
  claudeAppends(team.ana, helper('discount'));
  team.ana.write('notes.txt', lines('Ask about rounding'));
  ship(team.ana);
  team.squash('topic', { message: 'Discounts\n\nCo-Authored-By: Claude <noreply@anthropic.com>' });
  expect(team.join().owners('notes.txt')).toEqual(['claude?']);
  expect(team.reader().owners('notes.txt')).toEqual(['Ana Ruiz']);
});

test('evidence on a branch that is gone survives later pushes, also from another clone on the machine', () => {
  const team = onBranch();
  claudeAppends(team.ana, helper('discount'));
  const commit = ship(team.ana);
  team.squash('topic');
  const second = team.ana.world.clone(team.remote, 'second');
  second.claude().write('gifts.js', helper('giftWrap'));
  ship(second);
  expect(team.refs()).toHaveLength(1);
  expect(team.remote.git('grep', '-c', commit, team.refs()[0])).toContain('files/');
  const reader = team.reader();
  expect([reader.owners('cart.js'), reader.owners('gifts.js')]).toEqual([[...MO, ...CLAUDE], CLAUDE]);
});

test('a branch that was squashed before the first push is published from the squash', () => {
  const team = onBranch();
  claudeAppends(team.ana, helper('discount'));
  team.ana.commit();
  team.ana.git('push', '-q', 'origin', 'topic');
  team.squash('topic');
  team.ana.text('push');
  expect(team.reader().owners('cart.js')).toEqual([...MO, ...CLAUDE]);
});
