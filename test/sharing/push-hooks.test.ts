import fs from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { helper, Team } from '../support/team.mjs';
import { LAUNCHER, lines } from '../support/world.mjs';

const QUIET = { status: 0, stdout: '', stderr: '' };
const push = (clone, ...args) => clone.spawn('git', ['push', '-q', ...args]);
const script = (place, file, ...rows) =>
  fs.writeFileSync(place.path(file), lines('#!/bin/sh', ...rows), { mode: 0o755 });
const evidenceIn = (remote) => remote.git('for-each-ref', 'refs/cc-blame');

/** Ana has committed her Claude's work, and has not pushed it. */
function withWork(setUp = ({ ana }) => ana.text('init', '--share', '--yes')) {
  const team = new Team();
  setUp(team);
  const session = team.ana.claude().write('discount.js', helper('discount'));
  team.ana.commit();
  return { team, ana: team.ana, session };
}

function addRemote(clone, name) {
  const remote = clone.world.folder(`${name}.git`);
  remote.git('init', '-q', '--bare');
  clone.git('remote', 'add', name, remote.root);
  return remote;
}

/** Makes the launcher count its calls. */
function countLaunches(clone) {
  const launcher = clone.git('config', 'cc-blame.launcher');
  clone.replace(launcher, '\n', '\necho "$*" >>"$0.calls"\n');
  clone.write(`${launcher}.calls`, '');
  return () => clone.read(`${launcher}.calls`);
}

describe('a push', () => {
  test('of several refs publishes its own commits and no others, quietly and once', () => {
    const { team, ana } = withWork();
    ana.claude().write('later.js', helper('later'));
    ana.commit();
    const calls = countLaunches(ana);
    expect(push(ana, 'origin', 'HEAD~1:main', 'HEAD~1:refs/heads/copy')).toMatchObject(QUIET);
    expect(calls().match(/--pushed/g)).toHaveLength(1);
    expect(team.published()).not.toContain('later.js');
    expect(team.reader().owners('discount.js')).toEqual(Array(7).fill('claude'));
  });

  test('publishes nothing as a dry run or when stopped, and other git commands do not start cc-blame', () => {
    const { team, ana } = withWork();
    expect(push(ana, '--dry-run')).toMatchObject(QUIET);
    ana.append('.git/hooks/pre-push', lines('! grep -q refs/heads/main'));
    expect(push(ana).status).toBe(1);
    const calls = countLaunches(ana);
    team.moveMain((desk) => desk.write('README', 'Shop\n'));
    for (const command of ['fetch', 'branch topic', 'tag v1', 'pack-refs --all']) ana.git(...command.split(' '));
    expect([calls(), team.refs()]).toEqual(['', []]);
  });

  test('that the server takes in part publishes that part', () => {
    const { team, ana } = withWork();
    ana.claude().write('merger.js', helper('merger'));
    ana.commit();
    script(team.remote, 'hooks/update', '[ "$1" != refs/heads/private ]');
    expect(push(ana, 'origin', 'HEAD~1:main', 'HEAD:refs/heads/private').status).toBe(1);
    expect(team.published()).toContain('discount.js');
    expect(team.published()).not.toContain('merger.js');
  });

  test('from a linked worktree publishes, and an existing hook after the push keeps its input', () => {
    const { team, ana } = withWork(({ ana }) => {
      script(ana, '.git/hooks/reference-transaction', '[ "$1" != committed ] || cat >>"$0.input"');
      ana.text('init', '--share', '--yes');
    });
    ana.git('worktree', 'add', '-q', '-b', 'topic', '../topic');
    expect(push(ana.world.folder('topic'), 'origin', 'topic')).toMatchObject(QUIET);
    expect(team.published()).toContain('discount.js');
    expect(ana.read('.git/hooks/reference-transaction.input')).toContain(' refs/remotes/origin/topic\n');
  });

  test('under Husky publishes before it returns', () => {
    const { team, ana } = withWork(({ ana }) => {
      ana.write('.husky/_/.gitignore', '*');
      script(ana, '.husky/_/pre-push', 'sh -e .husky/pre-push "$@"');
      ana.git('config', 'core.hooksPath', '.husky/_');
      ana.text('init', '--share', '--yes');
    });
    expect(push(ana)).toMatchObject(QUIET);
    expect(team.published()).toContain('discount.js');
  });

  test('with no new commits takes back what was forgotten, unless it is a dry run', () => {
    const { team, ana, session } = withWork();
    push(ana);
    ana.text('forget', '--session', session.id, '--yes');
    ana.append('.git/hooks/pre-push', lines('! read -r line'));
    expect(push(ana, '--dry-run')).toMatchObject(QUIET);
    expect(team.published()).toContain(session.id);
    expect(push(ana)).toMatchObject(QUIET);
    expect(team.refs()).toEqual([]);
  });

  test('keeps published prompts and adds none, until they are turned off', () => {
    const { team, ana } = withWork();
    push(ana);
    ana.text('push', '--with-prompts');
    ana.claude('a private thought').write('gifts.js', helper('giftWrap'));
    ana.commit();
    push(ana);
    expect(team.reader().json('pull').refs[0].holds).toMatchObject({ lines: 14, prompts: 1 });
    expect(team.published()).not.toContain('private thought');
    ana.git('config', 'cc-blame.sharePrompts', 'false');
    push(ana);
    expect(team.published()).not.toContain('"prompt"');
  });

  test('succeeds when the remote refuses the evidence', () => {
    const { team, ana } = withWork();
    script(team.remote, 'hooks/update', 'case "$1" in refs/cc-blame/*) exit 1;; esac');
    expect(push(ana)).toMatchObject({ status: 0, stderr: expect.stringContaining('not published') });
    expect(team.remote.git('rev-parse', 'main')).toBe(ana.git('rev-parse', 'HEAD'));
  });

  test.concurrent.for(['a tag', 'a URL', 'a branch that is not followed', 'a hook written by hand'])(
    'publishes from the background with %s',
    async (kind, { expect }) => {
      const byHand = ({ ana }) =>
        script(ana, '.git/hooks/pre-push', `"${process.execPath}" "${LAUNCHER}" push --hook "$@"`);
      const { team, ana } = withWork(kind.includes('by hand') ? byHand : undefined);
      ana.git('tag', '-a', '-m', 'First', 'v1');
      if (kind.includes('not followed')) ana.git('remote', 'set-branches', 'origin', 'main');
      const args = kind === 'a tag' ? ['origin', 'v1'] : [kind === 'a URL' ? team.remote.root : 'origin', 'HEAD:topic'];
      expect(push(ana, ...args).status).toBe(0);
      await vi.waitFor(() => expect(evidenceIn(ana)).not.toBe(''), { timeout: 60_000, interval: 250 });
      expect(team.published()).toContain('discount.js');
    },
  );
});

describe('the agreed remote', () => {
  test('alone gets the evidence, from the hooks and from a plain `cc-blame push`', () => {
    const { team, ana } = withWork();
    const deploy = addRemote(ana, 'deploy');
    ana.git('config', 'remote.pushDefault', 'deploy');
    expect(push(ana, 'deploy', 'main')).toMatchObject(QUIET);
    expect(ana.json('push')).toMatchObject({ remote: 'origin', outcome: 'absent' });
    ana.git('remote', 'set-url', '--add', 'origin', deploy.root);
    ana.git('remote', 'rename', 'origin', 'both');
    push(ana, 'both', 'main:topic');
    expect([evidenceIn(deploy), team.refs().length]).toEqual(['', 1]);
  });

  test('is a place and not a name, so a new URL stops the sharing until `init --share` runs again', () => {
    const { ana } = withWork();
    const other = addRemote(ana, 'other');
    ana.git('remote', 'remove', 'other');
    push(ana, '--dry-run');
    ana.git('remote', 'set-url', 'origin', other.root);
    expect(push(ana)).toMatchObject({ status: 0, stderr: expect.stringContaining('init --share') });
    expect(evidenceIn(other)).toBe('');
    expect(ana.ask('doctor').stdout.replace(/\s+/g, ' ')).toContain('not where any remote pushes to');
    ana.text('init', '--share', '--yes');
    expect(push(ana)).toMatchObject(QUIET);
    expect(evidenceIn(other)).not.toBe('');
  });

  test('is never one that was added after `init --share`, and is recorded without its password', () => {
    const { ana } = withWork(({ ana }) => {
      ana.git('remote', 'remove', 'origin');
      expect(ana.text('init', '--share', '--yes')).toContain('Nothing is published until');
    });
    const deploy = addRemote(ana, 'deploy');
    expect(push(ana, 'deploy', 'main').stderr).toContain('no remote is agreed');
    expect(evidenceIn(deploy)).toBe('');
    expect(ana.ask('init', '--share', 'hub', '--yes').stderr).toContain("'hub' is not a remote");
    ana.git('remote', 'add', 'hub', 'https://ana:hunter2@git.example.com/shop.git');
    ana.text('init', '--share', 'hub', '--yes');
    expect(ana.git('config', '--get-all', 'cc-blame.pushUrl')).toBe('https://git.example.com/shop.git');
  });
});

describe('a set-up that recorded no remote', () => {
  function withOldSetUp() {
    const made = withWork();
    const { ana } = made;
    push(ana);
    ana.git('config', '--unset', 'cc-blame.pushUrl');
    fs.rmSync(ana.path('.git/hooks/reference-transaction'));
    script(
      ana,
      '.git/hooks/pre-push',
      '# cc-blame pre-push: begin',
      'if cc_blame=$(git config cc-blame.launcher) && refs=$(cat) && [ -n "$refs" ]; then',
      '  echo "$refs" | "$cc_blame" push --hook "$@" || :',
      'fi',
      '# cc-blame pre-push: end',
    );
    return made;
  }

  test('takes the one that has its evidence, and gains the hook after a push', () => {
    const { team, ana } = withOldSetUp();
    const deploy = addRemote(ana, 'deploy');
    ana.git('config', 'remote.pushDefault', 'deploy');
    ana.claude().write('gifts.js', helper('giftWrap'));
    ana.commit();
    expect(push(ana, 'origin', 'main')).toMatchObject({ status: 0, stderr: expect.stringContaining('now goes to') });
    expect(team.published()).toContain('gifts.js');
    expect(push(ana, 'deploy', 'main')).toMatchObject(QUIET);
    expect(evidenceIn(deploy)).toBe('');
    expect(ana.text('init', '--share')).toContain('nothing to change');
  });

  test('takes back what was forgotten with a push that has no new commits', () => {
    const { team, ana, session } = withOldSetUp();
    ana.text('forget', '--session', session.id, '--yes');
    push(ana);
    expect(team.refs()).toEqual([]);
  });
});
