// The plugin's hook. Claude Code runs it beside any that `init` installed, and two recorders would race for one
// command's snapshot. So this one records only where the other does not.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { environmentOf } from '../util/environment.ts';
import { textOrNull } from '../util/small-files.ts';
import { quotedWords, RECORDER_MARK } from './hook-command.ts';
import { rootOf } from './repo-roots.ts';

const JSON_STRING = /"(?:[^"\\\n]|\\["\\/bfnrt]|\\u[\da-f]{4})*"/gi;

const project = process.env.CLAUDE_PROJECT_DIR ?? process.cwd();
const settings = [
  `${environmentOf(process.env, homedir()).claudeFolder}/settings.json`,
  `${rootOf(project) ?? project}/.claude/settings.local.json`,
];
// The input is read in any case, or Claude Code would meet a closed pipe.
if (settings.some(hasWorkingRecorder)) process.stdin.resume();
else void import('./main.ts');

function hasWorkingRecorder(file: string): boolean {
  const command = textOrNull(file)
    ?.match(JSON_STRING)
    ?.find((text) => text.endsWith(`${RECORDER_MARK}"`));
  return command !== undefined && quotedWords(JSON.parse(command)).slice(0, 2).every(existsSync);
}
