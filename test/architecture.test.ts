// The rules of docs/architecture.md. Type-only and dynamic imports count like any other.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const LAYERS =
  'vscode action library lsp mcp cli render engine queries setup sharing gate pipeline snapshot ingest cache store recorder attribution reasons sources git diff model util'.split(
    ' ',
  );
const IMPORT = /^(?:import|export) (type )?(?:[^;'`]*? from )?'([^']+)';|\b(?:import|require)\(\s*['`]([^'`]+)['`]/gm;
const COMMENT = /^\s*(?:\/\/|\/?\*).*$/gm;

const root = fileURLToPath(new URL('..', import.meta.url));
const namesIn = (folder) =>
  fs.readdirSync(root + folder, { recursive: true }).map((name) => name.replaceAll('\\', '/'));
const files = namesIn('src').filter((name) => name.endsWith('.ts'));
const codeOf = (file) => fs.readFileSync(`${root}src/${file}`, 'utf8').replace(COMMENT, '');
const layerOf = (file) => file.split('/')[0];
const depthOf = (file) => LAYERS.indexOf(layerOf(file));

const imports = files.flatMap((from) =>
  [...codeOf(from).matchAll(IMPORT)].flatMap(([, type, fixed, dynamic]) => {
    const specifier = fixed ?? dynamic;
    if (!specifier.startsWith('.') || specifier.endsWith('.json')) return [];
    // A computed name stands for every file that it could be.
    const [target, computed] = path.posix.join(from, '..', specifier).split('${');
    const targets = computed ? files.filter((file) => file.startsWith(target)) : [target];
    return targets.map((to) => ({ from, to, isTypeOnly: Boolean(type) }));
  }),
);
const targetsOf = (file) => imports.filter(({ from }) => from === file).map(({ to }) => to);
const importsWhere = (isWrong) => imports.filter(isWrong).map(({ from, to }) => `${from} → ${to}`);
const importsBeyond = (layer, allowed) =>
  importsWhere(({ from, to }) => layerOf(from) === layer && ![layer, ...allowed].includes(layerOf(to)));

test('every source file is in a known folder, and every import is found', () => {
  expect(files.filter((file) => depthOf(file) < 0)).toEqual([]);
  expect(importsWhere(({ to }) => !files.includes(to))).toEqual([]);
  expect(targetsOf('cli/program.ts')).toContain('cli/commands/report.ts');
});

test('imports between folders go one way', () => {
  expect(importsWhere(({ from, to }) => depthOf(to) < depthOf(from))).toEqual([]);
});

test('no files import each other in a circle', () => {
  const circles = [];
  const seen = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(' → '));
    if (seen.has(file)) return;
    seen.add(file);
    for (const target of new Set(targetsOf(file))) visit(target, [...trail, file]);
  };
  for (const file of files) visit(file, []);
  expect(circles).toEqual([]);
});

test.each(['cli', 'lsp', 'mcp', 'library'])('%s reaches everything through the engine', (layer) => {
  expect(importsBeyond(layer, ['engine', 'render', 'model', 'util'])).toEqual([]);
});

test('the action fetches with git, and gets its answer from the engine', () => {
  expect(importsBeyond('action', ['engine', 'render', 'model', 'util', 'git'])).toEqual([]);
});

test('the VS Code extension knows only the protocol of the language server', () => {
  expect(importsBeyond('vscode', ['model']).filter((one) => !one.endsWith('lsp/protocol.ts'))).toEqual([]);
});

test("renderers know only the engine's types", () => {
  // The page's script picks a line's words in the browser, and `why` fits them to the screen, with the same pure code.
  const picksWords = (one) => /^render\/(?:page\/\S+|fit-words\.ts) → reasons\//.test(one);
  expect(importsBeyond('render', ['engine', 'model', 'util']).filter((one) => !picksWords(one))).toEqual([]);
  expect(
    importsWhere(({ from, to, isTypeOnly }) => layerOf(from) === 'render' && layerOf(to) === 'engine' && !isTypeOnly),
  ).toEqual([]);
});

test('every result reaches a front end through the gate', () => {
  const loaded = importsWhere(({ to, isTypeOnly }) => layerOf(to) === 'queries' && !isTypeOnly);
  expect(
    loaded.filter((one) => !/^(?:queries\/|engine\/engine\.ts |engine\/gate\.ts → queries\/reader)/.test(one)),
  ).toEqual([]);
  const lines = codeOf('engine/engine.ts').split('\n');
  const ungated = lines.filter(
    (line) => /queries\/(?!context)|import\(/.test(line) && !/: (?:question|stream)\(/.test(line),
  );
  expect(ungated).toEqual([]);
});

test('the pipeline has two entry points, each with one function', () => {
  const entries = {
    'pipeline/blame-files.ts': 'blameFiles',
    'pipeline/load-changes.ts': 'loadChanges',
  };
  expect(
    importsWhere(({ from, to }) => layerOf(to) === 'pipeline' && layerOf(from) !== 'pipeline' && !(to in entries)),
  ).toEqual([]);
  for (const [file, name] of Object.entries(entries))
    expect(codeOf(file).match(/(?<=^export (?:async )?(?:function\*?|const|class) )\w+|^export [{*]/gm)).toEqual([
      name,
    ]);
});

test('only the pipeline makes verdicts', () => {
  const makesVerdicts = /\bnew (?:ChangeVerdicts|FileAttributor)\(|\bdecideVerdict\(/;
  const others = files.filter((file) => !['pipeline', 'attribution'].includes(layerOf(file)));
  expect(others.filter((file) => makesVerdicts.test(codeOf(file)))).toEqual([]);
});

test('a question is declared in the file of its query, and the engine only lists it', () => {
  const declares = (file) => /^export async function\*? \w+\(\s*_?context: Context,/m.test(codeOf(file));
  expect(files.filter((file) => layerOf(file) !== 'queries' && declares(file))).toEqual([]);
  expect(files.filter((file) => /^engine\/.*\//.test(file))).toEqual([]);
});

test('no output redacts for itself', () => {
  const outputs = /^(?:engine|queries|sharing)\/(?!activity\/path-kinds)/;
  expect(
    importsWhere(
      ({ from, to }) => outputs.test(from) && to.startsWith('sources/secrets/') && !to.endsWith('/version.ts'),
    ),
  ).toEqual([]);
});

test('attribution is pure', () => {
  expect(importsBeyond('attribution', ['diff', 'model', 'util'])).toEqual([]);
  const reached = new Set(files.filter((file) => layerOf(file) === 'attribution'));
  for (const file of reached) for (const target of targetsOf(file)) reached.add(target);
  const impure = /'node:(?!path'|crypto'|buffer')|\bDate\.now\b|\bnew Date\(\)|\bperformance\.now\b|\bMath\.random\b/;
  expect([...reached].filter((file) => impure.test(codeOf(file)))).toEqual([]);
});

test('the environment is read only at the edge', () => {
  const edge = /^(?:action\/|library\/index\.ts$|cli\/|recorder\/|engine\/environment\.ts$|git\/run\.ts$)/;
  const reads = /\bprocess\.(?:env|cwd)\b|\bhomedir\b|'node:process'/;
  expect(files.filter((file) => !edge.test(file) && reads.test(codeOf(file)))).toEqual([]);
});

test('test files end in .test.ts, or they would not run', () => {
  const declaresTests = (name) => /^(?:test|describe)[.(]/m.test(fs.readFileSync(`${root}test/${name}`, 'utf8'));
  const others = namesIn('test').filter(
    (name) => /(?<!\.test)\.ts$|\.[cm]?js$/.test(name) && !name.includes('node_modules/'),
  );
  expect(others.filter(declaresTests)).toEqual([]);
});
