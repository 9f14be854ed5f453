// Bundles each program in src/ into dist/. CommonJS, because it starts a third faster than a module.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { licenceNotices, notice } from './notices.mjs';
import { joinIntoParts } from './program-parts.mjs';
import { sharedBuiltins } from './shared-builtins.mjs';
import { tableWidth } from './table-width.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const common = { absWorkingDir: root, outdir: 'dist', bundle: true, metafile: true, logLevel: 'warning' };

const forNode = {
  ...common,
  outExtension: { '.js': '.cjs' },
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  define: { BUILD_ID: JSON.stringify(hashOfSources()), PIPELINE_BUILD_ID: JSON.stringify(await hashOfPipeline()) },
  // Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  plugins: [sharedBuiltins, tableWidth],
};

const forEngine = {
  ...forNode,
  // The default, `main` first, picks a build of jsonc-parser that cannot be bundled.
  mainFields: ['module', 'main'],
  // The first finds its native binding from its own folder. cli-table3 loads the second only for coloured borders.
  external: ['@photostructure/sqlite', '@colors/colors'],
  alias: { debug: './scripts/silent-debug.cjs' },
  // The launcher's scripts have no module loader.
  supported: { 'dynamic-import': false },
};

const builds = await Promise.all([
  build({
    ...forEngine,
    entryPoints: ['src/cli/main.ts'],
    format: 'esm',
    splitting: true,
    supported: {},
    minifyWhitespace: false,
    lineLimit: 0,
    write: false,
  }),
  build({
    ...forNode,
    entryPoints: {
      'cc-blame': 'src/cli/launch.ts',
      recorder: 'src/recorder/main.ts',
      'plugin-recorder': 'src/recorder/plugin.ts',
      cleanup: 'src/recorder/cleanup-main.ts',
      lsp: 'src/lsp/main.ts',
      mcp: 'src/mcp/main.ts',
    },
  }),
  build({ ...forEngine, entryPoints: { 'engine-worker': 'src/engine/worker.ts' } }),
  // The library and the GitHub Action run the engine in engine-worker.cjs, as the servers do.
  build({
    ...forNode,
    entryPoints: { library: 'src/library/index.ts', action: 'src/action/main.ts' },
    external: ['@colors/colors'],
    alias: { debug: './scripts/silent-debug.cjs' },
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

const { platform, target, supported, minifyWhitespace, lineLimit } = forEngine;
for (const [name, code] of await joinIntoParts(builds[0], { platform, target, supported, minifyWhitespace, lineLimit }))
  fs.writeFileSync(`${root}dist/${name}`, code);

const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
fs.writeFileSync(`${root}dist/THIRD-PARTY-NOTICES.txt`, licenceNotices(root, inputs));

fs.writeFileSync(`${root}dist/plugin-hooks.json`, `${JSON.stringify(await pluginHooks(), null, 2)}\n`);

/** Node 20 cannot import TypeScript, so the module is bundled first. */
async function pluginHooks() {
  const options = { entryPoints: ['src/setup/plugin.ts'], format: 'esm', mainFields: ['module', 'main'], write: false };
  const [{ text }] = (await build({ ...forNode, ...options, plugins: [] })).outputFiles;
  return (await import(`data:text/javascript,${encodeURIComponent(text)}`)).pluginHooks();
}

/** A hash of the code and the libraries that the pipeline can reach. Comments and unused code make no difference. */
async function hashOfPipeline() {
  const files = fs.readdirSync(`${root}src`, { recursive: true }).map((name) => name.replaceAll('\\', '/'));
  const roots = files.filter((name) => /^(?:pipeline|snapshot|git)\/.*\.ts$/.test(name)).sort();
  const contents = roots.map((name, index) => `export * as file${index} from './src/${name}';`).join('\n');
  const { outputFiles } = await build({
    ...common,
    stdin: { contents, resolveDir: root },
    platform: 'node',
    mainFields: ['module', 'main'],
    external: ['@photostructure/sqlite'],
    minifyWhitespace: true,
    write: false,
  });
  return createHash('sha256').update(outputFiles[0].contents).digest('hex').slice(0, 12);
}

function hashOfSources() {
  const sources = fs.readdirSync(`${root}src`, { recursive: true }).filter((name) => name.endsWith('.ts'));
  const hash = createHash('sha256');
  for (const file of [
    'package.json',
    'scripts/bundle.mjs',
    'scripts/program-parts.mjs',
    'scripts/shared-builtins.mjs',
    'scripts/silent-debug.cjs',
    'scripts/table-width.mjs',
    ...sources.sort().map((name) => `src/${name}`),
  ])
    hash.update(fs.readFileSync(root + file));
  return hash.digest('hex').slice(0, 12);
}
