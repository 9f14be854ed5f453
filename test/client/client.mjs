import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { runClaude } from './claude-driver.mjs';

export { agent, bash, edit, read, tool, write } from './claude-driver.mjs';

/** `CC_BLAME_CLIENT` can name another release's program. */
export const BINARY =
  process.env.CC_BLAME_CLIENT ||
  fileURLToPath(new URL(`node_modules/@anthropic-ai/claude-code-linux-${process.arch}/claude`, import.meta.url));

/** Runs the real client in a checkout of a real-time `World`, and checks that it played the whole script. */
export async function claude(checkout, prompt, script, options = {}) {
  const { home, storeFolder } = checkout.world;
  const env = { CC_BLAME_HOME: storeFolder, ...options.env };
  const result = await runClaude({ claudeBin: BINARY, cwd: checkout.root, home, prompt, script, ...options, env });
  expect(result.unplayedTurns).toBe(0);
  return result;
}
