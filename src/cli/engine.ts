/**
 * Node 20 has no compiler between the quickest and the most thorough, and starts on the latter so early that it takes
 * more processor time than a whole answer. Later versions have one, and other settings.
 */
const SETTINGS = '--interrupt-budget=500000 --no-turbo-inlining';
const DEFAULTS = '--interrupt-budget=67584 --turbo-inlining';

export function tuneEngine(): void {
  if (!process.versions.v8.startsWith('11.3.')) return;
  const { setFlagsFromString } = require('node:v8') as typeof import('node:v8');
  setFlagsFromString(SETTINGS);
  // Compiled code is kept at exit, and is of use only under the settings that it was kept with.
  process.prependOnceListener('exit', () => setFlagsFromString(DEFAULTS));
}
