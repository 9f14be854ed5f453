import { createConnection } from 'vscode-languageserver/node';
import { answerUsage } from '../render/servers/usage.ts';
import { serve } from './server.ts';

const usage = answerUsage(
  'cc-blame-lsp',
  'A language server',
  process.argv.slice(2),
  /^--(?:stdio|clientProcessId\b.*)$|^\d+$/,
);
if (usage) {
  process[usage.status ? 'stderr' : 'stdout'].write(usage.text);
  process.exitCode = usage.status;
} else serve(createConnection(process.stdin, process.stdout));
