import { expect, test } from 'vitest';
import { HookedSession } from '../support/hooks.mjs';
import { lines, World } from '../support/world.mjs';

test('what a script writes into a submodule is seen, and what git brings into one is not Claude’s', () => {
  const world = new World({ start: null });
  const library = world.repository({ 'rates.js': lines('export const rates = [];') }, 'library');
  const shop = world.repository({ 'gen.sh': lines('echo "rates.push(standardRate());" >> vendor/library/rates.js') });
  const git = 'git -c protocol.file.allow=always';
  shop.spawn('sh', ['-c', `${git} submodule add -q ../library vendor/library`]);
  shop.commit();
  library.write('tax.js', lines('export const taxOn = (price) => price / 5;'));
  library.commit();
  const submodule = world.folder('shop/vendor/library');

  const claude = new HookedSession(shop).bash(`${git} submodule update --remote`);
  submodule.append('rates.js', lines('// checked by hand'));
  claude.bash('sh gen.sh');
  expect([submodule.owners('rates.js'), submodule.owners('tax.js')]).toEqual([['Dev', 'Dev', 'claude?'], ['Dev']]);
});
