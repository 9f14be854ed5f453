import { expect, test } from 'vitest';
import { logCall } from '../support/audit-log.mjs';
import { NOTE, shop, TAX } from '../support/cart.mjs';
import { HookedSession } from '../support/hooks.mjs';
import { onWindows } from '../support/platform.mjs';
import { bytesOnDisk } from '../support/store.mjs';
import { DAY, lines, World } from '../support/world.mjs';

const CONTROLS = '\x1b[2J\x1b]0;title\x07\x9b31m\b\r\u202e';
const controlsIn = (text) => text.replace(/[\n\t]/g, '').match(/[\p{Cc}\u202e]/gu) ?? [];
const TOKEN = `ghp_${'Zq7x'.repeat(9)}`;
const PASSWORD = 'Tr0ub4dor-made-up';

/** What each call prints, as text and as JSON. */
function outputs(repo, calls, status = 0) {
  return calls.flatMap((args) =>
    [args, [...args, '--json']].map((call) => {
      const result = repo.ask(...call);
      expect(result, call.join(' ')).toMatchObject({ status });
      return [call.join(' '), result.stdout + result.stderr];
    }),
  );
}

test.skipIf(onWindows)('control characters in prompts, paths, names and code never reach the output as such', () => {
  const file = `odd${CONTROLS}.js`;
  const repo = shop({ [`old${file}`]: lines('one', 'two', 'three') });
  repo.git('mv', `old${file}`, file);
  repo.commit(`Subject ${CONTROLS}.`, { name: `Ana ${CONTROLS} Ruiz`, email: 'ana@example.com' });
  const session = repo.claude(`prompt ${CONTROLS}`).title(`title ${CONTROLS}`).read(file);
  session.subagent(
    `task ${CONTROLS}`,
    (agent) => agent.edit(file, 'two', `const code = "${CONTROLS}";`),
    `type${CONTROLS}`,
  );
  session.bash(`echo 'printed by a command ${CONTROLS}.' >> '${file}'`);

  const calls = [
    [file],
    ['.'],
    ['report'],
    ['why', `${file}:1-4`],
    ['history', file],
    ['history', '--grep', '\x1b[2J', file],
  ];
  for (const [call, text] of outputs(repo, calls)) expect(controlsIn(text), call).toEqual([]);
  for (const [call, text] of outputs(repo, [[`no${file}`], ['report', file], [`--${file}`]], 2))
    expect(controlsIn(text), call).toEqual([]);
  repo.git('add', '-A');
  const { stdout, stderr } = repo.ask('report', '--hook', '--fail-on', '*.js');
  expect(controlsIn(stdout + stderr)).toEqual([]);
  expect(repo.json(file).files[0].path).toBe(file);
});

test('secrets in prompts, titles, tasks and commands reach no output, nor the store', () => {
  const repo = shop();
  const session = repo.claude(`deploy with ${TOKEN}`).title(`Use ${TOKEN}`);
  session.subagent(`the password is ${PASSWORD}`, (agent) =>
    agent.write('deploy.js', lines('export const target = process.env.DEPLOY_TARGET;')),
  );
  session.bash(`DB_PASSWORD=${PASSWORD} true; echo 'export const deployedAt = Date.now();' >> deploy.js`);
  const calls = [['deploy.js'], ['report'], ['why', 'deploy.js:1-2'], ['history', 'deploy.js']];
  const secret = new RegExp(`${TOKEN.slice(0, 12)}|${PASSWORD}`);
  for (const [call, text] of outputs(repo, calls)) expect(text, call).not.toMatch(secret);
  expect(secret.test(bytesOnDisk(repo.world))).toBe(false);
  expect(repo.owners('deploy.js')).toEqual(['claude', 'claude']);
});

const ACTIVITY = [['log', '--all'], ['sessions'], ['sessions', 'last'], ['surprises', '--all'], ['archive']];

/** A history in which all three sources hold `text` wherever a person or Claude can put it. */
function historyWith(text, name) {
  const world = new World({ start: null });
  const repo = shop({ '.gitignore': lines('*.out') }, world, name);
  const other = repo.claude(`first ${text}`).read('cart.js');
  const session = new HookedSession(repo, { transcript: true }).prompt(`deploy ${text}`).title(`Title ${text}`);
  session.hook('InstructionsLoaded', { file_path: repo.path(`${name}.md`) });
  session.subagent(`task ${text}`, (agent) => agent.write(`${name}.js`, TAX).read(`${name}.js`));
  session.write(`${name}.out`, 'ignored').write(`../${name}.txt`, 'outside');
  session.during(`./generate '${text}'`, () => repo.append('cart.js', lines(NOTE)));
  session.result(session.call('WebFetch', { url: `https://example.com/?q=${text}` }), text);
  session.denied('Bash', { command: `curl ${text}` });
  const yesterday = new Date(Date.now() - DAY).toISOString();
  repo.write(
    '../.claude/audit.log',
    lines(
      `[${yesterday}] Bash ${JSON.stringify({ command: `login ${text}` })}`,
      `${yesterday} | Bash | publish ${text}`,
    ),
  );
  repo.commit();
  repo.git('remote', 'add', 'origin', world.clone(repo, 'origin.git', '--bare').root);
  const calls = [
    ...ACTIVITY,
    ['compare', other.id, session.id],
    ['why', 'cart.js:8'],
    ['push', '--dry-run', '--with-prompts'],
  ];
  const plain = [
    ['doctor'],
    ['export', 'HEAD'],
    ['report', 'HEAD', '--format', 'markdown', '--with-prompts'],
    ['init', '--dry-run'],
  ];
  const texts = [
    ...outputs(repo, calls),
    ...plain.map((args) => {
      const { stdout, stderr } = repo.ask(...args);
      return [args[0], stdout + stderr];
    }),
  ];
  return { repo, texts };
}

test.skipIf(onWindows)('control characters reach no other command’s output either, from any source', () => {
  const { texts } = historyWith(CONTROLS, `odd${CONTROLS}`);
  expect(texts.filter(([, text]) => controlsIn(text).length).map(([call]) => call)).toEqual([]);
  expect(texts[0][1]).toMatch(/deploy[\s\S]*generate/);
});

test('secrets reach no other command’s output either, from any source, nor a page, the spool or the store', () => {
  const { repo, texts } = historyWith(TOKEN, 'tax');
  repo.text('--html', '../page.html');
  const places = [...texts, ['page', repo.read('../page.html')], ['store', bytesOnDisk(repo.world)]];
  expect(places.filter(([, text]) => text.includes(TOKEN.slice(0, 12))).map(([place]) => place)).toEqual([]);
  for (const word of ['deploy', 'login', 'publish']) expect(texts[1][1]).toContain(`${word} [redacted]`);
});

test.for(['Write', 'Edit', 'Bash'])("a line with a secret that Claude wrote by %s is still Claude's", (tool) => {
  const [first, held] = [lines('// Settings.'), `export const githubToken = "${TOKEN}";`];
  const repo = shop({ 'settings.js': first });
  const session = repo.claude();
  if (tool === 'Write') session.write('settings.js', first + lines(held));
  if (tool === 'Edit') session.edit('settings.js', first, first + lines(held));
  if (tool === 'Bash') session.bash(`echo '${held}' >> settings.js`);
  repo.append('settings.js', lines(`export const backupToken = "ghp_${'Yp6w'.repeat(9)}";`));
  repo.commit();
  expect(repo.verdicts('settings.js').map(({ actor }) => actor)).toEqual(['human', 'claude', 'human']);
  repo.git('rm', '-q', 'settings.js');
  expect(repo.text('history', 'settings.js', '--json')).not.toContain(TOKEN);
});

test("a secret that a person put in place of Claude's placeholder is never certain to be Claude's", () => {
  const repo = shop();
  repo
    .claude()
    .write(
      'settings.js',
      lines('export const region = "eu-central";', 'export const githubToken = "your-token-here";'),
    );
  repo.replace('settings.js', 'your-token-here', TOKEN);
  expect(repo.owners('settings.js')).toEqual(['claude', expect.stringMatching(/^(claude\?|mixed|Dev)$/)]);
});

test('an ignored .env has a history, though none of its text is kept', () => {
  const repo = shop({ '.gitignore': lines('.env') });
  const content = lines('SHOP_SIGNING=plain-looking-value');
  const session = repo.claude('set up the environment');
  logCall(repo.world, 'Write', { file_path: repo.path('.env'), content });
  session.write('.env', content);
  expect(repo.json('history', '.env').entries).toMatchObject([{ session: session.id }]);
  expect(repo.verdicts('.env')[0].actor).toBe('claude');
  expect(bytesOnDisk(repo.world).includes('plain-looking')).toBe(false);
});
