import type { Gate, Reader } from '../model/reader.ts';
import { isInRepository, type Snapshot } from '../snapshot/snapshot.ts';
import { canonicalPath } from '../util/paths.ts';

/**
 * Makes the gate for the user's own outputs, which changes nothing: recorded text was redacted when it was stored, and
 * the user may see their own code.
 */
export function userGate({ prompts }: Reader): Gate {
  const asItIs = <Text>(text: Text): Text => text;
  return {
    prompts,
    quotesAll: prompts,
    mayQuote: () => prompts,
    withholds: () => false,
    redactProse: asItIs,
    redactCode: asItIs,
  };
}

/** Opens the gate for a reader who is not the user. `isWithheld` takes an absolute path. */
export async function openGate(
  reader: Reader,
  snapshot: Snapshot,
  isWithheld: (path: string) => boolean,
): Promise<Gate> {
  const { makeVersionRedactor, redactProse } = await import('./secrets.ts');
  const withholds = (path: string): boolean => isWithheld(canonicalPath(path, snapshot.repository?.root));
  const mayQuote = await findQuotable(reader, snapshot, withholds);
  const { prompts, kind } = reader;
  const quotesAll = prompts && kind === 'page';
  return { prompts, quotesAll, mayQuote, withholds, redactProse, redactCode: makeVersionRedactor() };
}

/**
 * Decides which recorded words a reader may see. A page with prompts is for its owner alone, and gets every word. Any
 * other reader gets only the words about this project.
 */
async function findQuotable(
  reader: Reader,
  snapshot: Snapshot,
  withholds: Gate['withholds'],
): Promise<Gate['mayQuote']> {
  if (!reader.prompts || reader.kind === 'page') return () => reader.prompts;
  if (!isInRepository(snapshot)) return () => false;
  const { findProjectWords } = await import('./project-words.ts');
  return findProjectWords(snapshot, reader.kind === 'model' ? reader.folders : [snapshot.repository.root], withholds);
}
