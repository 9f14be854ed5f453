// Packs the VS Code extension with the language server and the SQLite binding. Run it after bundle.mjs.
// usage: node scripts/vsix.mjs [FILE]
import { execFileSync, execSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { licenceNotices } from './notices.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const source = `${root}editors/vscode`;
const vsce = `${source}/node_modules/@vscode/vsce/vsce`;
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));
const { version } = readJson(`${root}package.json`);
const target = path.resolve(process.argv[2] ?? `${root}cc-blame-${version}.vsix`);

/** The binding finds its binaries from its own folder, so it is copied and not bundled. */
const BINDING = ['package.json', 'LICENSE', 'prebuilds'].map((part) => `@photostructure/sqlite/${part}`);

// vsce is large, so only those who pack the extension install it.
if (!fs.existsSync(vsce)) execSync('npm ci --ignore-scripts --no-audit --no-fund', { cwd: source, stdio: 'inherit' });

const stage = fs.mkdtempSync(path.join(os.tmpdir(), 'vsix-'));
try {
  const copy = (from, to) => fs.cpSync(from, `${stage}/${to}`, { recursive: true });
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['src/vscode/extension.ts'],
    outfile: `${stage}/dist/extension.cjs`,
    bundle: true,
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    metafile: true,
  });
  fs.writeFileSync(`${stage}/dist/EXTENSION-NOTICES.txt`, licenceNotices(root, Object.keys(metafile.inputs)));
  for (const file of ['lsp.cjs', 'engine-worker.cjs', 'THIRD-PARTY-NOTICES.txt'])
    copy(`${root}dist/${file}`, `dist/${file}`);
  for (const part of BINDING) copy(`${root}node_modules/${part}`, `dist/node_modules/${part}`);
  copy(`${root}LICENSE`, 'LICENSE');
  copy(`${source}/README.md`, 'README.md');
  const manifest = { ...readJson(`${source}/package.json`), version, devDependencies: undefined };
  fs.writeFileSync(`${stage}/package.json`, JSON.stringify({ ...manifest, files: ['dist', 'LICENSE'] }, null, 2));
  const options = ['--no-dependencies', '--allow-missing-repository', '--out', target];
  execFileSync(process.execPath, [vsce, 'package', ...options], { cwd: stage, stdio: ['ignore', 'ignore', 'inherit'] });
  console.log(target);
} finally {
  fs.rmSync(stage, { recursive: true, force: true });
}
