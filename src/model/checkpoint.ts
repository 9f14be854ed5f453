/**
 * Checkpoints repeat each other's sessions, and anyone who can push can write one. So every id in a checkpoint is stored
 * with the number of that checkpoint, and no checkpoint can alter what another says or be mistaken for the user's own.
 */
const MARK = /@entire(\d+)$/;

export function markId(id: string, checkpoint: number): string {
  return `${id}@entire${checkpoint}`;
}

/** Returns the id as the agent's log has it. */
export function unmarkId(id: string): string {
  return id.replace(MARK, '');
}

/** Returns the number of the checkpoint that an id comes from, or null for an id from the user's own store. */
export function checkpointOf(id: string): number | null {
  const number = MARK.exec(id)?.[1];
  return number === undefined ? null : Number(number);
}
