import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { onWindows } from '../support/platform.mjs';
import { watchedGit } from '../support/slow-git.mjs';
import { LAUNCHER, lines, World } from '../support/world.mjs';

test.skipIf(onWindows)(
  'preparing runs one at a time, stops at its time limit, and goes on from there',
  {
    timeout: 120_000,
  },
  async () => {
    const repo = new World().repository({ 'README.md': lines('# Shop') });
    const session = repo.claude();
    // Batches of 4, 8 and 16 files: git never finishes with the second.
    const names = [...'abcdefghijk'].map((name) => `${name}.js`).concat('slow.js', 'tax.js', 'vat.js');
    for (const name of names) session.write(name, lines(`export const source = loadParcels('${name}');`));
    repo.commit();
    const git = watchedGit(repo.world);
    const options = { cwd: repo.root, env: { ...repo.world.env, ...git.env } };
    const prepare = () => promisify(execFile)(process.execPath, [LAUNCHER, 'archive', '-q', '--prepare'], options);
    const blamed = () => git.calls().flatMap((call) => /^blame .* (\S+)$/.exec(call)?.[1] ?? []);

    const first = prepare();
    await expect.poll(() => git.isWaiting() && blamed().length, { timeout: 19_000 }).toBe(12);
    await prepare();
    expect(blamed()).toHaveLength(12);

    expect(await first).toEqual({ stdout: '', stderr: '' });
    expect(git.isWaiting()).toBe(false);
    git.release();
    await prepare();
    expect(blamed().slice(12).sort()).toEqual(names.slice(4));
    await prepare();
    expect(blamed()).toHaveLength(22);
  },
);
