import { execFile, execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { onWindows } from '../support/platform.mjs';
import { World } from '../support/world.mjs';

const pathOf = (program) => execFileSync('sh', ['-c', `command -v ${program}`], { encoding: 'utf8' }).trim();

// macOS has no timeout command.
const programs = ['timeout', 'perl'].filter((name) => onWindows || spawnSync(name, ['--version']).status === 0);

test.skipIf(onWindows).concurrent.for(programs)('a report that %s stops says so in one line', async (program) => {
  const repo = new World({ start: null }).repository({ 'cart.js': '// Cart\n' });
  repo.text('init', '--yes');
  const tools = repo.world.folder('tools');
  fs.symlinkSync(pathOf(program), tools.path(program));
  fs.symlinkSync('/bin/echo', tools.path('echo'));
  const slowGit = `#!/bin/sh\n[ "$1" = config ] || exec '${pathOf('sleep')}' 12\nexec '${pathOf('git')}' "$@"\n`;
  fs.writeFileSync(tools.path('git'), slowGit, { mode: 0o755 });
  const options = { cwd: repo.root, env: { ...repo.world.env, PATH: tools.root } };
  expect(await promisify(execFile)(repo.path('.git/hooks/pre-commit'), options)).toEqual({
    stdout: '',
    stderr: 'cc-blame: gave up after 10 seconds; run `cc-blame report` yourself\n',
  });
});
