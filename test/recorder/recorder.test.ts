import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { readFailures } from '../../src/recorder/failures.ts';
import { onlyReads } from '../../src/recorder/read-only.ts';
import { editsOfEvent } from '../../src/store/edits.ts';
import { findEvents } from '../../src/store/events.ts';
import { listSourceFiles } from '../../src/store/source-files.ts';
import { afterSpoolIngest, filesBelow, HookedSession, RECORDER, runRecorder } from '../support/hooks.mjs';
import { onWindows } from '../support/platform.mjs';
import { cachedResults } from '../support/store.mjs';
import { lines, World } from '../support/world.mjs';

const FILES = { 'a.js': lines('one', 'two'), 'b.js': lines('three'), '.gitignore': lines('dist/') };

function start(files = FILES, options = {}) {
  const world = new World({ start: null });
  const repo = world.repository(files);
  return { world, repo, claude: new HookedSession(repo, options) };
}

/** Each edit that a session's shell commands made, and each gap, in a few words. */
function account(repo, session) {
  const short = (path) => path.replace(`${repo.root}/`, '').replace(repo.root, '.');
  const changed = ({ hunks = [] }) => hunks.flatMap((hunk) => hunk.lines.filter((line) => line[0] !== ' '));
  return afterSpoolIngest(repo.world, (store) =>
    findEvents(store, { session: session?.id, kinds: ['shell', 'gap'] }).flatMap((event) =>
      event.kind === 'gap'
        ? `gap ${short(event.path)}${event.ended === null ? ' (open)' : ''}`
        : editsOfEvent(store, event.id).map(({ path, content, strength }) =>
            [strength, content.form, short(path), ...changed(content)].join(' '),
          ),
    ),
  );
}

describe('around a shell command', () => {
  test('it sees what a script changed, and not what was uncommitted before', async () => {
    const { repo, claude } = start({ ...FILES, 'gen.sh': 'echo made >> a.js; echo new > "c d.js"; rm b.js\n' });
    repo.append('a.js', lines('by hand'));
    repo.write('notes.txt', lines('untracked'));
    claude.bash('sh gen.sh');
    expect((await account(repo)).sort()).toEqual([
      'likely delete b.js',
      'likely patch a.js +made',
      'likely patch c d.js +new',
    ]);
  });

  test.skipIf(onWindows)('a file with a line break in its name is not taken for new', async () => {
    const { repo, claude } = start({ 'a\n.js': lines('one', 'two') });
    claude.during('make', () => repo.append('a\n.js', lines('three')));
    expect(await account(repo)).toEqual(['likely patch a\n.js +three']);
  });

  test("git's settings and SHA-256 ids change nothing", async () => {
    const world = new World({ start: null });
    world.env.GIT_DEFAULT_HASH = 'sha256';
    const repo = world.repository({ 'a.js': lines('one', 'two'), 'src/b.js': lines('three') });
    const settings = 'color.ui=always status.showUntrackedFiles=no status.short=true core.abbrev=4 core.autocrlf=true';
    for (const setting of settings.split(' ')) repo.git('config', ...setting.split('='));
    new HookedSession(repo).during('make', () => {
      repo.write('a.js', 'one\r\ntwo\r\nmore\r\n');
      repo.write('src/größe.js', lines('new'));
    });
    expect(await account(repo)).toEqual(['likely patch a.js +more', 'likely patch src/größe.js +new']);
  });

  test('a command that fails has still made its changes', async () => {
    const { repo, claude } = start();
    claude.bash('sed -i s/one/ONE/ a.js && false');
    expect(await account(repo)).toEqual(['certain patch a.js -one +ONE']);
  });

  test('a change that the same command commits is seen, also in the first commit', async () => {
    const repo = new World({ start: null }).repository();
    const claude = new HookedSession(repo);
    claude.bash('seq 2 > a.js && git add . && git commit -qm First');
    claude.bash('sed -i s/1/one/ a.js && git commit -qam Second');
    expect(await account(repo)).toEqual(['likely patch a.js +1 +2', 'certain patch a.js -1 +one']);
  });

  test('paths are from the folder that the command began in', async () => {
    const { repo, claude } = start({ 'src/a.js': lines('one') });
    claude.during('cd src && sed -i s/one/ONE/ a.js', () => {
      repo.write('src/a.js', lines('ONE'));
      claude.recordedRoot = repo.path('src');
    });
    expect(await account(repo)).toEqual(['certain patch src/a.js -one +ONE']);
  });

  test('a move by a script is a copy', async () => {
    const { repo, claude } = start({ ...FILES, 'tidy.sh': 'mkdir lib; mv a.js lib/\n' });
    claude.bash('sh tidy.sh');
    expect((await account(repo)).sort()).toEqual(['likely copy lib/a.js', 'likely delete a.js']);
  });

  test('a file saved during a command that writes nothing is of unknown origin', async () => {
    const { repo, claude } = start();
    claude.during('npm test', () => repo.append('a.js', lines('by hand')));
    expect(await account(repo)).toEqual(['unknown patch a.js +by hand']);
  });

  test('a file saved while the command waited for permission is left out', async () => {
    const { repo, claude } = start();
    const id = claude.call('Bash', { command: 'make' });
    repo.append('a.js', lines('by hand'));
    await new Promise((resolve) => setTimeout(resolve, 2200));
    repo.append('b.js', lines('made'));
    claude.result(id, '', { duration_ms: 5 });
    expect(await account(repo)).toEqual(['likely patch b.js +made']);
  });

  test('of a file saved while it waited, a command has only what its text accounts for', async () => {
    const { repo, claude } = start({ ...FILES, 'old/c.js': lines('four') });
    const id = claude.call('Bash', { command: 'sed -i s/one/ONE/ a.js && sed -i s/three/THREE/ b.js && make' });
    repo.append('a.js', lines('by hand'));
    fs.rmSync(repo.path('old/c.js'));
    await new Promise((resolve) => setTimeout(resolve, 2200));
    repo.replace('a.js', 'one', 'ONE');
    repo.replace('b.js', 'three', 'THREE');
    claude.result(id, '', { duration_ms: 5 });
    expect(await account(repo)).toEqual(['certain command a.js', 'certain patch b.js -three +THREE', 'gap a.js']);
  });

  test('a write through a link is a change to its target', async () => {
    const { repo, claude } = start({ ...FILES, 'lib/c.js': lines('four') });
    fs.symlinkSync('a.js', repo.path('link.js'));
    fs.symlinkSync('lib', repo.path('linked'));
    claude.bash('echo x >> link.js').bash('sed -i s/four/FOUR/ linked/c.js');
    expect(await account(repo)).toEqual(
      expect.arrayContaining(['certain patch a.js +x', 'certain patch lib/c.js -four +FOUR']),
    );
  });

  test('text that git brings in, a file that is only staged and a rewrite with no change are nobody’s edit', async () => {
    const { repo, claude } = start();
    repo.git('checkout', '-qb', 'other');
    repo.append('a.js', lines('by a colleague'));
    repo.commit();
    repo.git('checkout', '-q', 'main');
    claude.bash('git merge other && echo done');
    repo.append('b.js', lines('by hand'));
    claude.bash('git stash').bash('git stash pop').bash('git add -A && git commit -qm Save');
    claude.bash('sed -i s/absent/x/ a.js');
    expect(await account(repo)).toEqual([]);
  });

  test('ignored files come from the command’s text, and one that stops being ignored is not new', async () => {
    const { repo, claude } = start();
    repo.write('dist/old.js', lines('by hand'));
    claude.bash('echo built > dist/out.js').bash('rm .gitignore');
    expect(await account(repo)).toEqual(['certain write dist/out.js', 'certain delete .gitignore']);
  });

  test('it watches a repository that the command enters from outside', async () => {
    const { world, repo } = start({ ...FILES, 'gen.sh': 'echo made >> a.js\n' });
    new HookedSession(world.folder('elsewhere')).bash('cd ../shop && sh gen.sh');
    expect(await account(repo)).toEqual(['likely patch a.js +made']);
  });

  test('it leaves the index, the refs and the objects as they were', () => {
    const { repo, claude } = start();
    repo.write('b.js', FILES['b.js']);
    const before = filesBelow(repo.path('.git'));
    claude.bash('echo more >> a.js; echo new > c.js');
    expect(filesBelow(repo.path('.git'))).toEqual(before);
  });

  test('overlapping sessions do not claim each other’s changes', async () => {
    const { repo, claude } = start();
    const other = new HookedSession(repo);
    claude.during('make', () => {
      other.edit('a.js', 'one', 'ONE').during('sleep 1', () => repo.write('made.js', lines('made')));
    });
    expect(await account(repo, claude)).toEqual(['likely patch made.js +made', 'gap a.js']);
    expect(await account(repo, other)).toEqual([]);
  });

  test.each([
    ['git status && git diff | head -20', true],
    ['cd src; grep -rn "a > b; rm x" . 2>/dev/null', true],
    ['find . -name "*.js" | sort | sed -n 1p', true],
    ['find . "-delete"', false],
    ['cat a > b', false],
    ['echo "$(rm a)"', false],
    ['sed -ni s/a/b/ a', false],
    ["sed -n '1,5w part.txt' a", false],
    ["sed 's/a/b/w out.txt' a", false],
    ["sed -n '/new row/p' a", true],
    ['ls\nmake', false],
    ['git commit -m x', false],
    ['git config -f .gitmodules submodule.lib.branch main', false],
    ['git config -f .gitmodules --get submodule.lib.url', true],
    ["ls # it's\nrm a # it's", false],
  ])('whether `%s` only reads: %s', (command, expected) => {
    expect(onlyReads(command)).toBe(expected);
  });
});

describe('around other tools', () => {
  const LINE = 'const total = price * quantity;';

  test.each([
    ['Skill', { skill: 'table' }, ['claude?']],
    ['mcp__serena__insert_after_symbol', { name_path: 'total', relative_path: 'a.js', body: LINE }, ['claude']],
    ['mcp__ide__rename_symbol', { symbol: 'sum', to: 'total' }, ['claude?']],
    ['mcp__ide__run_action', { action: { appends: [LINE] } }, ['claude']],
    ['mcp__browser__click', { element: 'Pay' }, ['unknown']],
    ['mcp__github__get_issue', { number: 1 }, ['Dev']],
  ])('a line that appears during %s', (tool, input, owners) => {
    const { repo, claude } = start(FILES, { transcript: true });
    const id = claude.call(tool, input);
    repo.append('a.js', lines(LINE));
    claude.result(id, 'OK');
    expect(repo.owners('a.js').slice(2)).toEqual(owners);
  });

  test.each([
    [{ cursor_version: '2.4.0' }, {}, 0],
    [{ transcript_path: 'C:\\Users\\dev\\.cursor\\projects\\shop\\agent-transcripts\\1.jsonl' }, {}, 0],
    [{ transcript_path: '/u/Code/User/workspaceStorage/1/GitHub.copilot-chat/transcripts/1.jsonl' }, {}, 0],
    [{}, { COPILOT_CLI: '1' }, 0],
    [{ transcript_path: '/home/dev/.claude/projects/-home-dev-copilot-chat/1.jsonl' }, { COPILOT_CLI: '1' }, 1],
  ])('Cursor’s and Copilot’s calls of the hook are not Claude’s: %j, %j', async (fields, env, count) => {
    const world = new World();
    const call = { tool_name: 'Write', tool_use_id: 't1', tool_input: { file_path: '/shop/a.js', content: LINE } };
    runRecorder(world, JSON.stringify({ hook_event_name: 'PostToolUse', ...call, ...fields }), env);
    expect(await afterSpoolIngest(world)).toHaveLength(count);
  });
});

describe('gaps', () => {
  test('running out of time is a gap, except for a command that only switches branches', async () => {
    const { repo, claude } = start(FILES, { env: { CC_BLAME_BUDGET_MS: '0.1' } });
    claude.during('git checkout other', () => {});
    expect(await account(repo)).toEqual([]);
    claude.during('make', () => repo.append('a.js', lines('made')));
    expect(await account(repo)).toEqual(['gap .']);
  });

  test('a command is a gap until it is seen to end, or to have been turned down', async () => {
    const { repo, claude } = start();
    const [ran, refused] = [claude.call('Bash', { command: 'make' }), claude.call('Bash', { command: 'make all' })];
    claude.call('Bash', { command: 'npm test' });
    expect(await account(repo)).toEqual(['gap .', 'gap .']);
    claude.result(ran, '');
    claude.failure(refused, 'Permission to use Bash with command make all has been denied.', {
      toolDenialKind: 'rule',
    });
    expect(await account(repo)).toEqual([]);
  });

  test('a snapshot that a power cut spoiled is a gap', async () => {
    const { world, repo, claude } = start();
    const folder = `${world.storeFolder}/snapshots`;
    claude.during('make', () => fs.writeFileSync(`${folder}/${fs.readdirSync(folder)[0]}`, '\0\0'));
    expect([await account(repo), readFailures(world.storeFolder)]).toEqual([['gap .'], []]);
  });

  test('a background command is a gap until its task is over', async () => {
    const { repo, claude } = start();
    claude.during('make', () => {}, { backgroundTaskId: 'b1' });
    claude.hook('Stop', { background_tasks: [{ id: 'b1', status: 'running' }] });
    expect(await account(repo)).toEqual(['gap . (open)']);
    repo.append('a.js', lines('made'));
    claude.hook('UserPromptSubmit', { prompt: '<task-notification><task-id>b1</task-id><event>built</event>' });
    expect(await account(repo)).toEqual(['gap . (open)']);
    claude.hook('UserPromptSubmit', { prompt: '<task-notification><task-id>b1</task-id><status>completed</status>' });
    repo.append('b.js', lines('by hand'));
    expect(await account(repo)).toEqual(['gap a.js']);
  });

  test.each([
    ['a task that a stop no longer lists', 'make', { backgroundTaskId: 'b1' }, 'Stop'],
    ['a task whose session ends', 'make', { backgroundTaskId: 'b1' }, 'SessionEnd'],
    ['a program left running with &', 'make &', {}, 'SessionEnd'],
  ])('%s leaves no gap where nothing changed', async (_, command, details, event) => {
    const { world, repo, claude } = start();
    claude.during(command, () => {}, details).hook(event, { background_tasks: [] });
    repo.append('a.js', lines('by hand'));
    expect(await account(repo)).toEqual([]);
    expect(fs.readdirSync(`${world.storeFolder}/snapshots`)).toEqual([]);
  });

  test('a monitor is a background command, whose gap covers only the file that it names', async () => {
    const { repo, claude } = start();
    claude.result(claude.call('Monitor', { command: 'sleep 200; date >> a.js' }), '', { taskId: 'm1' });
    expect(await account(repo)).toEqual(['certain command a.js', 'gap a.js (open)']);
    claude.hook('Stop', { background_tasks: [] });
    expect(await account(repo)).toEqual(['certain command a.js']);
  });

  test.each([
    ['when the next prompt comes', (claude) => claude.prompt('Do it another way')],
    ['when a question is asked', () => {}],
  ])('a command stopped with Esc is compared %s, and has only what was saved while it ran', async (_, next) => {
    const { repo, claude } = start(FILES, { transcript: true });
    const id = claude.call('Bash', { command: 'make' });
    repo.append('a.js', lines('made'));
    claude.interrupt(id);
    await new Promise((resolve) => setTimeout(resolve, 700));
    repo.append('b.js', lines('by hand'));
    next(claude);
    repo.text('archive');
    expect(await account(repo)).toEqual(['likely patch a.js +made', 'gap b.js']);
  });

  test('a command that was turned down with no word to the recorder claims nothing', async () => {
    const { repo, claude } = start();
    claude.call('Bash', { command: 'make' });
    repo.append('a.js', lines('by hand'));
    claude.prompt('Do not run that');
    expect(await account(repo)).toEqual(['gap a.js']);
  });

  test('from inside a command, as in a git hook, its changes so far are seen', async () => {
    const { repo, claude } = start();
    claude.call('Bash', { command: 'make && git commit -a' });
    repo.append('a.js', lines('made'));
    repo.world.env.CLAUDE_CODE_SESSION_ID = claude.id;
    expect(await account(repo)).toEqual(['likely patch a.js +made']);
    delete repo.world.env.CLAUDE_CODE_SESSION_ID;
    expect(await account(repo)).toContain('gap .');
  });
});

describe('the spool', () => {
  test('a subagent’s calls and a notification’s belong to the prompt that caused them', async () => {
    const { world, claude } = start();
    const first = claude.promptId;
    const agent = Object.assign(Object.create(claude), { agentId: 'a1' }).hook('SubagentStart');
    claude.prompt('Something else');
    const second = claude.promptId;
    agent.edit('a.js', 'one', 'ONE');
    claude.promptId = 'notified';
    claude.hook('UserPromptSubmit', { prompt: '<task-notification>' }).edit('b.js', 'three', 'THREE');
    const events = await afterSpoolIngest(world);
    expect(events.map(({ kind, prompt }) => [kind, prompt])).toEqual([
      ['prompt', first],
      ['subagent', first],
      ['prompt', second],
      ['edit', first],
      ['edit', second],
    ]);
  });

  test('output and sensitive files never enter it, and secrets leave with ingestion', async () => {
    const token = `ghp_${'a1B2'.repeat(9)}`;
    const { world, repo, claude } = start({
      ...FILES,
      '.env': 'DB=first-value\n',
      'gen.sh': 'echo K=third-value >> .env',
    });
    claude.read('a.js').edit('.env', 'first-value', 'second-value').bash('sh gen.sh');
    claude.prompt(`Use ${token}`).bash(`true ${token}`);
    const everything = () => Object.values(filesBelow(world.storeFolder)).join();
    expect(everything()).not.toMatch(/-value|two/);
    expect(await account(repo)).toEqual(['likely touch .env']);
    expect(everything()).not.toContain(token);
    expect(fs.readdirSync(`${world.storeFolder}/spool`)).toEqual([]);
    expect(fs.readdirSync(`${world.storeFolder}/snapshots`)).toEqual([]);
  });

  test('sixteen writers at once lose no record', async () => {
    const { world, repo } = start();
    const write = (index) =>
      new Promise((resolve) => {
        const tool_input = { file_path: repo.path(`${index}.js`), content: `${index}\n`.repeat(100_000) };
        const payload = { hook_event_name: 'PostToolUse', tool_name: 'Write', tool_use_id: `t${index}`, tool_input };
        execFile(process.execPath, [RECORDER], { env: world.env }, resolve).stdin.end(JSON.stringify(payload));
      });
    await Promise.all(Array.from({ length: 16 }, (_, index) => write(index)));
    expect(await afterSpoolIngest(world, (store) => findEvents(store, { kinds: ['edit'] }))).toHaveLength(16);
  });

  test('a damaged record is counted, and one from a newer version is kept for it', async () => {
    const { world } = start();
    const spool = `${world.storeFolder}/spool`;
    fs.writeFileSync(`${spool}/1-cut.json`, '{"v":1,"ti');
    fs.writeFileSync(`${spool}/2-newer.json`, '{"v":2}');
    expect(await afterSpoolIngest(world, (store) => listSourceFiles(store, 'spool')[0].damaged)).toBe(1);
    expect(fs.readdirSync(spool)).toEqual(['2-newer.json']);
  });

  test('it is archived in the background when a turn ends', async () => {
    const { world, claude } = start();
    fs.rmSync(`${world.storeFolder}/archived`);
    claude.hook('Stop');
    await vi.waitFor(() => expect(fs.readdirSync(`${world.storeFolder}/spool`)).toEqual([]), 30_000);
    expect((await afterSpoolIngest(world)).map(({ kind }) => kind)).toEqual(['prompt', 'stop']);
  });

  test("the session's repository is then prepared for the next report", async () => {
    const { world, claude } = start();
    claude.edit('a.js', 'two', 'const total = items.reduce(addPrice, 0);');
    fs.rmSync(`${world.storeFolder}/archived`);
    claude.hook('Stop');
    // The commit that added the file, and the uncommitted change.
    await vi.waitFor(() => expect(cachedResults(world, 'change').length).toBeGreaterThanOrEqual(2), 30_000);
  });
});

describe('it only watches', () => {
  const SILENT = { status: 0, stdout: '', stderr: '' };

  test('garbage is logged without being quoted', () => {
    const world = new World();
    for (const input of ['', 'hunter2 {', '[]', '\0\xff']) expect(runRecorder(world, input)).toMatchObject(SILENT);
    const messages = readFailures(world.storeFolder).map(({ message }) => message);
    expect(messages).toEqual(Array(4).fill('the input is not a Claude Code hook payload'));
  });

  test('payloads of the wrong shape break neither it nor ingestion', async () => {
    const world = new World();
    const odd = { tool_use_id: '../x', tool_input: 7, tool_calls: [1], cwd: {}, duration_ms: 1e99, prompt: [] };
    for (const hook_event_name of ['PostToolUse', 'PostToolBatch', 'UserPromptSubmit', 'constructor']) {
      const payload = JSON.stringify({ hook_event_name, tool_name: 'Bash', ...odd });
      expect(runRecorder(world, payload)).toMatchObject(SILENT);
    }
    expect((await afterSpoolIngest(world)).map(({ kind }) => kind)).toEqual(['shell']);
  });

  test('it is silent with nowhere to write, and without git', async () => {
    const { world, repo } = start();
    const payload = JSON.stringify({ hook_event_name: 'Stop' });
    expect(runRecorder(world, payload, { CC_BLAME_HOME: repo.path('a.js/store') })).toMatchObject(SILENT);
    new HookedSession(repo, { env: { PATH: '/nowhere' } }).during('make', () => {});
    expect(await account(repo)).toEqual(['gap .']);
  });
});
