import type { Repository } from './repository.ts';
import { git } from './run.ts';

/** What each commit's message says between its subject and its trailers. */
export async function readMessageBodies({ root }: Repository, ids: readonly string[]): Promise<Map<string, string>> {
  const format = ['-z', '--encoding=UTF-8', '--no-show-signature', '--format=%H%x00%b%x00%(trailers)'];
  const output = await git(root, ['log', '--no-walk', '--stdin', ...format], { input: `${ids.join('\n')}\n` });
  const bodies = new Map<string, string>();
  for (const fields = output.toString().split('\0'); fields.length >= 3; ) {
    const [id = '', body = '', trailers = ''] = fields.splice(0, 3);
    // Messages are wrapped by hand, so a line break inside a paragraph means nothing.
    bodies.set(
      id,
      body
        .replace(trailers.trim(), '')
        .replace(/(?<=\S)\n *(?![-*] |\d+\. )(?=\S)/g, ' ')
        .trim(),
    );
  }
  return bodies;
}
