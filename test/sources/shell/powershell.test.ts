import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeCall } from '../../../src/sources/agents/claude-code/tool-call.ts';
import { findCallEffects } from '../../../src/sources/agents/common/call-effects.ts';
import { findCallEdits } from '../../../src/sources/shell/edits.ts';

const CWD = 'C:\\work\\shop';
// Without a comparison the command comes from a transcript, and with one from the recorder.
const findEdits = (command, observed) =>
  observed
    ? findCallEdits(findCallEffects('PowerShell', { command }, CWD), { succeeded: true, observed })
    : describeCall({ name: 'PowerShell', input: { command }, outcome: 'ok', cwd: CWD }).edits;
const run = (command, observed) =>
  findEdits(command, observed).map(({ path, content, strength }) => {
    const text = content.text ?? content.texts?.join('|');
    return [content.reach ?? content.form, path.replace('c:/work/shop/', ''), observed && strength, text]
      .filter(Boolean)
      .join(' ');
  });

test.each([
  ["Add-Content a.js 'it''s one'", ["texts a.js it's one\n"]],
  ['Set-Content -Encoding utf8 -Value "one`n`$two" -Path src\\a.js', ['write src/a.js one\n$two\n']],
  ["set-content 'C:\\work\\shop\\a.js' one, two", ['write a.js one\ntwo\n']],
  ["@'\nconst a = `\\n`; # kept\n'@ | Out-File -FilePath a.js -Append", ['texts a.js const a = `\\n`; # kept\n']],
  ['$Text = @"\none\n"@\nSet-Content a.js $text -NoNewline', ['write a.js one']],
  ["cd src; 'one' > a.js; echo two >> b.js", ['write src/a.js one\n', 'texts src/b.js two\n']],
  ['Set-Content a.js "built $(Get-Date)"', ['any a.js built ']],
  ["(Get-Content a.js) -replace 'a', 'b' | Set-Content a.js", ['any a.js']],
  ['Remove-Item -Recurse -Force old, b.js', ['delete old', 'delete b.js']],
  ['Move-Item a.js -Destination b.js', ['copy b.js', 'delete a.js']],
  ['git.exe checkout -- a.js 2>&1 | Out-Null', ['restore a.js']],
  ['Remove-Item a.js -WhatIf', []],
  ['Remove-Item src -Recurse -Include *.tmp', []],
  ['Get-ChildItem | ForEach-Object { Remove-Item a.js }', []],
  ["git commit -m @'\nSet-Content a.js one\n'@", []],
  ['npm test > $null # Remove-Item a.js', []],
])('from its text: %s', (command, edits) => expect(run(command)).toEqual(edits));

test.each([
  ['git merge --squash ana', []],
  ['git stash; npm test; if ($?) { git stash pop }', []],
  ['npm test 2>&1 | Select-Object -Last 5', ['patch a.js unknown']],
  ['& .\\generate.ps1', ['patch a.js likely']],
  ["Add-Content a.js 'x'", ['patch a.js certain']],
  ["[IO.File]::AppendAllText('a.js', $text)", ['patch a.js likely']],
])('a change during %s', (command, edits) => {
  const files = [{ path: 'c:/work/shop/a.js', change: 'modified', hunks: [{ start: 1, lines: ['+x'] }] }];
  expect(run(command, { files, shared: false })).toEqual(edits);
});

test('any text is survived', () => {
  const parts = fc.constantFrom(
    ..."Set-Content if $x = a.js -Value @'\n \n'@ ' \" ` ( ) { } | ; , > && & *".split(' '),
    ' ',
  );
  fc.assert(
    fc.property(fc.array(parts, { maxLength: 30 }), (words) => {
      for (const edit of run(words.join(' '))) expect(edit).not.toContain('UNKNOWN');
    }),
  );
});
