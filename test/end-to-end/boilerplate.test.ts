// Where git's diff may call either of two equal blocks added. The other rules for boilerplate are tested on strings.
import { describe, expect, test } from 'vitest';
import { shop, TRANSCRIPTS } from '../support/cart.mjs';
import { CHECK, END, GUARD, owning, statement, whole } from '../support/functions.mjs';
import { lines } from '../support/world.mjs';

describe.each(TRANSCRIPTS)('%s', (_, options) => {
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
});
