import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { logCall } from '../../support/audit-log.mjs';
import { backOut, settle, tryBackOut } from '../../support/back-out.mjs';
import { onWindows } from '../../support/platform.mjs';
import { ANA, lines, World } from '../../support/world.mjs';

const OPEN = 'function totalOfBasket(basket) {';
const SUM = '  const sumOfPrices = addUpPrices(basket.items);';
const TAX = '  const taxOnBasket = lookUpTaxRate(basket.country);';
const SHIPPING = '  const shippingFee = quoteCourier(basket.weight);';
const RETURN = '  return sumOfPrices * taxOnBasket + shippingFee;';
const CART = lines(OPEN, SUM, TAX, SHIPPING, RETURN, '}');
const NEW_SUM = '  const sumOfPrices = addUpPrices(basket.items.filter(isInStock));';
const COUPON = '  applyCouponsToBasket(basket, todaysCoupons);';
const NOTE = '// Ask the warehouse about oversized parcels.';
const DRAFT = '  reserveStockForBasket(basket, warehouseNorth);';
const shop = (files = {}) => new World().repository({ 'cart.js': CART, ...files });
/** What Claude Code attaches to a command's result when it has compared the files before and after. */
const seen = (repo, files) => ({
  bashEditDiff: {
    files: Object.entries(files).map(([name, { added, removed }]) => ({
      filePath: repo.path(name),
      created: added !== undefined,
      deleted: removed !== undefined,
      hunks: [
        {
          newStart: 1,
          lines: (added ?? removed)
            .trimEnd()
            .split('\n')
            .map((line) => (added ? '+' : '-') + line),
        },
      ],
    })),
  },
});
/** Expects no patch by default, and gives what was said. It leaves the tree as `--conflicts` does. */
function refusal(repo, session, ...options) {
  const { status, stderr } = tryBackOut(repo, session, ...options);
  expect(status).toBe(1);
  tryBackOut(repo, session, '--conflicts', ...options);
  return stderr;
}
const isClean = (repo) => repo.git('status', '--porcelain', '--ignored') === '';

describe.for([
  ['patches', {}],
  ['tool inputs alone', { inputsOnly: true }],
])('with %s', ([, options]) => {
  test.for(['uncommitted', 'committed'])('%s work goes, what it replaced returns, and later work stays', (state) => {
    const repo = shop();
    const session = repo.claude('Change the cart', options);
    session.edit('cart.js', SUM, `${NEW_SUM}\n${COUPON}`).edit('cart.js', `${SHIPPING}\n`, '');
    session.write('coupons.js', lines('export const todaysCoupons = loadCouponsForToday();'));
    if (state === 'committed') repo.commit();
    repo.write('cart.js', lines(NOTE) + repo.read('cart.js'));
    if (state === 'committed') repo.commit('Add a note', ANA);
    const status = repo.git('status', '--porcelain');
    repo.text('sessions', 'last', '--patch');
    expect(repo.git('status', '--porcelain')).toBe(status);

    expect(backOut(repo, session)).toBe('');
    expect(repo.read('cart.js')).toBe(lines(NOTE) + CART);
    expect(fs.existsSync(repo.path('coupons.js'))).toBe(false);
  });

  test('a line that it rewrote several times, across commits, goes back to the first text', () => {
    const repo = shop();
    const session = repo.claude('Change the sum', options).edit('cart.js', 'basket.items', 'basket.goodsInStock');
    repo.commit();
    session.edit('cart.js', 'goodsInStock', 'goodsOnShelves').edit('cart.js', 'goodsOnShelves', 'goodsForSale');
    expect(backOut(repo, session)).toBe('');
    expect(repo.read('cart.js')).toBe(CART);
  });

  test.for(['a person', 'another session'])('text that %s had written and not committed returns', (writer) => {
    const repo = shop();
    if (writer === 'a person') repo.replace('cart.js', TAX, `${DRAFT}\n${TAX}`);
    else repo.claude('Reserve stock', options).edit('cart.js', TAX, `${DRAFT}\n${TAX}`);
    const before = repo.read('cart.js');
    const session = repo.claude('Coupons instead', options).edit('cart.js', DRAFT, COUPON);
    repo.commit();
    expect(backOut(repo, session)).toBe('');
    expect(repo.read('cart.js')).toBe(before);
  });

  describe.for(['uncommitted', 'committed'])('when its work is %s', (state) => {
    const start = () => {
      const repo = shop();
      const session = repo.claude('Change the sum', options).edit('cart.js', SUM, `${NEW_SUM}\n${COUPON}`);
      session.write('coupons.js', lines('export const todaysCoupons = loadCouponsForToday();'));
      if (state === 'committed') repo.commit();
      return { repo, session };
    };

    test.for([
      ['altered one of its lines', 'isInStock', 'isOnSale', 'lines 2-3'],
      ['rewrote one of its lines', COUPON, DRAFT, 'lines 2-3'],
      ['removed one of its lines', `${COUPON}\n`, '', 'line 2'],
      ['put a line between its lines', COUPON, `${DRAFT}\n${COUPON}`, 'lines 2-4'],
    ])('a person who %s gets no patch, or the whole block between markers', ([, oldText, newText, place]) => {
      const { repo, session } = start();
      repo.replace('cart.js', oldText, newText);
      const now = repo.read('cart.js');
      expect(refusal(repo, session)).toContain(`cart.js: ${place}: built on by you\n`);
      expect(settle(repo.read('cart.js'), 'now')).toBe(now);
      expect(settle(repo.read('cart.js'), 'without')).toBe(CART);
      expect(fs.existsSync(repo.path('coupons.js'))).toBe(false);
    });

    test('lines right above and below its block are no conflict', () => {
      const { repo, session } = start();
      repo.replace('cart.js', `${NEW_SUM}\n${COUPON}`, [NOTE, NEW_SUM, COUPON, DRAFT].join('\n'));
      expect(backOut(repo, session)).toBe('');
      expect(repo.read('cart.js')).toBe(CART.replace(SUM, [NOTE, SUM, DRAFT].join('\n')));
    });

    test('one turn comes out alone, unless another has built on it', () => {
      const { repo, session } = start();
      const afterFirst = repo.read('cart.js');
      session.prompt('Reserve stock instead');
      session.edit('cart.js', COUPON, DRAFT);
      expect(repo.json('sessions', 'last').turns.map(({ number }) => number)).toEqual([1, 2]);
      expect(tryBackOut(repo, session, '--turn', '1').stderr).toContain('cart.js: lines 2-3: built on by another turn');
      expect(backOut(repo, session, '--turn', '2')).toBe('');
      expect(repo.read('cart.js')).toBe(afterFirst);
      expect(fs.existsSync(repo.path('coupons.js'))).toBe(true);
    });
  });

  test.for([
    ['tabs', CART.replaceAll('  ', '\t')],
    ['CRLF', CART.replaceAll('\n', '\r\n')],
    ['no final newline', CART.trimEnd()],
    ['a byte-order mark', `\uFEFF${CART}`],
  ])('a file with %s comes back byte for byte', ([, text]) => {
    const repo = shop({ 'cart.js': text });
    const session = repo.claude('Change the cart', options).edit('cart.js', SUM.trim(), NEW_SUM.trim());
    session.edit('cart.js', 'shippingFee;\n}', `shippingFee + wrappingFee;\n}\n${NOTE}`);
    expect(backOut(repo, session)).toBe('');
    expect(repo.read('cart.js')).toBe(text);
  });
});

test('where git converts line endings, the patch applies to the converted file', () => {
  const repo = shop({ '.gitattributes': '*.js text eol=crlf\n', 'cart.js': CART.replaceAll('\n', '\r\n') });
  const session = repo.claude().edit('cart.js', SUM, NEW_SUM);
  expect(backOut(repo, session)).toBe('');
  expect(repo.read('cart.js')).toBe(CART.replaceAll('\n', '\r\n'));
});

test('line endings that its tool changed around an edit go back too', () => {
  const text = CART.replaceAll('\n', '\r\n');
  const repo = shop({ 'cart.js': text });
  const session = repo.claude().edit('cart.js', SUM, NEW_SUM);
  repo.write('cart.js', repo.read('cart.js').replace(`${TAX}\r`, TAX));
  expect(backOut(repo, session)).toBe('');
  expect(repo.read('cart.js')).toBe(text);
});

test('bytes that are not UTF-8 return from the commit', () => {
  const text = Buffer.from(CART.replace('basket.country', '"Österreich"'), 'latin1');
  const repo = shop({ 'cart.js': text });
  const session = repo.claude().bash('rm cart.js', seen(repo, { 'cart.js': { removed: CART } }));
  expect(backOut(repo, session)).toBe('');
  expect(fs.readFileSync(repo.path('cart.js'))).toEqual(text);
});

test.for(['my cart.js', 'größe "1"\\.js', 'tab\there.js', '-p.js'])('the name %j survives the patch', (name) => {
  const repo = shop({ [name]: CART });
  const session = repo.claude().edit(name, SUM, NEW_SUM).write(`new/${name}`, lines(COUPON)).write(`empty/${name}`, '');
  expect(backOut(repo, session)).toBe('');
  expect(isClean(repo)).toBe(true);
});

test.skipIf(onWindows).for(['uncommitted', 'committed'])(
  'files that it deleted or renamed return with their modes (%s)',
  (state) => {
    const repo = shop({ 'bin/ship.sh': lines('#!/bin/sh', 'send_parcels --to courier'), 'docs/a.md': lines(NOTE) });
    fs.chmodSync(repo.path('bin/ship.sh'), 0o755);
    const start = repo.commit();
    const session = repo.claude();
    session.bash('rm bin/ship.sh', seen(repo, { 'bin/ship.sh': { removed: repo.read('bin/ship.sh') } }));
    session.bash('rm -r docs', seen(repo, { 'docs/a.md': { removed: NOTE } }));
    session.bash('mv cart.js basket.js', seen(repo, { 'cart.js': { removed: CART }, 'basket.js': { added: CART } }));
    session.edit('basket.js', SUM, NEW_SUM);
    if (state === 'committed') repo.commit();
    expect(repo.text('sessions', 'last')).toMatch(
      /What it deleted or replaced\n {2}bin\/ship\.sh {2}−2, the whole file/,
    );
    expect(repo.json('sessions', 'last').deleted).toContainEqual({
      path: 'basket.js',
      lines: 1,
      guessed: 0,
      wholeFile: false,
    });
    expect(backOut(repo, session)).toBe('');
    repo.git('add', '-A');
    expect(repo.git('diff', '--cached', '--raw', start)).toBe('');
  },
);

test('a rename with no other change is undone if it was seen, and else named', () => {
  const repo = shop();
  const files = { 'cart.js': { removed: CART }, 'basket.js': { added: CART } };
  const first = repo.claude().bash('mv cart.js basket.js', seen(repo, files));
  repo.git('add', '-A');
  expect(backOut(repo, first)).toBe('');
  expect(repo.read('cart.js')).toBe(CART);
  expect(refusal(repo, repo.claude().bash('mv cart.js till.js'))).toContain(
    'till.js: its new name: it is only a guess',
  );
});

test('its work is backed out of a file that someone has renamed since', () => {
  const repo = shop();
  const session = repo.claude().edit('cart.js', SUM, NEW_SUM);
  repo.commit();
  repo.git('mv', 'cart.js', 'basket.js');
  repo.commit('Rename', ANA);
  expect(backOut(repo, session)).toBe('');
  expect(repo.read('basket.js')).toBe(CART);
});

test('a file that it created stays for the lines that others have added', () => {
  const repo = shop();
  const session = repo.claude().write('coupons.js', lines(COUPON, DRAFT));
  repo.append('coupons.js', lines(NOTE));
  backOut(repo, session);
  expect(repo.read('coupons.js')).toBe(lines(NOTE));
});

test('lines that it moved go back, and a deletion that someone has undone is not undone twice', () => {
  const repo = shop();
  const session = repo.claude().edit('cart.js', lines(SUM, TAX), lines(TAX, SUM));
  session.edit('cart.js', lines(RETURN), '');
  repo.commit();
  repo.replace('cart.js', '}', `${RETURN}\n}`);
  backOut(repo, session);
  expect(repo.read('cart.js')).toBe(CART);
});

test("a person's uncommitted line that it only deleted returns", () => {
  const repo = shop();
  repo.replace('cart.js', TAX, `${DRAFT}\n${TAX}`);
  const before = repo.read('cart.js');
  const session = repo.claude().edit('cart.js', lines(DRAFT), '').edit('cart.js', RETURN, `${COUPON}\n${RETURN}`);
  expect(backOut(repo, session)).toBe('');
  expect(repo.read('cart.js')).toBe(before);
});

test.for([
  ['shows its tabs as spaces', CART.replaceAll('  ', '\t'), DRAFT.replace('  ', '\t')],
  ['had a secret', CART, `  const courierToken = "ghp_${'a1B2c3'.repeat(6)}";`],
])('a rewrite is a conflict when the uncommitted line that it replaced %s', ([, text, draft]) => {
  const repo = shop({ 'cart.js': text });
  repo.replace('cart.js', '}', `${draft}\n}`);
  const session = repo
    .claude()
    .edit('cart.js', draft.trim(), COUPON.trim())
    .edit('cart.js', SUM.trim(), NEW_SUM.trim());
  expect(refusal(repo, session)).toContain('cart.js: line 6: the text from before was not kept exactly');
  expect(settle(repo.read('cart.js'), 'now')).toBe(
    text.replace('}', `${draft.replace(draft.trim(), COUPON.trim())}\n}`),
  );
});

test("a turn's rewrite of an earlier turn's uncommitted line comes out of a file that is indented with tabs", () => {
  const repo = shop({ 'cart.js': CART.replaceAll('  ', '\t') });
  const session = repo.claude().edit('cart.js', SUM.trim(), NEW_SUM.trim());
  const afterFirst = repo.read('cart.js');
  session.prompt('Only what is on sale');
  session.edit('cart.js', 'isInStock', 'isOnSale');
  expect(backOut(repo, session, '--turn', '2')).toBe('');
  expect(repo.read('cart.js')).toBe(afterFirst);
});

test('a person who rewrote its only line in a file, before any commit, has built on it', () => {
  const repo = shop();
  const session = repo.claude().edit('cart.js', SUM, NEW_SUM).write('coupons.js', lines(COUPON));
  repo.replace('cart.js', NEW_SUM, DRAFT);
  expect(refusal(repo, session)).toContain('cart.js: line 2: built on by you');
});

test('whoever changed or removed its lines in a commit is named with that commit', () => {
  const repo = shop();
  const session = repo
    .claude()
    .edit('cart.js', SUM, `${NEW_SUM}\n${COUPON}`)
    .edit('cart.js', `${RETURN}\n`, `${DRAFT}\n`);
  repo.commit();
  repo.replace('cart.js', `${COUPON}\n`, '');
  const removal = repo.commit('No coupons', ANA);
  const later = repo.claude().edit('cart.js', DRAFT, RETURN.replace('*', '+'));
  const said = refusal(repo, session);
  expect(said).toContain(`cart.js: line 2: built on by ${ANA.name} in ${removal.slice(0, 8)}`);
  expect(said).toContain(`cart.js: line 5: built on by Claude ${later.id.slice(0, 8)}`);
});

test('a function that ends like its own, added right below, is no conflict', () => {
  const repo = shop();
  const [own, theirs] = [COUPON, DRAFT].map((body, index) => lines('', `function step${index}() {`, body, '}'));
  const session = repo.claude().edit('cart.js', `${RETURN}\n}\n`, `${RETURN}\n}\n${own}`);
  repo.commit();
  repo.append('cart.js', theirs);
  expect(backOut(repo, session)).toBe('');
  expect(repo.read('cart.js')).toBe(CART + theirs);
});

test('the markers around its function leave out the function below, though that ends alike', () => {
  const repo = shop();
  const [own, theirs] = [COUPON, DRAFT].map((body, index) => lines('', `function step${index}() {`, TAX, body, '}'));
  const session = repo.claude().edit('cart.js', `${RETURN}\n}\n`, `${RETURN}\n}\n${own}`);
  repo.commit();
  repo.write('cart.js', CART + own.replace(COUPON, `${NOTE}\n${COUPON}`) + theirs);
  refusal(repo, session);
  expect(settle(repo.read('cart.js'), 'without')).toBe(CART + theirs);
});

test('a line at the end of a function that it appended by a command is inside its block', () => {
  const repo = shop();
  const own = lines('function applyCoupons(basket) {', COUPON, '}');
  repo.write('cart.js', lines(NOTE) + CART);
  const session = repo.claude().bash(`cat >> cart.js <<'END'\n${own}END`);
  repo.write('cart.js', lines(NOTE) + CART + own);
  repo.commit();
  repo.replace('cart.js', COUPON, `${COUPON}\n${DRAFT}`);
  expect(refusal(repo, session)).toContain('cart.js: lines 8-11: built on by you');
});

test('its function is a conflict once someone has moved it', () => {
  const repo = shop();
  const own = lines('function applyCoupons(basket) {', COUPON, '}');
  const session = repo.claude().edit('cart.js', OPEN, own + OPEN);
  repo.commit();
  repo.write('cart.js', CART + own);
  repo.commit('Put the main function first', ANA);
  expect(refusal(repo, session)).toContain(`built on by ${ANA.name}`);
  expect(settle(repo.read('cart.js'), 'now')).toBe(CART + own);
});

test('what someone added to its new file has built on the imports there', () => {
  const repo = shop();
  const session = repo.claude().write('ship.go', lines('package shipping', '', 'var CourierName = "parcelforce"'));
  repo.commit();
  repo.append('ship.go', lines('var WarehouseName = "north"'));
  expect(refusal(repo, session)).toContain('ship.go: lines 1-3: built on by you');
});

test('a file that someone has deleted since is named, unless the session created it', () => {
  const repo = shop();
  const session = repo.claude().edit('cart.js', SUM, NEW_SUM).write('coupons.js', lines(COUPON));
  repo.commit();
  repo.git('rm', '-q', 'cart.js', 'coupons.js');
  repo.commit('Close the shop', ANA);
  const said = refusal(repo, session);
  expect(said).toContain(`cart.js: the whole file: built on by ${ANA.name}`);
  expect(said).not.toContain('coupons.js');
});

test('a file outside a sparse checkout is named, and keeps the rest in', () => {
  const repo = shop();
  const session = repo.claude().write('api/ship.js', lines(DRAFT)).write('web/coupons.js', lines(COUPON));
  repo.commit();
  repo.git('sparse-checkout', 'set', 'web');
  expect(refusal(repo, session)).toContain('api/ship.js: the whole file: outside the sparse checkout');
});

test('a lock file that someone has changed since is named and left, and blocks nothing', () => {
  const repo = shop({ 'yarn.lock': lines('left-pad version 1.0.0') });
  const session = repo.claude().edit('cart.js', SUM, NEW_SUM).edit('yarn.lock', '1.0.0', '1.1.0');
  repo.commit();
  repo.replace('yarn.lock', '1.1.0', '1.2.0');
  expect(backOut(repo, session)).toContain('yarn.lock: generated, and left as it is');
  expect([repo.read('cart.js'), repo.read('yarn.lock')]).toEqual([CART, lines('left-pad version 1.2.0')]);
});

describe("a person's uncommitted text is never lost", () => {
  const OWN = lines('function reserve(basket) {', DRAFT.replace('  ', '\t'), '}');

  test('when the session moved it to another file, and the removal cannot be undone exactly', () => {
    const repo = shop({ 'cart.js': CART.replaceAll('  ', '\t') });
    repo.append('cart.js', OWN);
    const session = repo.claude().read('cart.js').write('stock.js', OWN).edit('cart.js', OWN, '');
    repo.commit();
    expect(refusal(repo, session)).toContain('stock.js: the whole file: it may hold the only copy');
    expect(repo.read('stock.js')).toBe(OWN);
  });

  test('when one turn copied it and the next removed the original', () => {
    const repo = shop();
    repo.append('cart.js', OWN);
    const session = repo.claude().read('cart.js').write('stock.js', OWN);
    session.prompt('Now remove the original');
    session.edit('cart.js', OWN, '');
    expect(refusal(repo, session, '--turn', '1')).toContain('stock.js: the whole file: it may hold the only copy');
    expect(repo.read('stock.js')).toBe(OWN);
  });

  test('when the session wrote it to another file and deleted the first', () => {
    const repo = shop();
    repo.write('stock.js', OWN);
    const session = repo.claude().read('stock.js').write('lib/stock.js', OWN).bash('rm stock.js');
    expect(refusal(repo, session)).toContain('  stock.js: the whole file: the text from before was not kept');
    expect(repo.read('lib/stock.js')).toBe(OWN);
  });

  test('when the session wrote it to another file, and a command that nothing watched removed it', () => {
    const repo = shop();
    repo.append('cart.js', OWN);
    const session = repo.claude().read('cart.js').write('stock.js', OWN).bash("sed -i '7,$d' cart.js");
    repo.write('cart.js', CART);
    expect(refusal(repo, session)).toContain('stock.js: the whole file: it may hold the only copy');
    expect(repo.read('stock.js')).toBe(OWN);
  });

  test.for([
    ['read', 'git checkout -- cart.js'],
    ['read', 'git reset -q --hard'],
    ['printed', 'git restore cart.js'],
  ])('when the session %s it, wrote it to a new file, and ran `%s`', ([how, command]) => {
    const repo = shop();
    repo.append('cart.js', OWN);
    const session = how === 'read' ? repo.claude().read('cart.js') : repo.claude().bash('cat cart.js');
    session.write('stock.js', OWN).bash(command);
    expect(refusal(repo, session)).toContain('stock.js: the whole file: it may hold the only copy');
    expect(repo.read('stock.js')).toBe(OWN);
  });

  describe('when the session copied it', () => {
    const ONLY_COPY = 'stock.js: the whole file: it may hold the only copy';
    const copy = (show, options) => {
      const repo = shop({ 'notes.md': lines(NOTE) });
      repo.append('cart.js', OWN);
      const session = repo.claude('Make a module for stock', options);
      show(session);
      session.write('stock.js', lines(COUPON) + OWN);
      return { repo, session };
    };

    test.for([
      ['a Read', (session) => session.read('cart.js')],
      ["a subagent's Read", (session) => session.subagent('Look', (agent) => agent.read('cart.js'))],
      ['cat', (session) => session.bash('cat notes.md cart.js')],
      ['a pattern', (session) => session.bash('cat *.js')],
      ['a diff', (session) => session.bash('git diff')],
      ['a search', (session) => session.bash('grep -rn -A2 "function reserve" .')],
    ])('from %s, and the person deleted the original', ([, show]) => {
      const { repo, session } = copy(show);
      expect(repo.ask('sessions', 'last', '--patch').status).toBe(0);
      repo.write('cart.js', CART);
      expect(refusal(repo, session)).toContain(ONLY_COPY);
      expect(repo.read('stock.js')).toContain(OWN);
    });

    test.for(['draft.js', '../draft.js'])('from %s into an older file, and the person deleted the draft', (name) => {
      const repo = shop();
      repo.write(name, OWN);
      const session = repo
        .claude()
        .bash(`cat ${name}`)
        .edit('cart.js', OPEN, OWN + OPEN);
      fs.rmSync(repo.path(name));
      expect(refusal(repo, session)).toContain('cart.js: the whole file: it may hold the only copy');
      expect(repo.read('cart.js')).toBe(OWN + CART);
    });

    test.for([
      ['git checkout cart.js', 'kept'],
      ['git restore cart.js', 'kept'],
      ['git restore cart.js', 'expired'],
    ])('and then edited the first file and ran `%s`, with its transcript %s', ([command, state]) => {
      const { repo, session } = copy((one) => one.read('cart.js'));
      session.edit('cart.js', SUM, NEW_SUM).bash(command);
      repo.text('sessions');
      if (state === 'expired') fs.rmSync(session.transcript);
      expect(refusal(repo, session)).toContain(ONLY_COPY);
      expect(repo.read('stock.js')).toContain(OWN);
    });

    test('but a copy of committed text goes, and so does what the session wrote and read again', () => {
      const repo = shop();
      const session = repo.claude().edit('cart.js', SUM, COUPON).read('cart.js');
      session.write('stock.js', lines(COUPON, TAX)).bash('git restore cart.js');
      repo.replace('cart.js', `${TAX}\n`, '');
      repo.commit();
      expect(backOut(repo, session)).toBe('');
      expect(fs.existsSync(repo.path('stock.js'))).toBe(false);
    });
  });

  test.for([{}, { inputsOnly: true }])('when they typed what a discarded edit had, after a commit (%j)', (options) => {
    const repo = shop();
    const check = lines('  if (!value) {', '    return null;', '  }');
    const session = repo.claude('Guard the cart', options).edit('cart.js', TAX, check + TAX);
    repo.write('cart.js', CART + lines(NOTE));
    repo.commit();
    session.edit('cart.js', OPEN, lines(COUPON) + OPEN);
    repo.replace('cart.js', TAX, check + TAX);
    expect(refusal(repo, session)).toContain('cart.js: lines 4-6: it is only a guess');
    expect(settle(repo.read('cart.js'), 'now')).toBe(CART.replace(TAX, check + TAX) + lines(NOTE));
  });

  test('when a heredoc wrote it again', () => {
    const repo = shop();
    repo.append('cart.js', OWN);
    const session = repo.claude().read('cart.js').bash(`cat > cart.js <<'END'\n${CART}${OWN}${NOTE}\nEND`);
    tryBackOut(repo, session, '--conflicts');
    expect(settle(repo.read('cart.js'), 'now')).toContain(OWN);
  });

  test('when it was saved while a command ran', () => {
    const repo = shop();
    const session = repo.claude().bash('true', seen(repo, { 'stock.js': { added: OWN } }));
    repo.write('stock.js', OWN);
    tryBackOut(repo, session, '--conflicts');
    expect(repo.read('stock.js')).toContain(OWN);
  });
});

test('a committed line with a secret returns from git', () => {
  const secret = `  const courierToken = "ghp_${'a1B2c3'.repeat(6)}";`;
  const text = CART.replace(TAX, `${secret}\n${TAX}`);
  const repo = shop({ 'cart.js': text });
  const session = repo.claude().edit('cart.js', secret, COUPON);
  expect(backOut(repo, session)).toBe('');
  expect(repo.read('cart.js')).toBe(text);
});

test('a guess gives no patch, and conflict markers on request', () => {
  const repo = shop();
  logCall(repo.world, 'Edit', { file_path: repo.path('cart.js') });
  repo.replace('cart.js', SUM, NEW_SUM);
  expect(refusal(repo, { id: 'last' })).toContain('cart.js: line 2: it is only a guess');
  expect(repo.read('cart.js')).toMatch(/^<{7} now\n.*isInStock.*\n={7}\n.*addUpPrices.*\n>{7} without session/m);
});

test('a binary file keeps the rest in, and a file outside the repository does not', () => {
  const repo = shop({ 'logo.png': Buffer.from([137, 0, 1]) });
  const session = repo.claude().edit('cart.js', SUM, NEW_SUM).write('../notes.md', lines(NOTE));
  expect(repo.run('sessions', 'last', '--patch')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('~/notes.md: outside the repository'),
  });
  session.bash('cp logo.png icon.png');
  expect(refusal(repo, session)).toContain('icon.png: the whole file: binary');
  expect(repo.read('cart.js')).toBe(CART);
});

test('with conflicts, the lines that get markers are listed apart from the files that stay', () => {
  const repo = shop({ 'logo.png': Buffer.from([137, 0, 1]) });
  const session = repo.claude().edit('cart.js', SUM, NEW_SUM);
  session.bash('cp logo.png icon.png');
  repo.replace('cart.js', 'isInStock', 'isAvailable');
  const { stderr } = tryBackOut(repo, session, '--conflicts');
  expect(stderr).toMatch(/conflict markers around these lines:\n {2}cart\.js: line 2/);
  expect(stderr).toMatch(/leaves them as they are:\n {2}icon\.png: the whole file/);
});

test('an ignored file that it created goes', () => {
  const repo = shop({ '.gitignore': 'out/\n' });
  expect(backOut(repo, repo.claude().write('out/coupons.js', lines(COUPON)))).toBe('');
  expect(isClean(repo)).toBe(true);
});

test('a wrong call names its cause', () => {
  const repo = shop();
  repo.claude().edit('cart.js', SUM, NEW_SUM);
  expect(repo.run('sessions', 'zzz', '--patch')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining("'zzz'"),
  });
  expect(repo.run('sessions', '--patch')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('needs a session'),
  });
  for (const [options, cause] of [
    [['--turn', '1'], '--turn needs --patch'],
    [['--patch', '--turn', '0'], 'from 1'],
    [['--patch', '--turn', '2'], 'has no turn 2'],
  ])
    expect(repo.run('sessions', 'last', ...options)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
});
