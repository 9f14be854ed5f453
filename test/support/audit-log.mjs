import fs from 'node:fs';
import path from 'node:path';

/** The hook that many people have, for PreToolUse with the matcher `Read|Write|Edit`. */
export const JQ_HOOK = String.raw`jq -r '"[\(now|todate)] \(.tool_name) \(.tool_input | tostring | .[0:120])"' >> ~/.claude/audit.log`;

/** Appends what that hook writes for a call. With no tool, what it writes when a subagent starts. */
export function logCall(world, tool = null, input = null) {
  const stamp = new Date(world.tick(1000)).toISOString().replace(/\.\d+/, '');
  const line = `[${stamp}] ${tool} ${[...JSON.stringify(input)].slice(0, 120).join('')}\n`;
  fs.appendFileSync(path.join(world.claudeFolder, 'audit.log'), line);
}
