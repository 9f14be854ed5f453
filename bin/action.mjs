// Starts the GitHub Action. A runner has only the repository's files, so it builds them first. The package comes built.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

if (!existsSync(`${root}dist/action.cjs`)) {
  // npm runs in the action's own folder, where no `.npmrc` of the pull request applies.
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', { cwd: root, stdio: 'inherit' });
  await import('../scripts/bundle.mjs');
}
await import('../dist/action.cjs');
