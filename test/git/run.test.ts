import { setImmediate } from 'node:timers/promises';
import v8 from 'node:v8';
import vm from 'node:vm';
import { expect, test } from 'vitest';
import { cancellable, tryGit } from '../../src/git/run.ts';
import { World } from '../support/world.mjs';

function repositoryWithAlias(script) {
  const repo = new World().repository();
  repo.git('config', 'alias.try', `!${script}`);
  return repo;
}

test('output is whole, also what arrives after git has exited', async () => {
  const { root } = repositoryWithAlias('echo early; (sleep 0.3; echo late; echo warning >&2) & exit 3');
  const { exitCode, stdout, stderr } = await tryGit(root, ['try']);
  expect([exitCode, `${stdout}`, stderr]).toEqual([3, 'early\nlate\n', 'warning\n']);
});

test('nothing holds on to an answer, or a server would grow with every question', async () => {
  v8.setFlagsFromString('--expose-gc');
  const collect = vm.runInNewContext('gc');
  const { root } = new World().repository();
  const ask = () => cancellable(new AbortController().signal, () => tryGit(root, ['version']));
  const answer = new WeakRef(await ask());
  await ask();
  await setImmediate();
  collect();
  expect(answer.deref()).toBeUndefined();
});
