import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { HookedSession } from '../support/hooks.mjs';
import { bytesOnDisk } from '../support/store.mjs';
import { lines, World } from '../support/world.mjs';

const COMMITTED = lines('export function total(items) {', '\treturn items.reduce(addPrice, 0);', '}');
const TYPED = lines('export function count(items) {', '\treturn items.reduce(addQuantity, 0);', '}');
const ADDED = lines('export function tax(amount) {', '\treturn Math.round(amount * TAX_RATE);', '}');
const TEXT = COMMITTED + TYPED + ADDED;
/** One letter for each line: `C` is certainly Claude's, `c` likely Claude's, and `h` a person's. */
const [EXACT, GUESSED, BLIND] = ['hhhhhhCCC', 'hhhcccccc', 'hhhCCCCCC'];

const heredoc = (file, text = TEXT) => `cat > ${file} <<'END'\n${text}END`;
const letterOf = ({ actor, confidence }) => (actor !== 'claude' ? actor[0] : confidence === 'certain' ? 'C' : 'c');
const pictureOf = (repo, file) => repo.verdicts(file).map(letterOf).join('');

/** A repository in which the person has added to each file, and not committed. */
function start(files, world = new World()) {
  const repo = world.repository({
    ...Object.fromEntries(files.map((file) => [file, COMMITTED])),
    'notes.md': 'Notes\n',
  });
  for (const file of files) repo.append(file, TYPED);
  return repo;
}

/** Plays each case in a session of its own, on a file of its own. `FILE` stands for the file's name. */
function expectPictures(cases, play, options = {}) {
  const files = cases.map((_, index) => `case${index}/cart${index}.js`);
  const repo = start(files);
  for (const [index, [name, , steps]] of cases.entries()) {
    const session = repo.claude('Add tax', options);
    (steps ?? play)(
      session,
      files[index],
      name.replaceAll('FILE', files[index]).replaceAll('DIR', `case${index}`),
      repo,
    );
    expect(repo.read(files[index]), name).toBe(TEXT);
  }
  repo.commit();
  const pictures = cases.map(([name], index) => `${pictureOf(repo, files[index])} ${name}`);
  expect(pictures).toEqual(cases.map(([name, picture]) => `${picture} ${name}`));
}

test('an overwrite owns only what it changed from the text that a command had printed', () => {
  const cases = [
    ['cat FILE', EXACT],
    ['cat -n FILE', EXACT],
    ['cd DIR && nl -ba *.js | sed -n 1,200p; ls', EXACT],
    ["sed -n '1,200p' FILE", EXACT],
    ['head -n 50 FILE', EXACT],
    ['tail -50 FILE', EXACT],
    ['head -50 notes.md FILE', EXACT],
    ['cat notes.md FILE', EXACT],
    ['for f in FILE notes.md; do echo "== $f"; cat "$f"; done', EXACT],
    ['git status --short; cat FILE 2>/dev/null || echo none', EXACT],
    ['if [ -f FILE ]; then cat < FILE; fi', EXACT],
    ["sed -n 1,4p FILE; echo ---; sed -n '5,$p' FILE", EXACT],
    ['head -n 2 FILE', GUESSED],
    ['tail -n 3 FILE', 'hhhhhhccc'],
    ['cat FILE | tr a-z A-Z', GUESSED],
    ['grep -n addQuantity FILE', 'hhhchcccc'],
    ['grep -rn addQuantity DIR', 'hhhchcccc'],
    ['git diff DIR', 'hhhhhhccc'],
    ['cat DIR/*.js', 'hhhcccCCC'],
    [`node -p "fs.readFileSync('FILE', 'utf8')"`, 'hhhcccCCC'],
    ['cat notes.md; ls FILE', BLIND],
    ['cat FILE | wc -l', BLIND],
    ['cat FILE > /dev/null; grep -c items FILE', BLIND],
    ['grep nothing FILE; true', BLIND],
  ];
  expectPictures(cases, (session, file, command) => session.bash(command).bash(heredoc(file)));
});

test('every way of writing a whole file is compared with it', () => {
  const mcpWrite = (session, file, _, repo) => {
    const id = session.read(file).call('mcp__files__write_file', { path: repo.path(file), content: TEXT });
    repo.write(file, TEXT);
    session.result(id, 'Written');
  };
  const cases = [
    [`tee FILE <<'END'\n${TEXT}END`, EXACT],
    [`printf '%s' '${TEXT}' > FILE`, EXACT],
    [`rm FILE\n${heredoc('FILE')}`, EXACT],
    [`${heredoc('FILE.tmp')}\nmv FILE.tmp FILE`, EXACT],
    [`python3 - <<'END'\nopen('FILE', 'w').write('''${TEXT}''')\nEND`, EXACT],
    ['a Write', EXACT, (session, file) => session.bash(`cat ${file}`).write(file, TEXT)],
    ['a Write after rm', EXACT, (session, file) => session.read(file).bash(`rm ${file}`).write(file, TEXT)],
    ['an MCP tool', EXACT, mcpWrite],
    [
      'a Write that is moved later',
      EXACT,
      (session, file) => session.read(file).write(`${file}.new`, TEXT).bash(`mv ${file}.new ${file}`),
    ],
  ];
  expectPictures(cases, (session, file, command) => session.bash(`cat ${file}`).bash(command), { inputsOnly: true });
});

test('the text is followed through the session', () => {
  const answer = (session, file, output) => session.result(session.call('Bash', { command: `cat ${file}` }), output);
  const saved = (session, file, text) => {
    const output = session.transcript.replace(/\.jsonl$/, '/tool-results/long.txt');
    fs.mkdirSync(path.dirname(output), { recursive: true });
    if (text) fs.writeFileSync(output, text);
    return answer(session, file, `<persisted-output>\nOutput too large (1MB). Full output saved to: ${output}\n`);
  };
  const cases = [
    ['from a subagent', EXACT, (session, file) => session.subagent('Look', (agent) => agent.read(file))],
    ['through an edit', EXACT, (session, file) => session.read(file).edit(file, TYPED, TYPED + ADDED)],
    ['through an append', EXACT, (session, file) => session.read(file).bash(`echo -n '${ADDED}' >> ${file}`)],
    ['through a write', EXACT, (session, file) => session.read(file).bash(heredoc(file, `${TEXT}// draft\n`))],
    ['from a saved output', EXACT, (session, file) => saved(session, file, COMMITTED + TYPED)],
    ['from a saved output that is gone', GUESSED, (session, file) => saved(session, file, null)],
    [
      'from a cut output',
      GUESSED,
      (session, file) => answer(session, file, `${COMMITTED}\n... [3 lines truncated] ...`),
    ],
    [
      'from the notice of an outside change',
      EXACT,
      (session, file, _, repo) => {
        answer(session, file, COMMITTED);
        const snippet = TYPED.replace(/^(?=.)/gm, '4\t');
        session.record({
          type: 'attachment',
          attachment: { type: 'edited_text_file', filename: repo.path(file), snippet },
        });
      },
    ],
  ].map(([name, picture, show]) => [
    name,
    picture,
    (session, file, ...rest) => {
      show(session, file, ...rest);
      session.bash(heredoc(file));
    },
  ]);
  const toSubagent = (session, file) => session.read(file).subagent('Add tax', (agent) => agent.bash(heredoc(file)));
  expectPictures([...cases, ['to a subagent', EXACT, toSubagent]]);
});

test('a question between the reading and the writing changes nothing, and no text that was only read is stored', () => {
  const repo = start(['cart.js']);
  repo.write('plan.md', 'A plan that Claude only reads.\n');
  const session = repo.claude().bash('cat plan.md').bash('cat cart.js');
  expect(pictureOf(repo, 'cart.js')).toBe('hhhhhh');
  session.prompt('Go on').bash(heredoc('cart.js'));
  repo.commit();
  expect(pictureOf(repo, 'cart.js')).toBe(EXACT);
  const stored = bytesOnDisk(repo.world);
  expect(stored).toContain('TAX_RATE');
  expect(stored).not.toContain('only reads');
});

test.for([
  ['a heredoc', (session, text) => session.bash('cat cart.js').bash(heredoc('cart.js', text))],
  ['a Write', (session, text) => session.read('cart.js').write('cart.js', text)],
])('%s that keeps both sides of a conflict owns none of their lines', ([, resolve]) => {
  const repo = start(['cart.js']);
  const [ours, theirs] = [TYPED, ADDED].map((text) => text.replace(/}\n$/, ''));
  repo.write('cart.js', `${COMMITTED}<<<<<<< HEAD\n${ours}=======\n${theirs}>>>>>>> tax\n}\n`);
  resolve(repo.claude(), TEXT);
  expect(pictureOf(repo, 'cart.js')).toBe('hhhhhhhhh');
});

test('a heredoc with a part that only the shell knew proves only the lines that were not shown', () => {
  const repo = start(['cart.js']);
  repo
    .claude()
    .bash('cat cart.js')
    .bash(`cat > cart.js <<END\n${TEXT.replace('0', '$(echo 0)')}END`);
  repo.commit();
  expect(pictureOf(repo, 'cart.js')).toBe('hhhcccCCC');
});

test.for([
  ['a second overwrite', heredoc('cart.js'), EXACT],
  ['an append', heredoc('cart.js', TYPED + ADDED).replace('>', '>>'), GUESSED],
])(
  'lines that an overwrite dropped are not proven to be Claude’s by %s that brings them back',
  ([, command, picture]) => {
    const repo = start(['cart.js']);
    repo.claude().bash('cat cart.js').bash(heredoc('cart.js', COMMITTED)).bash(command);
    expect(pictureOf(repo, 'cart.js')).toBe(picture);
  },
);

test('why says that the earlier text is missing', () => {
  const repo = start(['cart.js']);
  repo.claude().bash('head -1 cart.js').bash(heredoc('cart.js'));
  expect(repo.verdicts('cart.js')[4]).toMatchObject({ actor: 'claude', confidence: 'likely', basis: 'overwritten' });
});

test.for(['transcript', 'recorder'])(
  'a file that is moved into place keeps its owners when the %s is read first',
  (first) => {
    const repo = start(['cart.js'], new World({ start: null }));
    const session = new HookedSession(repo, { transcript: true });
    session.bash('cat cart.js').write('next.js', TEXT).bash('mv next.js cart.js');
    const late = first === 'recorder' ? session.transcript : path.join(repo.world.storeFolder, 'spool');
    fs.renameSync(late, `${late}.aside`);
    repo.verdicts('cart.js');
    fs.renameSync(`${late}.aside`, late);
    expect(pictureOf(repo, 'cart.js')).toBe(EXACT);
  },
);
