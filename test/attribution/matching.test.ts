// Which lines an edit explains, where boilerplate and people's changes make that hard to tell.
import { describe, expect, test } from 'vitest';
import { CHECK, END, GUARD, head, owning, statement, whole } from '../support/functions.mjs';
import { DAY, lines } from '../support/world.mjs';
import { Draft, FORMS } from './draft.mjs';

const POSTAGE = whole('postage', statement('Parcel'));

describe.each(FORMS)('recorded as a %s', (form) => {
  const guarded = () => new Draft(POSTAGE, form).claude('  return', `${statement('Rebate') + GUARD}  return`);

  test('boilerplate that the person moved to a function of their own does not continue the edit', () => {
    const owners = guarded()
      .saves(whole('postage', statement('Parcel'), statement('Rebate')) + whole('refund', GUARD))
      .owners();
    expect(owners[2]).toBe('claude');
    expect(owners.slice(7, 11)).toEqual(owning('person', GUARD));
  });

  test.for([
    ['a block', lines('  if (isAbroad) {', '    warnOfCustoms();', '  }')],
    ['a directive at the left margin', lines('#ifdef DEBUG', '  dump();', '#endif')],
    ['a print at the left margin', lines('console.log(region);')],
    ['a comment at the left margin', lines('// region = null;')],
  ])("boilerplate is still the edit's after %s that the person typed into its block", ([, typed]) => {
    const owners = guarded()
      .person(GUARD, typed + GUARD)
      .owners();
    const expected = ['claude', ...owning('person', typed), ...owning('claude', GUARD)];
    expect(owners.slice(2, 2 + expected.length)).toEqual(expected);
  });

  test("two edits that were thrown away do not vouch for each other in a person's function", () => {
    const text = POSTAGE + whole('refund', statement('Refund'), GUARD);
    const draft = new Draft(POSTAGE, form)
      .claude(head('postage'), whole('coupon', GUARD, statement('Coupon')) + head('postage'))
      .claude(`  }\n${statement('Coupon')}  return`, '  }\n  return');
    expect(draft.saves(text).owners()).toEqual(owning('person', text));
  });

  test('an edit that was thrown away takes no boilerplate from an older one that was kept', () => {
    const draft = new Draft(POSTAGE + whole('shippingDeadline'), form);
    const kept = draft.claude(statement('Parcel'), statement('Parcel') + statement('Rebate') + GUARD).text;
    draft.claude(
      head('shippingDeadline'),
      whole('couponVoucher', GUARD, statement('Coupon')) + head('shippingDeadline'),
    );
    draft.saves(lines('// Prices are in cents.') + kept);
    expect(draft.owners().slice(3, 8)).toEqual(owning('claude', statement('Rebate') + GUARD));
  });

  test("the end of an edit's function is found nearby, though its statement is gone and the next function ends alike", () => {
    const draft = new Draft(POSTAGE, form).claude(END, END + whole('couponVoucherCode', GUARD, statement('Coupon')));
    const left = whole('couponVoucherCode', GUARD);
    const typed = whole('refund', GUARD, statement('Refund'));
    const owners = draft.saves(POSTAGE + left + typed).owners();
    expect(owners.slice(5)).toEqual([...owning('claude', left), ...owning('person', typed)]);
  });

  test('an edit keeps its boilerplate when a later one replaced its statement, and a person replaced that', () => {
    const draft = new Draft(POSTAGE, form)
      .claude(statement('Parcel'), statement('Parcel') + statement('Rebate') + CHECK)
      .claude(statement('Rebate'), statement('Coupon') + GUARD)
      .person(statement('Coupon'), lines('  mine = byHand();'));
    expect(draft.owners().slice(2, 10)).toEqual(['person', ...owning('claude?', GUARD), ...owning('claude', CHECK)]);
  });

  test("a blank line that a person typed into Claude's function is theirs", () => {
    const draft = new Draft(POSTAGE + whole('shipping', CHECK, statement('Vendor')), form)
      .person(statement('Vendor'), '')
      .claude(CHECK + END, CHECK + END + whole('couponVoucherCode', '\n', statement('Coupon')))
      .person(statement('Coupon'), lines('  total = fetchFromLedger(account);', ''));
    expect(draft.owners().slice(12, 16)).toEqual(['claude', 'claude', 'person', 'person']);
  });

  test('what a later edit left of a function is found, though it is committed only after weeks', () => {
    const left = whole('couponVoucherCode', CHECK);
    const draft = new Draft(POSTAGE, form)
      .claude(head('postage'), whole('couponVoucherCode', CHECK, statement('Coupon')) + head('postage'))
      .claude(`  }\n${statement('Coupon')}`, '  }\n');
    expect(draft.owners(20 * DAY).slice(0, 7)).toEqual(owning('claude', left));
  });

  test('a function that an edit added in several places takes no line of the function above it', () => {
    const added = whole('couponVoucherCode', statement('Coupon'));
    const typed = whole('refund', statement('Refund'));
    const shipping = whole('shipping', statement('Vendor'));
    const draft = new Draft(POSTAGE + shipping, form).claude(END, END + added, true);
    const owners = draft.saves(POSTAGE + added + shipping + typed + added).owners();
    expect(owners.slice(15)).toEqual([...owning('person', typed), ...owning('claude', added)]);
  });

  test('a line that keeps most of its words is mixed, and one that was rewritten is not', () => {
    const written = statement('Rebate') + statement('Coupon') + statement('Voucher');
    const ownerAfter = (text) =>
      new Draft(POSTAGE, form)
        .claude('  return', `${written}  return`)
        .person(statement('Coupon'), lines(text))
        .owners()[3];
    expect(ownerAfter('  CouponAmount = lookUpCoupon(customerRegion, today);')).toBe('mixed');
    expect(ownerAfter('  audit.note(order);')).toBe('person');
  });
});

test('a line typed beside thousands of blank ones is told from them', () => {
  const draft = new Draft(whole('postage'))
    .claude('  return', `${statement('Rebate') + '\n'.repeat(15_000) + statement('Coupon')}  return`)
    .person(statement('Rebate'), statement('Rebate') + lines('  mine();'));
  expect(draft.owners().slice(1, 4)).toEqual(['claude', 'person', 'claude']);
});
