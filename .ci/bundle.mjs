// Bundles each program in src/ into dist/. CommonJS, because it starts a third faster than a module.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { licenceNotices, notice } from './notices.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const common = { absWorkingDir: root, outdir: 'dist', bundle: true, metafile: true, logLevel: 'warning' };

const builds = await Promise.all([
  build({
    ...common,
    entryPoints: { 'cc-blame': 'src/cli/launch.ts', program: 'src/cli/main.ts', recorder: 'src/recorder/main.ts' },
    outExtension: { '.js': '.cjs' },
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    // The launcher's script has no module loader.
    supported: { 'dynamic-import': false },
    define: { BUILD_ID: JSON.stringify(digestOfSources()) },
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

// ASCII loads several times faster, and esbuild leaves regular expressions as they are.
const program = fs.readFileSync(`${root}dist/program.cjs`, 'utf8');
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
fs.writeFileSync(`${root}dist/program.cjs`, program.replace(/[\u0080-\uffff]/g, escaped));
fs.rmSync(`${root}dist/compiled`, { recursive: true, force: true });

const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
fs.writeFileSync(`${root}dist/THIRD-PARTY-NOTICES.txt`, licenceNotices(root, inputs));

function digestOfSources() {
  const sources = fs.readdirSync(`${root}src`, { recursive: true }).filter((name) => name.endsWith('.ts'));
  const hash = createHash('sha256');
  for (const file of ['package.json', '.ci/bundle.mjs', ...sources.sort().map((name) => `src/${name}`)])
    hash.update(fs.readFileSync(root + file));
  return hash.digest('hex').slice(0, 12);
}
