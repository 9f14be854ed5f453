// One pass over what differs between systems. It needs no shell, so it also runs under Wine.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fireHook, HookedSession } from '../support/hooks.mjs';
import { onWindows } from '../support/platform.mjs';
import { Checkout, lines, World } from '../support/world.mjs';

const [OLD, NEW] = ['const rate = 1;', 'const rate = currentRate(region);'];
const FILE = 'src/tax rates.js';
const SHARE = '//server/share';

function expectAnswers(repo) {
  repo.claude('look the rate up').edit(FILE, OLD, NEW);
  repo.git('add', '-A');
  expect(repo.run('report', '--hook', '--fail-on', path.normalize('src/**')).status).toBe(1);
  repo.commit();
  for (const name of [path.normalize(FILE), path.resolve(repo.root, FILE)])
    expect(repo.json(name).files).toMatchObject([{ path: FILE, ranges: [{ actor: 'human' }, { actor: 'claude' }] }]);
  expect(repo.text('why', `${path.resolve(repo.root, FILE)}:2`)).toContain('look the rate up');
  expect(repo.text('log', '--path', path.normalize(FILE))).toContain(FILE);
  expect(repo.json('sessions').sessions).toHaveLength(1);
}

test('a CRLF checkout gets its answers, with paths in the system’s own spelling', () => {
  const repo = new World().repository({ [FILE]: lines('// rates', OLD) }, 'Zoë’s shop');
  repo.git('config', 'core.autocrlf', 'true');
  fs.rmSync(repo.path(FILE));
  repo.git('checkout', '.');
  expect(repo.read(FILE)).toContain('\r\n');
  expectAnswers(repo);
});

/** Wine starts no program in a network folder, so each goes there by itself. */
class OnShare extends Checkout {
  spawn(program, args, options) {
    const chdir = `data:text/javascript,process.chdir(${JSON.stringify(this.root)})`;
    const first = program === 'git' ? ['-C', this.root] : ['--import', chdir];
    return super.spawn(program, [...first, ...args], { ...options, cwd: this.world.home });
  }
}

test.runIf(onWindows && fs.existsSync(SHARE))('so does a repository on a network share', () => {
  const repo = new OnShare(new World(), fs.mkdtempSync(`${SHARE}/shop`).replaceAll('\\', '/'));
  repo.git('config', '--global', 'safe.directory', '*');
  repo.git('init', '-q');
  repo.write(FILE, lines('// rates', OLD));
  repo.commit();
  expectAnswers(repo);
  repo.world.time = null;
  new HookedSession(repo).during('make', () => repo.write('made.js', lines(NEW)));
  expect(repo.owners('made.js')).toEqual(['claude?']);
});

test('the hook that init installs sees a PowerShell command, with the store in its default folder', () => {
  const repo = new World({ start: null }).repository({ [FILE]: lines(OLD) });
  const { world } = repo;
  world.env.CC_BLAME_HOME = '';
  repo.text('init', '--yes');
  const { hooks } = JSON.parse(repo.read(`${world.claudeFolder}/settings.json`));
  const tool_input = { command: `Add-Content '${path.normalize(FILE)}' '${NEW}'` };
  const call = { session_id: 's', cwd: path.resolve(repo.root), tool_name: 'PowerShell', tool_use_id: 't', tool_input };
  const fire = (hook_event_name) =>
    fireHook(repo, hooks[hook_event_name][0].hooks[0], { input: JSON.stringify({ ...call, hook_event_name }) });
  fire('PreToolUse');
  repo.append(FILE, lines(NEW));
  expect(fire('PostToolUse')).toMatchObject({ status: 0, stdout: '', stderr: '' });
  expect(repo.verdicts(FILE)).toMatchObject([{ actor: 'human' }, { actor: 'claude', confidence: 'certain' }]);

  const { store, findings } = repo.json('doctor');
  expect(findings.filter(({ status }) => status !== 'ok')).toEqual([]);
  expect(path.relative(world.home, store.folder)).toMatch(/^(?:\.local.state|Library.Application Support).cc-blame$/);
  repo.text('forget', '--repo', '--yes');
  expect(repo.owners(FILE)).toEqual(['Dev', 'Dev']);
  repo.text('uninstall', '--yes');
  expect(fs.readdirSync(world.claudeFolder)).toEqual([]);
});

test('a damaged store is replaced, though some systems cannot rename over an open file', () => {
  const repo = new World().repository({ [FILE]: lines(OLD) });
  repo.claude().edit(FILE, OLD, NEW);
  repo.processText('archive');
  fs.rmSync(`${repo.world.claudeFolder}/projects`, { recursive: true });
  fs.writeFileSync(`${repo.world.storeFolder}/store.db`, Buffer.alloc(100), { flag: 'r+' });
  expect(repo.run(FILE).stderr + repo.run('archive').stderr).toContain('rebuilt with the 2 events');
  expect(repo.owners(FILE)).toEqual(['claude']);
});

test('a file called git.exe in the repository is not taken for git', () => {
  const repo = new World().repository({ [FILE]: lines(OLD) });
  repo.write('git.exe', 'not a program');
  expect(repo.owners(FILE)).toEqual(['Dev']);
  repo.world.time = null;
  new HookedSession(repo).during('make', () => repo.write('made.js', lines(NEW)));
  expect(repo.owners('made.js')).toEqual(['claude?']);
});

test('a commit of many long paths gets its report', () => {
  const repo = new World().repository({ [FILE]: lines(OLD) });
  for (let index = 0; index < 199; index++) repo.write(`${'package/'.repeat(20)}${index}.js`, lines(`// ${index}`));
  repo.git('add', '-A');
  expect(repo.json('report').files).toHaveLength(199);
});
