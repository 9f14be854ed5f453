// Bundles each program in src/ into dist/. CommonJS, because it starts a third faster than a module.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { licenceNotices, notice } from './notices.mjs';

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
  // What `--html` puts into its pages. People pass those on, so the script carries its own notice.
  build({
    ...common,
    entryPoints: [
      { in: 'src/render/page/main.ts', out: 'page' },
      { in: 'src/render/page/page.css', out: 'page' },
    ],
    target: 'es2022',
    minify: true,
    banner: { js: `/*\n${notice(`${root}node_modules/d3-hierarchy`)}\n*/` },
  }),
]);

const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync(`${root}dist/THIRD-PARTY-NOTICES.txt`, licenceNotices(root, inputs));
