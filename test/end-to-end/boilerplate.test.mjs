import { describe, expect, test } from 'vitest';
import { shop, TRANSCRIPTS } from '../support/cart.mjs';
import { lines } from '../support/world.mjs';

const GUARD = lines('  try {', '    await next();', '  } finally {', '  }');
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
});
