// V8 reads a script's compiled code whole, so the program is cut into parts, and a command loads only those that it needs.
import path from 'node:path';
import { transform } from 'esbuild';

/**
 * Each part has what its sources import, and the last has the rest. The first is all that a repeated blame runs. It also
 * takes what several parts import, so that no part needs another.
 */
const PARTS = [
  ['program', ['src/cli/main.ts', 'src/cli/commands/blame.ts', 'src/queries/blame.ts']],
  [
    'program-report',
    ['src/cli/commands/report.ts', 'src/queries/report/report.ts', 'src/queries/activity/surprises.ts'],
  ],
  ['program-pipeline', ['src/pipeline/blame-anew.ts', 'src/pipeline/judge-changes.ts']],
  [
    'program-ingest',
    [
      'src/ingest/agent-log-chunk.ts',
      'src/sources/agents/claude-code/file.ts',
      'src/ingest/spool-records.ts',
      'src/store/summaries.ts',
    ],
  ],
  ['program-rest', null],
];

/** Runs a chunk when it is first asked for. Until then, V8 keeps nothing of the functions inside it. */
const LOADER = `
const loaded = new Map();
function load(name) {
  if (!Object.hasOwn(partOf, name)) return require(name);
  if (!loaded.has(name)) {
    const chunk = { exports: {} };
    (chunks[name] ?? require(\`./\${partOf[name]}.cjs\`)[name])(chunk, load);
    loaded.set(name, chunk.exports);
  }
  return loaded.get(name);
}`;

/** Takes esbuild's split build of the program, which has to be ESM, and gives each part's file name and CommonJS text. */
export async function joinIntoParts({ metafile: { outputs }, outputFiles }, options) {
  const nameOf = (file) => `./${path.basename(file)}`;
  const outputOf = (source) => Object.keys(outputs).find((file) => outputs[file].entryPoint === source);
  const partOf = {};
  const listImported = (files) => {
    const all = new Set(files);
    for (const file of all)
      for (const one of outputs[file].imports)
        if (one.kind === 'import-statement' && outputs[one.path]) all.add(one.path);
    return all;
  };
  for (const [part, sources] of PARTS) {
    const entries = sources?.map(outputOf);
    if (entries?.includes(undefined)) throw new Error(`one of ${sources} is no longer imported with import()`);
    for (const name of [...(entries ? listImported(entries) : Object.keys(outputs))].map(nameOf))
      partOf[name] = !partOf[name] ? part : entries ? PARTS[0][0] : partOf[name];
  }

  const chunks = await Promise.all(
    outputFiles.map(async ({ path: file, text }) => {
      const { code } = await transform(withPlainExports(text), { ...options, format: 'cjs' });
      return { name: nameOf(file), code: `${JSON.stringify(nameOf(file))}(module, require) {\n${code}}` };
    }),
  );
  return PARTS.map(([part], index) => {
    const own = `{\n${chunks.flatMap(({ name, code }) => (partOf[name] === part ? code : [])).join(',\n')}\n}`;
    const main = `load(${JSON.stringify(nameOf(outputOf(PARTS[0][1][0])))})`;
    const start = index ? '' : `const chunks = ${own};\nconst partOf = ${JSON.stringify(partOf)};${LOADER}\n`;
    return [`${part}.cjs`, toAscii(`'use strict';\n${start}module.exports = ${index ? own : main};\n`)];
  });
}

/** esbuild would put two getters in front of each export, which no code here assigns to again. */
function withPlainExports(text) {
  // A module that is loaded with `require` sets its variables only then, so those do need the getters.
  if (text.includes('__esm(')) return text;
  return text.replace(
    /^export \{([^}]*)\};\s*$(?![\s\S])/m,
    (_, names) => `module.exports = {${names.replace(/(\S+) as ([^\s,]+)/g, '$2: $1')}};`,
  );
}

/** esbuild leaves regular expressions as they are, and one character beyond ASCII doubles the time to read a script. */
function toAscii(code) {
  return code.replace(/[\x80-\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
