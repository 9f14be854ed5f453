import { fileURLToPath } from 'node:url';

/**
 * cli-table3 measures text with an old string-width, which is slow and disagrees with ours about newer characters.
 * This has it use the function that fitted the cells.
 */
export const tableWidth = {
  name: 'table-width',
  setup(build) {
    build.onResolve({ filter: /^string-width$/ }, ({ path, importer }) =>
      /node_modules[/\\]cli-table3[/\\]/.test(importer) ? { path, namespace: 'table-width' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'table-width' }, () => ({
      contents: "module.exports = require('./width.ts').widthOf;",
      resolveDir: fileURLToPath(new URL('../src/render/terminal', import.meta.url)),
    }));
  },
};
