// Changes to the bundled program that take time off every start.
import fs from 'node:fs';
import path from 'node:path';

/** An esbuild plugin. */
export function quickLibraries(root) {
  const setup = (build) => {
    // The tables then also measure text as we do when we cut it to fit.
    build.onResolve({ filter: /^string-width$/ }, ({ importer }) =>
      importer.includes('cli-table3') ? { path: 'width', namespace: 'ours' } : undefined,
    );
    build.onLoad({ filter: /^width$/, namespace: 'ours' }, () => ({
      contents: "module.exports = require('./src/render/width.ts').widthOf;",
      resolveDir: root,
    }));
    // For a debug message, it cuts a cell's whole text in quadratic time whenever it draws one line of it.
    build.onLoad({ filter: /cli-table3[\\/]src[\\/]cell\.js$/ }, (file) => ({
      contents: replaceOnce(
        fs.readFileSync(file.path, 'utf8'),
        'utils.truncate(this.content, 10, this.truncate)',
        "''",
      ),
    }));
    // simple-git's trace, which would also print past our check for control characters.
    build.onResolve({ filter: /^debug$/ }, () => ({ path: 'debug', namespace: 'ours' }));
    build.onLoad({ filter: /^debug$/, namespace: 'ours' }, () => ({ contents: SILENT_DEBUG }));
    // The binding stays in its own package, but its JavaScript is bundled, which spares Node's package resolution.
    build.onLoad({ filter: /@photostructure[\\/]sqlite[\\/]dist[\\/]index\.mjs$/ }, (file) => ({
      contents: replaceOnce(fs.readFileSync(file.path, 'utf8'), 'join(_dirname(), "..")', FIND_SQLITE),
      resolveDir: path.dirname(file.path),
    }));
  };
  return { name: 'quick libraries', setup };
}

const SILENT_DEBUG = `const debug = () => Object.assign(() => {}, { namespace: '', extend: debug });
module.exports = Object.assign(debug, { formatters: {} });`;

const FIND_SQLITE = `require.resolve.paths('x').map((folder) => join(folder, '@photostructure/sqlite')).find(require('node:fs').existsSync)
  ?? join(require.resolve(['@photostructure/sqlite', 'package.json'].join('/')), '..')`;

/** The program as the launcher loads it: one function, in ASCII. */
export function asScript(bundle) {
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const code = bundle
    // esbuild leaves regular expressions as they are.
    .replace(/[\u0080-\uffff]/g, escaped)
    // It would copy every property of a built-in module, once for each file that imports it.
    .replace(/__toESM\((require\("node:\w+"\))(?:,1)?\)/g, '({__proto__:$1,default:$1})');
  return `(function(require,__dirname,__filename){${code}\n})`;
}

function replaceOnce(text, old, replacement) {
  if (text.split(old).length !== 2) throw new Error(`expected one ${old} to replace`);
  return text.replace(old, () => replacement);
}
