// These functions find the words in a message or a call, which all agents log in much the same way.
import { type Fields, listOf, textOf } from '../../json.ts';

/** Some models put their thinking into the text of a reply, between these tags. */
const THOUGHTS = /<(think(?:ing)?)>[\s\S]*?(?:<\/\1>|$)/g;
/** The input fields that say most about a call to any other tool, in that order. */
const SUMMARY_FIELDS = ['pattern', 'url', 'query', 'skill', 'command', 'description', 'subject'];
const MAX_SUMMARY_CHARS = 2000;

/** Returns the text of a message's or a result's `content`, which is a string or a list of blocks of any or one `type`. */
export function contentText(content: unknown, type?: string): string {
  const blocks = listOf(content).filter((block) => typeof block.text === 'string' && (!type || block.type === type));
  return textOf(content) ?? blocks.map((block) => block.text).join('\n');
}

/** Returns what the agent wrote for the user to read, without its thinking. */
export function stripThinking(text: string): string {
  return text.replace(THOUGHTS, '').trim();
}

export function summaryOf(input: Fields): string | null {
  const texts = SUMMARY_FIELDS.map((field) => textOf(input[field]));
  return texts.find((text) => text && text.length <= MAX_SUMMARY_CHARS) ?? null;
}
