import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { EngineThread } from '../engine/thread.ts';
import type { Reader } from '../model/reader.ts';
import { answerUsage } from '../render/servers/usage.ts';
import { printable } from '../render/text.ts';
import { realPath } from '../util/fs.ts';
import { createServer } from './server.ts';

const usage = answerUsage('cc-blame-mcp', 'An MCP server', process.argv.slice(2), /^--stdio$/);
if (usage) {
  process[usage.status ? 'stderr' : 'stdout'].write(usage.text);
  process.exitCode = usage.status;
} else {
  const folder = realPath('.');
  const reader: Reader = { kind: 'model', prompts: true, folders: [folder] };
  const engine = new EngineThread(reader, (warning) => process.stderr.write(`cc-blame: ${printable(warning)}\n`));
  serveStdio(() => createServer(engine, folder));
  // The engine's thread would keep the process alive.
  process.stdin.on('close', () => process.exit());
}
