import type { Gate, Reader } from '../model/reader.ts';
import { isInRepository, type Snapshot } from '../pipeline/snapshot.ts';

/** The gate of the user's own outputs. Recorded text was redacted when it was stored, and their code stays as it is. */
export function userGate({ prompts }: Reader): Gate {
  const asItIs = (text: string): string => text;
  return { prompts, mayQuote: () => prompts, withholds: () => false, redactProse: asItIs, redactCode: asItIs };
}

/** Opens the gate for a reader who is not the user. */
export async function openGate(reader: Reader, snapshot: Snapshot): Promise<Gate> {
  const { isSecretFile, redact, redactProse } = await import('./secrets.ts');
  const root = snapshot.repository?.root ?? '';
  return {
    prompts: reader.prompts,
    mayQuote: await findQuotable(reader, snapshot),
    withholds: (path) => isSecretFile(path, root),
    redactProse,
    redactCode: redact,
  };
}

/** A page is its owner's alone when it holds prompts. Any other reader gets only the prompts of this project. */
async function findQuotable(reader: Reader, snapshot: Snapshot): Promise<Gate['mayQuote']> {
  if (!reader.prompts || reader.kind === 'page') return () => reader.prompts;
  if (!isInRepository(snapshot)) return () => false;
  const { findProjectWords } = await import('./project-words.ts');
  return findProjectWords(snapshot, reader.kind === 'model' ? reader.folders : [snapshot.repository.root]);
}
