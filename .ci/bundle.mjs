// Bundles each program in src/ into dist/. CommonJS, because it starts a third faster than a module.
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const programs = { 'cc-blame': 'src/cli/main.ts', recorder: 'src/recorder/main.ts' };

await build({
  absWorkingDir: root,
  entryPoints: Object.fromEntries(Object.entries(programs).filter(([, file]) => existsSync(root + file))),
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  // The default, `main` first, picks a build of jsonc-parser that cannot be bundled.
  mainFields: ['module', 'main'],
  external: ['@photostructure/sqlite'],
  logLevel: 'warning',
});
