// Builds a small repository with a colleague, two Claude sessions and a hand edit, and runs cc-blame on it.
import fs from 'node:fs';
import { buildShop } from './support/shop.mjs';
import { LAUNCHER } from './support/world.mjs';

const repo = buildShop({ discussesTax: true });
const { world } = repo;
const env = { COLUMNS: String(process.stdout.columns ?? 100), TERM: process.env.TERM ?? 'dumb', GIT_PAGER: 'cat' };

for (const args of [['src/cart.js'], ['report'], ['why', 'src/cart.js:8'], ['history', 'src/cart.js'], ['.']]) {
  console.log(`\n$ cc-blame ${args.join(' ')}`);
  const { status } = repo.spawn(process.execPath, [LAUNCHER, ...args], { env, stdio: 'inherit' });
  if (status !== 0) process.exit(1);
}

const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const settings = ['HOME', 'CLAUDE_CONFIG_DIR', 'CC_BLAME_HOME'].map((name) => `${name}=${quote(world.env[name])}`);
const otherAgents =
  'CODEX_HOME XDG_DATA_HOME OPENCODE_DB COPILOT_HOME GEMINI_CLI_HOME CURSOR_CONFIG_DIR PI_CODING_AGENT_DIR PI_CODING_AGENT_SESSION_DIR';
const launcher = `#!/bin/sh\nunset ${otherAgents}\n${settings.join(' ')} exec ${quote(process.execPath)} ${quote(LAUNCHER)} "$@"\n`;
fs.writeFileSync(`${world.home}/cc-blame`, launcher, { mode: 0o755 });
console.log(`\nThe repository is yours to explore. ../cc-blame there reads the demo's evidence, not your own:`);
console.log(`  cd ${quote(repo.root)} && ../cc-blame sessions`);
