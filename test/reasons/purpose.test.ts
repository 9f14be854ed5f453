import { expect, test } from 'vitest';
import { excerpt } from '../../src/reasons/excerpt.ts';
import { choosePurpose } from '../../src/reasons/purpose.ts';
import { focusOn } from '../../src/reasons/terms.ts';
import { promptTitle } from '../../src/reasons/wrappers.ts';

const focus = focusOn('/shop/cart.js', 'export const withTax = (cents) => cents * (1 + VAT_RATE);');
const FINDING = 'EU orders omit VAT, so I propose a withTax helper.';
const OFFERED = [
  ['prompt', 'why are some totals too low?'],
  ['proposal', `I looked at the orders. ${FINDING} Shall I?`],
];

const purposeOf = (said, { title = null, subject = null } = {}) =>
  choosePurpose({ reasons: said.map(([kind, text], time) => ({ kind, text, time })), title, subject, focus });

test.each([
  'yes',
  'Y',
  '2',
  "let's try 2=",
  'sounds good, go ahead',
  'ja, mach das bitte',
  'はい、お願いします',
  'да, давай',
  '👍',
])('the reply %j stands for the proposal that it accepts', (reply) => {
  expect(purposeOf([...OFFERED, ['prompt', reply]])).toBe(FINDING);
});

test.each([
  'add tax',
  'no, round every price upwards instead',
  'nein, lieber alle Preise aufrunden',
  'すべての価格を切り上げるようにしてください',
])('the reply %j asks for something itself', (reply) => {
  expect(purposeOf([...OFFERED, ['prompt', reply]])).toBe(reply);
});

test('a short request does not accept a reply that offered nothing', () => {
  const done = [
    ['prompt', 'rename the basket'],
    ['proposal', 'I renamed it everywhere.'],
  ];
  expect(purposeOf([...done, ['prompt', 'now handle Europe']])).toBe('now handle Europe');
});

test('a bare "go on" stands for the request before it', () => {
  const said = [
    ['prompt', 'charge European customers correctly'],
    ['prompt', 'continue'],
  ];
  expect(purposeOf(said)).toBe('charge European customers correctly');
});

test('of a list of findings, the one about the edit is chosen', () => {
  const list = ['Three problems:', '1. Coupons never expire properly.', `2. **${FINDING}**`, '3. Images load slowly.'];
  expect(
    purposeOf([
      ['proposal', list.join('\n')],
      ['prompt', 'do 2'],
    ]),
  ).toBe(FINDING);
});

test('a plan gives its title, and later feedback overrules it', () => {
  const planned = [
    ['prompt', 'look at the ticket'],
    ['plan', '# Plan: Charge VAT on totals\n\nAdd withTax().'],
  ];
  expect(purposeOf(planned)).toBe('Charge VAT on totals');
  expect(purposeOf([...planned, ['feedback', 'keep the tax in cents']])).toBe('keep the tax in cents');
});

test.each([
  '/fix 12',
  'https://example.com/issues/12',
  `Follow the usual workflow. ${'Check everything twice. '.repeat(9)}`,
])("a prompt that only points elsewhere gives way to the commit's subject: %j", (prompt) => {
  expect(purposeOf([['prompt', prompt]], { subject: 'Add withTax' })).toBe('Add withTax');
});

test("an aside gives way to the commit's subject, and a request that stands alone does not", () => {
  const aside = ['prompt', 'never touch the changelog manually'];
  const subject = 'Add tax';
  expect([purposeOf([...OFFERED, aside], { subject }), purposeOf([aside], { subject })]).toEqual([subject, aside[1]]);
});

test('with no words at all it is the title, else the subject, else nothing', () => {
  expect([{ title: 'Totals', subject: 'Fix' }, { subject: 'Fix' }, {}].map((clues) => purposeOf([], clues))).toEqual([
    'Totals',
    'Fix',
    null,
  ]);
});

test('it is one short line', () => {
  expect(purposeOf([['prompt', 'charge European\ncustomers correctly. '.repeat(50)]])).toMatch(
    /^charge European cus.{100,140}…$/,
  );
});

test.each([
  ['<pasted_content id="0498">\nTypeError at Checkout\n</pasted_content id="0498">', 'TypeError at Checkout'],
  ['Implement the following plan:\n\n# Plan: Charge VAT\n\nSteps', 'Charge VAT'],
  [
    '<command-message>fix</command-message><command-name>/fix</command-name> <command-args>12</command-args>',
    '/fix 12',
  ],
  ['use <b> for bold', 'use <b> for bold'],
])('%j names its session %j', (prompt, title) => {
  expect(promptTitle(prompt)).toBe(title);
});

test('an excerpt has the opening, and the part about the code under its heading', () => {
  const filler = 'Nothing much happens in this other sentence.\n'.repeat(40);
  const text = `# Prices\nSeveral totals differ from invoices.\n## Coupons\n${filler}## Europe\n${FINDING}\n## Images\n${filler}`;
  expect(excerpt(text, focus, 300)).toBe(`Prices: Several totals differ from invoices. … Europe: ${FINDING} …`);
});
