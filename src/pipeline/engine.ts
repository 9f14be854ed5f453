const SETTINGS = '--interrupt-budget=500000 --no-turbo-inlining --no-incremental-marking';
const DEFAULTS = '--interrupt-budget=67584 --turbo-inlining --incremental-marking';

// Other versions have other settings, and complain of these.
let mayTune = process.versions.v8.startsWith('11.3.');

/**
 * Node 20 optimises code and collects garbage in the background so eagerly that it takes more processor time than
 * attribution does, and git has to wait. Node's own modules load more slowly afterwards, so call this late.
 */
export function tuneEngine(): void {
  if (!mayTune) return;
  mayTune = false;
  const { setFlagsFromString } = require('node:v8') as typeof import('node:v8');
  setFlagsFromString(SETTINGS);
  // Compiled code is kept at exit, and is of use only under the settings that it was kept with.
  process.prependOnceListener('exit', () => setFlagsFromString(DEFAULTS));
}
