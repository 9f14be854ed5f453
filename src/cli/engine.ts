const SETTINGS = '--interrupt-budget=500000 --no-turbo-inlining --no-incremental-marking --no-parallel-scavenge';
const DEFAULTS = '--interrupt-budget=67584 --turbo-inlining --incremental-marking --parallel-scavenge';
/** Node's own modules load more slowly under other settings, and by then they are loaded. In milliseconds. */
const DELAY = 15;

/**
 * Node 20 optimises code and collects garbage in the background so eagerly that it takes more processor time than the
 * answer does, and git has to wait. Other versions have other settings, and are left as they are.
 */
export function tuneEngine(): void {
  if (!process.versions.v8.startsWith('11.3.')) return;
  setTimeout(() => {
    const { setFlagsFromString } = require('node:v8') as typeof import('node:v8');
    setFlagsFromString(SETTINGS);
    // Compiled code is kept at exit, and is of use only under the settings that it was kept with.
    process.prependOnceListener('exit', () => setFlagsFromString(DEFAULTS));
  }, DELAY).unref();
}
