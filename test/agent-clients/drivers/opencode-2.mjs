// opencode 2 runs like the first version, but its tools have other names and arguments.
import * as first from './opencode.mjs';
import { tool } from './rig.mjs';

export const edit = (path, oldString, newString) => tool('edit', { path, oldString, newString });
export const shell = (command) => tool('shell', { command });

/** With no server of its own, the client would leave one running. */
export const run = (options) => first.run({ ...options, args: ['--standalone'] });
