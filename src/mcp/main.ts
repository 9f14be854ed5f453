import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { EngineThread } from '../engine/thread.ts';
import { answerUsage } from '../render/servers/usage.ts';
import { printable } from '../render/text.ts';
import { realPath } from '../util/fs.ts';
import { createServer } from './server.ts';

const usage = answerUsage('cc-blame-mcp', 'An MCP server', process.argv.slice(2), /^--stdio$/);
if (usage) {
  process[usage.status ? 'stderr' : 'stdout'].write(usage.text);
  process.exitCode = usage.status;
} else {
  const engine = new EngineThread((warning) => process.stderr.write(`cc-blame: ${printable(warning)}\n`));
  const folder = realPath('.');
  serveStdio(() => createServer(engine, folder));
  // The engine's thread would keep the process alive.
  process.stdin.on('close', () => process.exit());
}
