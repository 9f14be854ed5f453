// This is the plugin's hook. Claude Code runs it beside any hook that `init` installed, and two recorders would race
// for one command's snapshot. So the plugin's hook records only where no hook from `init` works.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { fieldsOf, listOf } from '../sources/json.ts';
import { environmentOf } from '../util/environment.ts';
import { readJsonOrNull } from '../util/small-files.ts';
import { isRecorder, parseHookCommand } from './hook-command.ts';
import { findRoot } from './repo-roots.ts';

const project = process.env.CLAUDE_PROJECT_DIR ?? process.cwd();
const settings = [
  `${environmentOf(process.env, homedir()).claudeFolder}/settings.json`,
  `${findRoot(project) ?? project}/.claude/settings.local.json`,
];
// The input is read in any case, or Claude Code would meet a closed pipe.
if (settings.some(hasWorkingRecorder)) process.stdin.resume();
else void import('./main.ts');

function hasWorkingRecorder(file: string): boolean {
  const handler = listOf(fieldsOf(fieldsOf(readJsonOrNull(file)).hooks).PostToolUse)
    .flatMap((group) => listOf(group.hooks))
    .find(isRecorder);
  if (!handler) return false;
  const { node = '', recorder = '', findsNode } = parseHookCommand(handler);
  return existsSync(recorder) && (findsNode || existsSync(node));
}
