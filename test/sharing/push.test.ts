import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { logCall } from '../support/audit-log.mjs';
import { isLegalName, onWindows } from '../support/platform.mjs';
import { watchedGit } from '../support/slow-git.mjs';
import { cachedResults } from '../support/store.mjs';
import { CART, helper, ship, Team } from '../support/team.mjs';
import { ANA, DEV, LAUNCHER, lines, World } from '../support/world.mjs';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const CLAUDE = Array(7).fill('claude');

function teamWithWork(prompt = 'add discounts') {
  const team = new Team();
  const session = team.ana.claude(prompt).write('discount.js', helper('discount'));
  return { team, ana: team.ana, session };
}

describe('push and pull', () => {
  test("a teammate's blame, report and why name Ana's Claude, and only after a pull", () => {
    const { team, ana, session } = teamWithWork();
    ship(ana);
    const dev = team.join();
    expect(dev.owners('discount.js')).toEqual(Array(7).fill('Ana Ruiz'));
    expect(dev.text('pull')).toContain('Ana Ruiz <ana@example.com>: 7 lines in 1 file and 1 commit, 1 session');
    expect(dev.json('discount.js').files[0].ranges).toMatchObject([
      { start: 1, end: 7, actor: 'claude', confidence: 'certain', source: 'shared', sharedBy: ANA },
    ]);
    expect(dev.verdicts('discount.js')[0]).toMatchObject({ session: session.id, model: 'claude-opus-5-6' });
    expect(dev.text('discount.js')).toContain(`Ana's Claude ${session.id.slice(0, 8)}`);
    expect(dev.text('why', 'discount.js:2')).toContain("Ana Ruiz's Claude wrote");
    expect(dev.json('report', 'HEAD').files[0].added.claude).toBe(7);
    dev.git('pack-refs', '--all');
    fs.rmSync(dev.path('.git/refs/cc-blame'), { recursive: true, force: true });
    expect(dev.owners('discount.js')).toEqual(CLAUDE);
    dev.git('config', 'cc-blame.useShared', 'false');
    expect(dev.owners('discount.js')).not.toContain('claude');
  });

  test('a dry run is recorded without prompts, and gives way to late evidence and to forgetting', () => {
    const { team, ana, session } = teamWithWork('a private wish');
    const late = ana.claude().write('tax.js', helper('tax'));
    fs.renameSync(late.transcript, `${late.transcript}.away`);
    ana.commit();
    ana.git('push', '-q');
    const rehearse = () => ana.text('push', '--dry-run', '--with-prompts');
    const first = rehearse();
    expect([first, rehearse()]).toEqual([expect.stringContaining('7 lines in 1 file'), first]);
    if (!onWindows) {
      const git = watchedGit(ana.world);
      expect(ana.askWith({ env: git.env }, 'push', '--dry-run').stdout).toContain('7 lines in 1 file');
      expect(git.calls().filter((call) => call.endsWith('cat-file --batch'))).toEqual([]);
    }
    const cached = JSON.stringify(cachedResults(ana.world, 'query'));
    expect([session.id, 'private wish'].filter((text) => cached.includes(text))).toEqual([session.id]);
    fs.renameSync(`${late.transcript}.away`, late.transcript);
    expect(rehearse()).toContain('14 lines in 2 files');
    ana.text('forget', '--session', session.id, '--yes');
    ana.text('push');
    expect([session.id, late.id].filter((id) => team.published().includes(id))).toEqual([late.id]);
  });

  test("settings that change git's output, and a German locale, change nothing", () => {
    const settings = `color.ui=always color.remote=always diff.noprefix=true diff.external=false log.showSignature=true
      log.follow=true core.autocrlf=true core.abbrev=4 fetch.output=compact fetch.prune=true push.default=nothing`;
    const team = new Team();
    const [ana, dev] = [team.ana, team.join()];
    for (const clone of [ana, dev]) {
      for (const setting of settings.split(/\s+/)) clone.git('config', ...setting.split('='));
      Object.assign(clone.world.env, { LANGUAGE: 'de', LC_ALL: 'C.UTF-8' });
    }
    ana.claude().write('größe.js', helper('discount'));
    ship(ana);
    dev.git('pull', '-q');
    dev.text('pull');
    expect(dev.owners('größe.js')).toEqual(CLAUDE);
    expect(JSON.parse(dev.text('export', 'HEAD')).files).toMatchObject([{ path: 'größe.js' }]);
    ana.text('push', '--retract');
    dev.text('pull');
    expect(dev.owners('größe.js')).not.toContain('claude');
  });

  test('each person and machine has a ref of its own, and nobody publishes what they only fetched', () => {
    const { team, ana } = teamWithWork();
    ship(ana);
    const laptop = team.reader(ANA);
    expect(laptop.owners('discount.js')).toEqual(CLAUDE);
    laptop.claude().write('gifts.js', helper('giftWrap'));
    ship(laptop);
    const dev = team.reader(DEV);
    dev.claude().write('shipping.js', helper('shipping'));
    ship(dev);
    const { refs } = laptop.json('pull');
    expect(refs.map(({ holds }) => holds.lines)).toEqual([7, 7, 7]);
    expect(refs.filter(({ mine }) => mine)).toHaveLength(2);
    expect(laptop.json('push', '--retract').otherRefs).toHaveLength(1);
    expect(team.refs()).toHaveLength(2);
  });

  test('a guess stays a guess, and a line that a person altered stays mixed', () => {
    const { team, ana } = teamWithWork();
    ana.replace('discount.js', 'function discount(order)', 'function discount(order, day)');
    logCall(ana.world, 'Write', { file_path: ana.path('guess.js') });
    ana.write('guess.js', lines('export const rate = 2;'));
    ship(ana);
    const reader = team.reader();
    expect(reader.owners('guess.js')).toEqual(['claude?']);
    expect(reader.owners('discount.js')).toEqual(CLAUDE.with(1, 'mixed'));
  });

  test('an altered line that an earlier version published as certain reads as likely', () => {
    const { team, ana } = teamWithWork();
    ship(ana);
    team.tamper(team.refs()[0], (copy, [name]) => copy.replace(name, '"actor":"claude"', '"actor":"mixed"'));
    expect(team.published()).toContain('"actor":"mixed","confidence":"certain"');
    expect(team.reader().verdicts('discount.js')[1]).toMatchObject({ actor: 'mixed', confidence: 'likely' });
  });

  test('evidence that arrives after its commit was dealt with is published by the next push', () => {
    const { team, ana, session } = teamWithWork();
    ana.claude().write('gifts.js', helper('giftWrap'));
    fs.renameSync(session.transcript, `${ana.world.home}/late`);
    ship(ana);
    expect(ana.json('push').outcome).toBe('unchanged');
    fs.renameSync(`${ana.world.home}/late`, session.transcript);
    expect(ana.json('push').sent).toHaveLength(1);
    expect(team.reader().owners('discount.js')).toEqual(CLAUDE);
  });

  test('two clones on one machine can push at the same moment', () => {
    const { team, ana } = teamWithWork();
    const second = ana.world.clone(team.remote, 'second');
    second.claude().write('gifts.js', helper('giftWrap'));
    for (const [branch, clone] of Object.entries({ one: ana, two: second })) {
      clone.commit();
      clone.git('push', '-q', 'origin', `HEAD:${branch}`);
    }
    const both = '"$0" "$1" push & (cd ../second && "$0" "$1" push) && wait $!';
    expect(ana.spawn('sh', ['-c', both, process.execPath, LAUNCHER])).toMatchObject({ status: 0 });
    expect(team.join().json('pull').refs).toMatchObject([{ holds: { lines: 14 } }]);
  });

  test('--retract removes the ref, and the next pull removes the copy', () => {
    const { team, ana } = teamWithWork();
    ship(ana);
    const reader = team.reader();
    expect(ana.text('push', '--retract', '--dry-run')).toContain('Would remove');
    expect(team.refs()).toHaveLength(1);
    expect(ana.text('push', '--retract')).toContain('Removed');
    expect(team.refs()).toEqual([]);
    expect(reader.json('pull').removed).toHaveLength(1);
    expect(reader.owners('discount.js')).not.toContain('claude');
    expect(ana.json('push', '--retract').outcome).toBe('absent');
    expect(ana.json('push').outcome).toBe('published');
  });

  test('odd names of files and remotes stay text', () => {
    const { team, ana } = teamWithWork();
    const names = ['--help', ':(glob)*.js', 'naïve "q" $(touch x).js', 'new\nline.js', '__proto__'].filter(isLegalName);
    for (const name of names) ana.claude().write(name, helper('oddName'));
    ana.commit();
    ana.git('push', '-q');
    const link = `${ana.world.home}/the $(remote); x.git`;
    fs.symlinkSync(team.remote.root, link);
    ana.text('push', link);
    const reader = team.join();
    reader.text('pull', link);
    for (const name of names) expect(reader.owners(`./${name}`)).toEqual(CLAUDE);
    expect(ana.ask('push', '--', '--receive-pack=touch x')).toMatchObject({ status: 2 });
    expect(fs.existsSync(ana.path('x'))).toBe(false);
  });

  test('a missing remote, an unknown one and a refusal are errors that name the cause', () => {
    const alone = new World().repository({ 'cart.js': CART });
    expect(alone.ask('push')).toMatchObject({ status: 2, stderr: expect.stringContaining('has no remote') });
    expect(alone.ask('pull', 'nowhere')).toMatchObject({ status: 2, stderr: expect.stringContaining('nowhere') });
    const { team, ana } = teamWithWork();
    ana.commit();
    ana.git('push', '-q');
    fs.writeFileSync(team.remote.path('hooks/pre-receive'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
    expect(ana.ask('push')).toMatchObject({ status: 2, stderr: expect.stringContaining('hook declined') });
  });
});

describe('privacy', () => {
  test('no prompt, command, code, absolute path or unpushed work leaves by default', () => {
    const { team, ana, session } = teamWithWork(`add discounts, using ${TOKEN}`);
    session.bash(`echo ${TOKEN} >/dev/null; echo 'generated by script' > made.txt`);
    ana.commit();
    ana.git('push', '-q');
    const later = ana.claude().write('unpushed.js', helper('unpushed'));
    const unpushed = ana.commit();
    later.write('uncommitted.js', helper('uncommitted'));
    ana.text('push');
    const published = team.published();
    expect(published).toContain(session.id);
    for (const secret of [
      TOKEN,
      'add discounts',
      'echo',
      'Amount',
      ana.world.home,
      'unpushed',
      'uncommitted',
      unpushed,
      later.id,
    ])
      expect(published).not.toContain(secret);
    expect(ana.text('export', 'HEAD~2..')).not.toContain(TOKEN);
  });

  test('commits that the remote has dropped are not published, though a remote-tracking branch still has them', () => {
    const { team, ana } = teamWithWork();
    ana.commit();
    ana.git('push', '-q', 'origin', 'HEAD:topic');
    team.remote.git('branch', '-D', 'topic');
    expect(ana.json('push').outcome).toBe('absent');
    expect(team.refs()).toEqual([]);
  });

  test('a line with a secret gets no fingerprint, and is attributed all the same', () => {
    const team = new Team();
    team.ana.git('switch', '-q', '-c', 'topic');
    team.ana
      .claude()
      .write('db.js', lines('connectToDatabase({', "  password: 'hunter2',", '  retriesBeforeFailing: 3 });'));
    ship(team.ana);
    expect(team.published()).toMatch(/"added":"\w{10} \? \w{10}"/);
    team.squash('topic');
    const owners = team.reader().owners('db.js');
    expect(owners).toEqual(team.ana.owners('db.js'));
    expect(owners[1]).toMatch(/^claude/);
  });

  test('--with-prompts adds redacted prompts, and a plain push takes them out of the ref and its history', () => {
    const { team, ana } = teamWithWork(`add discounts, using ${TOKEN}`);
    ship(ana);
    ana.text('push', '--with-prompts');
    expect(team.published()).not.toContain(TOKEN);
    expect(team.reader().text('why', 'discount.js:2')).toContain('add discounts, using [redacted]');
    expect(ana.text('push')).toContain('removed 1 prompt');
    expect(team.published()).not.toContain('add discounts');
  });

  test('a ref that was pushed under older rules is redacted again, and starts a new history once', () => {
    const { team, ana } = teamWithWork('add discounts');
    ship(ana);
    const { ref } = ana.json('push', '--with-prompts');
    const secret = '7c4e81d07b35a92f6e0d1487ca3b59f2';
    team.tamper(ref, (copy, names) => {
      for (const name of names)
        copy.write(
          name,
          copy
            .read(name)
            .replace(/,"redaction":\d+/, '')
            .replace('add discounts', `OPENAI_KEY=${secret}`),
        );
    });
    expect(team.published()).toContain(secret);
    expect(ana.json('push', '--with-prompts').outcome).toBe('published');
    expect(team.published()).not.toContain(secret);
    expect(team.remote.git('rev-list', '--count', ref)).toBe('1');
    expect(ana.json('push', '--with-prompts').outcome).toBe('unchanged');
  });

  test('--dry-run shows the very files that a push then sends, and sends nothing', () => {
    const { team, ana } = teamWithWork();
    ana.commit();
    ana.git('push', '-q');
    const { sent, ref } = ana.json('push', '--dry-run', '--with-prompts');
    const shown = ana.text('push', '--dry-run', '--with-prompts');
    expect(team.refs()).toEqual([]);
    ana.text('push', '--with-prompts');
    expect(team.remote.git('ls-tree', '-r', '--name-only', ref).split('\n')).toEqual(sent.map(({ name }) => name));
    for (const { name, content } of sent) {
      const text = team.remote.git('show', `${ref}:${name}`);
      expect(JSON.parse(text)).toEqual(content);
      expect(shown).toContain(text);
    }
  });

  test('what was forgotten leaves the ref and its history at the next push', () => {
    const { team, ana, session } = teamWithWork();
    const kept = ana.claude().write('gifts.js', helper('giftWrap'));
    ship(ana);
    ana.text('forget', '--session', session.id, '--yes');
    expect(ana.owners('discount.js')).not.toContain('claude');
    ana.text('push');
    expect(team.published()).toContain(kept.id);
    expect(team.published()).not.toMatch(new RegExp(`${session.id}|discount.js`));
    ana.text('forget', '--repo', '--yes');
    expect(ana.world.clone(team.remote, 'second').json('push').outcome).toBe('retracted');
    expect(team.refs()).toEqual([]);
  });
});

describe('fetched evidence', () => {
  const rewrite = (copy, name, change) => copy.write(name, JSON.stringify(change(JSON.parse(copy.read(name)))));

  test('claims nothing in commits that its publisher did not write', () => {
    const { team, ana } = teamWithWork();
    ship(ana);
    team.tamper(team.refs()[0], (copy) =>
      rewrite(copy, 'manifest.json', (manifest) => ({
        ...manifest,
        publisher: { name: 'Eve', email: 'eve@example.com' },
      })),
    );
    expect(team.reader().owners('discount.js')).toEqual(Array(7).fill('Ana Ruiz'));
  });

  test('is ignored file by file when too large or ill-formed, and its publisher’s next push repairs it', () => {
    const { team, ana } = teamWithWork();
    for (const name of ['a.js', 'b.js']) ana.claude().write(name, helper('discount'));
    ship(ana);
    team.tamper(team.refs()[0], (copy, [first, second]) => {
      copy.append(first, ' '.repeat(5_000_000));
      copy.write(second, '{"path":');
    });
    const reader = team.join();
    expect(reader.text('pull').replaceAll('\n', ' ')).toContain('2 files ignored');
    const claimed = () => reader.json('.').files.filter(({ ranges }) => ranges[0].actor === 'claude');
    expect(claimed()).toHaveLength(1);
    ana.text('push');
    reader.text('pull');
    expect(claimed()).toHaveLength(3);
  });

  test('of a newer format is ignored, and never overwritten', () => {
    const { team, ana } = teamWithWork();
    ship(ana);
    team.tamper(team.refs()[0], (copy) => rewrite(copy, 'manifest.json', (manifest) => ({ ...manifest, format: 2 })));
    const reader = team.join();
    expect(reader.json('pull').refs).toMatchObject([{ status: 'newer' }]);
    expect(reader.owners('discount.js')).not.toContain('claude');
    expect(ana.ask('push')).toMatchObject({ status: 2, stderr: expect.stringContaining('newer cc-blame') });
  });

  test('cannot send control codes to a terminal, or git out of the repository', () => {
    const { team, ana } = teamWithWork('add \x1b[2J discounts');
    ana.git('switch', '-q', '-c', 'topic');
    ship(ana, '--with-prompts');
    team.squash('topic');
    team.tamper(team.refs()[0], (copy, [name]) =>
      rewrite(copy, name, (file) => ({
        ...file,
        edits: file.edits.map((edit) => ({ ...edit, session: '\x1b[2J', model: '\x1b[2J' })),
        changes: file.changes.map((change) => ({ ...change, from: '../../outside' })),
      })),
    );
    team.remote.git('update-ref', 'refs/cc-blame/by/code', 'main');
    team.remote.git('update-ref', 'refs/cc-blame/by/blob', 'main:cart.js');
    const reader = team.reader();
    expect(reader.owners('discount.js')).toEqual(CLAUDE);
    expect(reader.text('discount.js') + reader.text('why', 'discount.js:2')).not.toContain('\x1b');
  });
});

test('a repository with no shared refs or notes is not asked for any', () => {
  const repo = new World().repository({ 'cart.js': CART });
  repo.git('pack-refs', '--all');
  const trace = `${repo.world.home}/trace`;
  repo.askWith({ env: { GIT_TRACE: trace } }, 'cart.js');
  expect(repo.read(trace)).toContain('blame');
  // The refs are listed by the call that finds the repository, so no process is started for them.
  expect(repo.read(trace)).not.toMatch(/git (?!rev-parse).*refs\/cc-blame/);
});
