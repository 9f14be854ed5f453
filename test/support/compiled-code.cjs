// Loaded with --require. Every world has a new state folder, so its processes would spend half their time compiling the
// bundles. This compiles each bundle once for a whole run of the tests.
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const vm = require('node:vm');

const { Script } = vm;
const { _compile } = Module.prototype;
const LARGE_BUNDLE = /[\\/]dist[\\/](?:program[\w-]*|engine-worker|lsp|mcp|action)\.cjs$/;

function compile(source, filename) {
  const file = path.join(process.env.CC_BLAME_TEST_COMPILED, `${path.basename(filename)}-${source.length}`);
  if (!fs.existsSync(file)) saveCompiled(source, filename, file);
  return new Script(source, { filename, cachedData: fs.readFileSync(file) });
}

/** V8 would compile a function only when it is first called. It accepts saved code only under the flags that saved it. */
function saveCompiled(source, filename, file) {
  const { setFlagsFromString } = require('node:v8');
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename });
  setFlagsFromString('--lazy');
  const draft = `${file}.${Math.random()}`;
  fs.writeFileSync(draft, script.createCachedData());
  fs.renameSync(draft, file);
}

// The command's launcher compiles the parts of the program with `vm.Script`.
vm.Script = new Proxy(Script, {
  construct: (_, [source, options]) =>
    LARGE_BUNDLE.test(options?.filename) ? compile(source, options.filename) : new Script(source, options),
});

// The servers, the action and the engine's thread are loaded by Node itself.
Module.prototype._compile = function (source, filename, ...rest) {
  if (!LARGE_BUNDLE.test(filename)) return _compile.call(this, source, filename, ...rest);
  const run = compile(Module.wrap(source), filename).runInThisContext();
  return run.call(this.exports, this.exports, Module.createRequire(filename), this, filename, path.dirname(filename));
};
