import { describe, expect, test } from 'vitest';
import { shop, TRANSCRIPTS } from '../support/cart.mjs';
import { lines } from '../support/world.mjs';

const GUARD = lines('  try {', '    await next();', '  } finally {', '  }');
const CHECK = lines('  if (!value) {', '    return null;', '  }');
const END = lines('  return value;', '}', '');
const head = (name) => lines(`function ${name}(value) {`);
const statement = (name) => lines(`  ${name}Amount = lookUp${name}(customerRegion);`);
const whole = (name, ...body) => head(name) + body.join('') + END;
const owning = (owner, text) => Array(text.split('\n').length - 1).fill(owner);

describe.each(TRANSCRIPTS)('%s', (_, options) => {
  test('boilerplate that the person moved to a function of their own does not continue the edit', () => {
    const repo = shop({ 'orders.js': whole('postage', statement('Parcel')) });
    repo.claude('guard it', options).edit('orders.js', '  return', `${statement('Rebate') + GUARD}  return`);
    repo.write('orders.js', whole('postage', statement('Parcel'), statement('Rebate')) + whole('refund', GUARD));
    repo.commit();
    const owners = repo.owners('orders.js');
    expect(owners[2]).toBe('claude');
    expect(owners.slice(7, 11)).toEqual(owning('Dev', GUARD));
  });

  test("boilerplate is still the edit's after lines that the person typed into the same block", () => {
    const repo = shop({ 'orders.js': whole('postage', statement('Parcel')) });
    repo.claude('guard it', options).edit('orders.js', '  return', `${statement('Rebate') + GUARD}  return`);
    const typed = lines('  if (isAbroad) {', '    warnOfCustoms();', '  }');
    repo.replace('orders.js', GUARD, typed + GUARD);
    repo.commit();
    expect(repo.owners('orders.js').slice(2, 10)).toEqual([
      'claude',
      ...owning('Dev', typed),
      ...owning('claude', GUARD),
    ]);
  });

  test("two edits that were thrown away do not vouch for each other in a person's function", () => {
    const start = whole('postage', statement('Parcel'));
    const repo = shop({ 'orders.js': start });
    repo
      .claude('add coupons', options)
      .edit('orders.js', head('postage'), whole('coupon', GUARD, statement('Coupon')) + head('postage'))
      .edit('orders.js', `  }\n${statement('Coupon')}  return`, '  }\n  return');
    const typed = whole('refund', statement('Refund'), GUARD);
    repo.write('orders.js', start + typed);
    repo.commit();
    expect(repo.owners('orders.js')).toEqual([...owning('Ana Ruiz', start), ...owning('Dev', typed)]);
  });

  test('an edit that was thrown away takes no boilerplate from an older one that was kept', () => {
    const repo = shop({ 'orders.js': whole('postage', statement('Parcel')) + whole('shippingDeadline') });
    const session = repo.claude('guard it', options);
    session.edit('orders.js', statement('Parcel'), statement('Parcel') + statement('Rebate') + GUARD);
    const kept = repo.read('orders.js');
    const next = head('shippingDeadline');
    session.edit('orders.js', next, whole('couponVoucher', GUARD, statement('Coupon')) + next);
    repo.write('orders.js', lines('// Prices are in cents.') + kept);
    repo.commit();
    expect(repo.owners('orders.js').slice(3, 8)).toEqual(owning('claude', statement('Rebate') + GUARD));
  });

  test("the end of a person's function is theirs when Claude adds one that ends alike", () => {
    const repo = shop({ 'orders.js': whole('postage', GUARD, statement('Parcel')) });
    const typed = whole('refund', statement('Refund'));
    repo.write('orders.js', whole('postage', GUARD, lines(''), statement('Rebate')) + typed);
    const added = whole('coupon', statement('Coupon'));
    repo.claude('add coupons', options).edit('orders.js', typed, typed + added);
    repo.commit();
    expect(repo.owners('orders.js').slice(10, 17)).toEqual([...owning('Dev', typed), 'claude', 'claude']);
  });

  test("a person's block keeps its end when git slides it across Claude's", () => {
    const repo = shop({ 'orders.js': whole('postage', GUARD, statement('Parcel')) });
    repo.claude('check it', options).edit('orders.js', GUARD, GUARD + CHECK);
    repo.replace('orders.js', CHECK, CHECK + GUARD);
    repo.commit();
    expect(repo.owners('orders.js').slice(1, 8)).toEqual([...owning('Dev', GUARD), ...owning('claude', CHECK)]);
  });

  test('Claude gets no more function ends than it wrote, when a person adds a function after its own', () => {
    const repo = shop({
      'orders.js': whole('postage', statement('Parcel')) + whole('shipping', '\n', statement('Vendor')),
    });
    const added = whole('coupon', GUARD, statement('Coupon'));
    repo
      .claude('add coupons', options)
      .edit('orders.js', statement('Vendor'), '')
      .edit('orders.js', `{\n\n${END}`, `{\n\n${END}${added}`);
    repo.append('orders.js', whole('refund', GUARD, statement('Refund')));
    repo.commit();
    expect(repo.owners('orders.js').filter((owner) => owner === 'claude')).toEqual(owning('claude', added));
  });

  test("a blank line that a person typed into Claude's function is theirs", () => {
    const repo = shop({
      'orders.js': whole('postage', statement('Parcel')) + whole('shipping', CHECK, statement('Vendor')),
    });
    repo.replace('orders.js', statement('Vendor'), '');
    const added = whole('couponVoucherCode', '\n', statement('Coupon'));
    repo.claude('add coupons', options).edit('orders.js', CHECK + END, CHECK + END + added);
    repo.replace('orders.js', statement('Coupon'), lines('  total = fetchFromLedger(account);', ''));
    repo.commit();
    expect(repo.owners('orders.js').slice(12, 16)).toEqual(['claude', 'claude', 'Dev', 'Dev']);
  });

  test('an edit keeps its boilerplate when a later one replaced its statement, and a person replaced that', () => {
    const repo = shop({ 'orders.js': whole('postage', statement('Parcel')) });
    repo
      .claude('check it', options)
      .edit('orders.js', statement('Parcel'), statement('Parcel') + statement('Rebate') + CHECK)
      .edit('orders.js', statement('Rebate'), statement('Coupon') + GUARD);
    repo.replace('orders.js', statement('Coupon'), lines('  mine = byHand();'));
    repo.commit();
    expect(repo.owners('orders.js').slice(2, 10)).toEqual([
      'Dev',
      ...owning('claude?', GUARD),
      ...owning('claude', CHECK),
    ]);
  });

  test.for([
    ['a directive', lines('#ifdef DEBUG', '  dump();', '#endif')],
    ['a print', lines('console.log(region);')],
    ['a comment', lines('// region = null;')],
  ])('%s at the left margin does not end the block', ([, typed]) => {
    const repo = shop({ 'orders.js': whole('postage', statement('Parcel')) });
    repo.claude('guard it', options).edit('orders.js', '  return', `${statement('Rebate') + GUARD}  return`);
    repo.replace('orders.js', GUARD, typed + GUARD);
    repo.commit();
    const expected = ['claude', ...owning('Dev', typed), ...owning('claude', GUARD)];
    expect(repo.owners('orders.js').slice(2, 2 + expected.length)).toEqual(expected);
  });
});

test('a line typed beside thousands of blank ones is told from them', () => {
  const repo = shop({ 'orders.js': whole('postage') });
  const blanks = '\n'.repeat(15_000);
  repo.claude().edit('orders.js', '  return', `${statement('Rebate') + blanks + statement('Coupon')}  return`);
  repo.replace('orders.js', statement('Rebate'), statement('Rebate') + lines('  mine();'));
  repo.commit();
  expect(repo.owners('orders.js').slice(1, 4)).toEqual(['claude', 'Dev', 'claude']);
});
