import type { Fields } from '../json.ts';

/** What a hook was told about: a call that is yet to be allowed, how one ended, or something that is not a call. */
export type Phase = 'pre' | 'post' | 'failed' | 'denied' | 'prompt' | 'subagent' | 'subagent-stop' | 'other';

/** What one record of a log says, whatever its format. Strings that the log cut short are marked (see `isCut`). */
export interface LogEntry {
  /** The time is null for a stamp with no date, or with one that can be read in two ways. */
  time?: number | null;
  phase?: Phase;
  tool?: string;
  path?: string;
  /** The shell command, the prompt or the subagent's task. */
  text?: string;
  input?: Fields;
  inputIsWhole?: boolean;
  response?: unknown;
  callId?: string;
  promptId?: string;
  session?: string;
  agentId?: string;
  agentType?: string;
  cwd?: string;
  branch?: string;
  model?: string;
  permissionMode?: string;
}

const NAMED_FIELDS = {
  time: 'timestamp ts time datetime date at when t epoch loggedat createdat timestampms timeutc',
  phase: 'hookeventname hookevent hook hookname hooktype event eventname eventtype phase stage type',
  tool: 'toolname tool action operation op name',
  path: 'filepath notebookpath file path filename targetfile',
  text: 'command cmd prompt',
  detail: 'target detail details summary arg',
  input: 'toolinput input args arguments params parameters toolargs toolparams inputsummary inputpreview',
  response: 'toolresponse toolresult tooloutput response',
  status: 'status outcome result decision success ok',
  callId: 'tooluseid toolcallid',
  promptId: 'promptid',
  session: 'sessionid session sid',
  agentId: 'agentid subagentid',
  agentType: 'agenttype subagenttype',
  cwd: 'cwd workdir workingdir workingdirectory pwd projectdir dir',
  branch: 'branch gitbranch',
  model: 'model',
  permissionMode: 'permissionmode',
};

export type Field = keyof typeof NAMED_FIELDS;

/** The keys that people give each field, the most specific first, spelled as `normalizeWord` does. */
export const KEYS = Object.fromEntries(
  Object.entries(NAMED_FIELDS).map(([field, keys]) => [field, keys.split(' ')]),
) as Record<Field, string[]>;

const FIELDS = indexByWord(NAMED_FIELDS);

const PHASES = indexByWord<Phase>({
  pre: 'pretooluse pretool pre before toolstart',
  post: 'posttooluse posttool post after toolend ok success succeeded',
  failed: 'posttoolusefailure failed failure fail error',
  denied: 'permissiondenied denied deny blocked block rejected',
  prompt: 'userpromptsubmit userprompt prompt',
  subagent: 'subagentstart',
  'subagent-stop': 'subagentstop',
  other: `stop sessionstart sessionend notification precompact postcompact permissionrequest posttoolbatch filechanged
    instructionsloaded cwdchanged configchange userpromptexpansion`,
});

const OTHER_TOOLS = `MultiEdit NotebookEdit NotebookRead PowerShell Glob Grep LS Task Agent WebFetch WebSearch TodoWrite
  TodoRead Skill SlashCommand BashOutput KillShell ToolSearch AskUserQuestion EnterPlanMode ExitPlanMode TaskCreate
  TaskUpdate TaskList TaskGet TaskOutput TaskStop SendMessage LSP`.split(/\s+/);

const TOOLS = indexByWord<string>({
  Read: 'read fileread readfile viewed',
  Edit: 'edit edited modified modify updated changed fileedit editfile filemodified fileedited filechange',
  Write: 'write wrote written created filewrite writefile filecreated filewritten',
  Bash: 'bash shell ran',
  ...Object.fromEntries(OTHER_TOOLS.map((tool) => [tool, tool.toLowerCase()])),
});

/** Removes case and separators, so that `tool_name`, `toolName` and `Tool-Name:` become the same word. */
export function normalizeWord(text: string): string {
  return text.toLowerCase().replace(/[\s_:@.-]+/g, '');
}

export function fieldNamed(key: string): Field | undefined {
  return FIELDS.get(normalizeWord(key));
}

export function phaseNamed(word: string): Phase | undefined {
  return PHASES.get(normalizeWord(word));
}

/** Returns the tool that a name or a verb stands for. */
export function toolNamed(word: string): string | undefined {
  return /^mcp__[\w-]+$/.test(word) ? word : TOOLS.get(normalizeWord(word));
}

/** Whether the text is one that scripts write where they had no value. */
export function isPlaceholder(text: string): boolean {
  return /^[(<]?(?:|-|\?|null|none|nil|undefined|unknown|n\/a|no[-_ ]?(?:file|path|session))[)>]?$/i.test(text);
}

function indexByWord<Name extends string>(words: Record<Name, string>): Map<string, Name> {
  const groups = Object.entries(words) as [Name, string][];
  return new Map(groups.flatMap(([name, list]) => list.split(/\s+/).map((word) => [word, name] as const)));
}
