// npm's `prepare` step. It has to work in the temporary clone that npm makes for an install from git.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const { env } = process;
const root = process.cwd();

// A global install from git skips devDependencies, so the bundler is not there yet.
if (!fs.existsSync(path.join(root, 'node_modules', 'esbuild'))) {
  const install = ['ci', '--global=false', '--prefix', root, '--include=dev', '--ignore-scripts'];
  execFileSync(process.execPath, [env.npm_execpath, ...install], { stdio: ['ignore', 2, 2] });
}

await import('./bundle.mjs');
// Only the package needs the library's type declarations, so the tests' build leaves them out.
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'src/library'], { stdio: ['ignore', 2, 2] });

// That same install links the temporary clone into the global folder and then deletes the clone.
// With a folder in the link's place, npm unpacks the real package there.
if (env.npm_config_global === 'true' && env._PACOTE_NO_PREPARE_ && env.npm_config_global_prefix) {
  const modules = process.platform === 'win32' ? 'node_modules' : 'lib/node_modules';
  const link = path.join(env.npm_config_global_prefix, modules, 'cc-blame');
  const isLink = fs.lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink();
  if (isLink && fs.realpathSync(link) === fs.realpathSync(root)) {
    fs.unlinkSync(link);
    fs.mkdirSync(link);
    copyDependencies(link);
  }
}

/** npm had unpacked them already, into the folder that the link displaced, and does not do it again. */
function copyDependencies(target) {
  const { packages } = JSON.parse(fs.readFileSync(path.join(root, 'package-lock.json'), 'utf8'));
  for (const [folder, { dev }] of Object.entries(packages)) {
    const source = path.join(root, folder);
    if (folder && !dev && fs.existsSync(source)) fs.cpSync(source, path.join(target, folder), { recursive: true });
  }
}
