/** Claude Code sends an approved plan as a prompt with this start when it clears the context first. */
const PLAN_START = /^Implement the following plan:\s*/;
const PLAN_END = /\s*If you need specific details from before exiting plan mode[\s\S]*/;
const CLIENT_NOTES = /<(system-reminder|ide_\w+|command-message|local-command-\w+)>[\s\S]*?(?:<\/\1>|$)/g;
const CLIENT_TAGS = /<\/?(?:pasted_content|command-name|command-args)\b[^<>]{0,200}>/g;

/** Returns a prompt or a title without the tags and notes that the client put around the user's words. */
export function withoutWrappers(text: string): string {
  const bare = text.includes('<') ? text.replace(CLIENT_NOTES, '').replace(CLIENT_TAGS, '').trim() : text.trim();
  return isPastedPlan(bare) ? bare.replace(PLAN_START, '').replace(PLAN_END, '') : bare;
}

export function isPastedPlan(prompt: string): boolean {
  return PLAN_START.test(prompt);
}

/** Returns the part of a prompt that can name its session: the user's words, or the title of a pasted plan. */
export function promptTitle(prompt: string): string {
  const text = withoutWrappers(prompt);
  return isPastedPlan(prompt) ? planTitle(text) : text;
}

/** Returns a plan's first heading, or else its first line. A label such as "Plan:" is left off. */
export function planTitle(plan: string): string {
  const title = /^#{1,3} +(.+)/m.exec(plan.slice(0, 500))?.[1] ?? plan.trim().split('\n', 1)[0] ?? '';
  return title.replace(/^(?:\w+ )?plan ?[:—–-] +(?=\S)/i, '').trim();
}
