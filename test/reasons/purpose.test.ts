import { expect, test } from 'vitest';
import { makeExcerpt } from '../../src/reasons/excerpt.ts';
import { choosePurpose } from '../../src/reasons/purpose.ts';
import { focusOn } from '../../src/reasons/terms.ts';
import { promptTitle } from '../../src/reasons/wrappers.ts';

const focus = focusOn('/shop/cart.js', 'export const withTax = (cents) => cents * (1 + VAT_RATE);');
const FINDING = 'EU orders omit VAT, so I propose a withTax helper.';
const OFFERED = [
  ['prompt', 'why are some totals too low?'],
  ['proposal', `I looked at the orders. ${FINDING} Shall I?`],
];

const reasonsOf = (said) => said.map(([kind, text], time) => ({ kind, text, time }));
const purposeOf = (said, { title = null, subject = null, squashed = [], task = null, older = [] } = {}) =>
  choosePurpose({
    ...{ recent: reasonsOf(said), older: reasonsOf(older), task, title, focus, editPath: '/shop/cart.js' },
    subjects: subject ? [subject, ...squashed] : [],
  });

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
  expect(purposeOf([...OFFERED, ['prompt', reply]]).split(' · ')[0]).toBe(reply);
});

test.each(['are you still working there?', 'please remember which branch we should use for this', 'hello?'])(
  'the aside %j does not replace the request',
  (aside) => {
    const request = 'invoices need tax on every order';
    expect(
      purposeOf([
        ['prompt', request],
        ['proposal', 'I will look first.'],
        ['prompt', aside],
      ]),
    ).toBe(request);
  },
);

test('a pasted log, or an aside after finished work, gives way to the closing message', () => {
  const closing = 'Totals now include the European VAT rate.';
  for (const prompt of ['are you still working there?', `FAIL checkout.test.js ${'at line 12 '.repeat(30)}`])
    expect(
      purposeOf(
        [
          ['prompt', prompt],
          ['summary', closing],
        ],
        { older: [['prompt', 'tidy the shop']] },
      ),
    ).toBe(closing);
});

test('a short request is not taken to agree to a question, nor to repeat finished work', () => {
  const said = [
    ['proposal', 'The cart is renamed. Anything else?'],
    ['prompt', 'now handle Europe'],
  ];
  expect(purposeOf(said, { older: [['prompt', 'rename the cart']] })).toBe('now handle Europe');
});

test("the closing message's sentence about this file follows the summary", () => {
  const closing = [
    'All tests pass.',
    '- `src/ship.js`: calls withTax before postage is added',
    '- `src/cart.js`: withTax applies the European rate',
  ];
  expect(
    purposeOf(
      [
        ['prompt', '/story 12'],
        ['summary', closing.join('\n')],
      ],
      { subject: 'Charge what the law demands' },
    ),
  ).toBe('Charge what the law demands · `cart.js`: withTax applies the European rate');
});

test("a subagent's description and the fitting item of a squash come before a vague prompt", () => {
  const said = [['prompt', 'work through the backlog']];
  expect(purposeOf(said, { task: 'Charge European customers' })).toBe('Charge European customers');
  const squashed = ['Speed up the images', 'Apply VAT_RATE to totals'];
  expect(purposeOf(said, { subject: 'Spring release of the shop (#12)', squashed })).toBe(squashed[1]);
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

test('a plan gives its title, and later feedback about the edit overrules it', () => {
  const planned = [
    ['prompt', 'look at the ticket'],
    ['plan', '# Plan: Charge VAT on totals\n\nAdd withTax().'],
  ];
  expect(purposeOf(planned)).toBe('Charge VAT on totals');
  expect(purposeOf([...planned, ['feedback', 'keep withTax in cents']])).toBe('keep withTax in cents');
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
  const subject = 'Follow European law';
  expect(purposeOf([...OFFERED, aside], { subject })).toBe(`${subject} · ${FINDING}`);
  expect(purposeOf([aside], { subject })).toBe(aside[1]);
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
  expect(makeExcerpt(text, focus, 300)).toBe(`Prices: Several totals differ from invoices. … Europe: ${FINDING} …`);
});

test('an excerpt keeps the rows of a list and of a table', () => {
  const text =
    'I changed\ntwo things.\n\n- Rates differ. They are in a map.\n- Totals are rounded.\n\n| a | b |\n|---|---|\n| 1 | 2 |\nDone.';
  expect(makeExcerpt(text, focus, 300)).toBe(
    'I changed two things.\n- Rates differ. They are in a map.\n- Totals are rounded.\na | b\n1 | 2\nDone.',
  );
});
