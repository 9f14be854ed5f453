// Bundles each program in src/ into dist/. CommonJS, because it starts a third faster than a module.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { licenceNotices } from './notices.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const common = { absWorkingDir: root, outdir: 'dist', bundle: true, metafile: true, logLevel: 'warning' };

const builds = await Promise.all([
  build({
    ...common,
    entryPoints: { 'cc-blame': 'src/cli/main.ts', recorder: 'src/recorder/main.ts' },
    outExtension: { '.js': '.cjs' },
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    // The default, `main` first, picks a build of jsonc-parser that cannot be bundled.
    mainFields: ['module', 'main'],
    external: ['@photostructure/sqlite'],
  }),
]);

const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync(`${root}dist/THIRD-PARTY-NOTICES.txt`, licenceNotices(root, inputs));
