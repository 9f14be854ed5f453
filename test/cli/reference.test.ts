import fs from 'node:fs';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/command-names.ts';
import { World } from '../support/world.mjs';

const PAGE = new URL('../../docs/commands.md', import.meta.url);
const SOURCE = new URL('../../src/', import.meta.url);
const GENERATED = /(?<=<!-- Generated from --help[^>]*>\n).*(?=<!-- End of the generated part)/s;

test('docs/commands.md has the help of every command; `npx vitest run test/cli/reference -u` updates it', async () => {
  const folder = new World().folder('empty');
  const sections = [[], ...Object.keys(COMMANDS).map((name) => [name])].map(
    (command) => `\n## ${command[0] ?? 'cc-blame'}\n\n\`\`\`text\n${folder.text(...command, '--help')}\`\`\`\n`,
  );
  const page = fs.readFileSync(PAGE, 'utf8');
  expect(page).toMatch(GENERATED);
  await expect(page.replace(GENERATED, () => `${sections.join('')}\n`)).toMatchFileSnapshot('../../docs/commands.md');
});

test("docs/commands.md lists the same settings and variables of cc-blame's own as the source uses", () => {
  const source = fs
    .readdirSync(SOURCE, { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => fs.readFileSync(new URL(name, SOURCE), 'utf8'))
    .join('');
  const namesIn = (text, pattern) => new Set(text.match(pattern).map((name) => name.toLowerCase()));
  const used = namesIn(source, /(?<=')cc-blame\.(?!cjs)\w+(?=')|(?<=(?:env|variables)\.)CC_BLAME_\w+/g);
  const listed = namesIn(fs.readFileSync(PAGE, 'utf8'), /(?<=^\| `)(?:cc-blame\.|CC_BLAME_)\w+/gm);
  expect(listed).toEqual(used);
});
