import { describe, expect, test } from 'vitest';
import { CART, NOTE, shop, TAX, TRANSCRIPTS } from '../support/cart.mjs';
import { expectNewLines, reportRows } from '../support/pictures.mjs';
import { lines } from '../support/world.mjs';

const guarded = (name) =>
  lines(
    `export function ${name}For(customer) {`,
    '  if (!customer.isRegistered) {',
    '    return null;',
    '  }',
    '',
    `  return ${name}Table.lookUp(customer.region);`,
    '}',
  );
const owning = (owner, text) => Array(text.split('\n').length - 1).fill(owner);

describe.each(TRANSCRIPTS)('%s', (_, options) => {
  test('deleting one function takes no equal line from another', () => {
    const repo = shop();
    const session = repo.claude('add both', options).edit('cart.js', 'export', `${guarded('rebate')}export`);
    session.write('cart.js', repo.read('cart.js') + guarded('postage')).edit('cart.js', guarded('postage'), '');
    // With its context gone, the deletion leaves no trace.
    repo.replace('cart.js', lines('  }', '  return sum;', '}'), lines(NOTE, '  } return sum; }'));
    repo.commit();
    expect(repo.owners('cart.js').slice(0, 7)).toEqual(owning('claude', guarded('rebate')));
  });

  test("a line that Claude deleted is the person's when they type it again in the same place", () => {
    const repo = shop();
    const last = lines('export const freeFrom = postageTable.threshold;');
    repo
      .claude('add tax', options)
      .write('tax.js', TAX + last)
      .edit('tax.js', last, '');
    repo.append('tax.js', last);
    expect(repo.owners('tax.js')).toEqual([...owning('claude', TAX), 'Dev']);
  });

  test('a whole function that Claude wrote and deleted, and that is back in its place, is its own', () => {
    const repo = shop();
    const session = repo.claude('add tax', options).edit('cart.js', 'export', `${TAX}export`);
    session.edit('cart.js', TAX, '');
    repo.write('cart.js', TAX + CART);
    expect(reportRows(repo)).toEqual(['modified cart.js: claude +5']);
    repo.commit();
    expect(repo.owners('cart.js')).toEqual([...owning('claude', TAX), ...owning('Ana Ruiz', CART)]);
    expect(repo.text('why', 'cart.js:2').replace(/\s+/g, ' ')).toContain('was deleted or moved, and is back');
  });

  test('a deletion that Claude undid with git takes nothing from a squash', () => {
    const repo = shop();
    const session = repo.claude('explain', options).edit('cart.js', '  return', `${NOTE}\n  return`);
    repo.commit('Explain');
    session.edit('cart.js', `${NOTE}\n`, '').bash('git checkout -- cart.js');
    repo.git('reset', '-q', '--soft', 'HEAD^');
    repo.commit('Squashed');
    expectNewLines(repo, 'cart.js', `claude | ${NOTE}`);
  });

  test("a discarded edit does not claim a person's boilerplate somewhere else", () => {
    const repo = shop();
    const boilerplate = lines('  try {', '    await next();', '  } finally {', '  }');
    const call = lines('  auditTrail.record(sum, cashierName);');
    repo.claude('audit it', options).edit('cart.js', '  return sum;', `${call + boilerplate}  return sum;`);
    repo.write('cart.js', `${CART}async function settle(sum) {\n${boilerplate}  return sum;\n}\n`);
    expect(reportRows(repo)).toEqual(['modified cart.js: human +7']);
  });

  test("an edit that was discarded before the last commit does not hide Claude's next one beside it", () => {
    const repo = shop();
    const session = repo.claude('explain', options).edit('cart.js', '  return', `${NOTE}\n  return`);
    repo.write('cart.js', lines("'use strict';") + CART);
    repo.commit();
    session.edit('cart.js', '  }\n', '  }\n\n');
    expectNewLines(repo, 'cart.js', "Dev | 'use strict';\n claude |");
  });

  describe("a person's own function, in the place of Claude's discarded one", () => {
    const shaped = (head, body) =>
      lines(`function ${head}(value) {`, '  if (!value) {', '    return null;', '  }', body, '}');
    const ownersAfter = (name) => {
      const repo = shop();
      repo
        .claude('add it', options)
        .write('cart.js', CART + shaped('findShippingZone', '  return zones.nearestTo(value);'));
      repo.write('cart.js', CART + shaped(name, '  throw new MissingTariff();'));
      return repo.owners('cart.js').slice(7);
    };

    test('is theirs when the two share only their shape', () => {
      expect(ownersAfter('rejectLateOrder')).toEqual(Array(6).fill('Dev'));
    });

    test('is no more than a guess when their names are alike', () => {
      expect(ownersAfter('findShippingTariff')).toEqual(['mixed', 'claude?', 'claude?', 'claude?', 'Dev', 'claude?']);
    });
  });

  test("a rebase does not make it certain that a later edit wrote a person's boilerplate", () => {
    const guard = lines('    if (!item) {', '      continue;', '    }');
    const line = lines('    sum += item.price * item.quantity;');
    const repo = shop({ 'cart.js': CART.replace('    sum += item.price;\n', guard + guard + line) });
    repo.replace('cart.js', line, guard + line);
    repo.commit('Guard once more');
    repo.claude('guard it', options).edit('cart.js', line, guard + line);
    repo.commit('And again');
    repo.git('rebase', '-q', '--force-rebase', 'HEAD~2');
    expect(repo.owners('cart.js').slice(9, 12)).toEqual(owning('claude?', guard));
  });
});
