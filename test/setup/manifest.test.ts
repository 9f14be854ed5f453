import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded, spoiled } from '../support/fuzz.mjs';
import { lines, World } from '../support/world.mjs';

test('uninstall takes the hooks out whatever has become of the record of init', () => {
  const world = new World({ start: null });
  const repo = world.repository({ 'a.js': lines('one') });
  const record = `${world.storeFolder}/setup.json`;
  const hooked = [`${world.claudeFolder}/settings.json`, repo.path('.git/hooks/pre-commit')];
  const textsOf = () => hooked.map((file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : ''));
  repo.text('init', '--yes');
  const { v, ...fields } = JSON.parse(fs.readFileSync(record, 'utf8'));

  const property = fc.property(spoiled([fields], { minLength: 1, maxLength: 3 }), ([damaged]) => {
    repo.text('init', '--yes');
    expect(textsOf().every((text) => /cc-blame|recorder/.test(text))).toBe(true);
    fs.writeFileSync(record, JSON.stringify({ v, ...damaged }));
    repo.text('uninstall', '--yes');
    expect(textsOf().join('')).not.toMatch(/cc-blame|recorder/);
    for (const file of hooked) fs.rmSync(file, { force: true });
  });
  fc.assert(property, { ...seeded(25), endOnFailure: true });
});
