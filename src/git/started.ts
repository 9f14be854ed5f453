/** Git calls that were started before they were known to be wanted. */
const started = new Map<string, Promise<Buffer | null>>();

const keyOf = (folder: string, args: readonly string[]): string => [folder, ...args].join('\0');

/** `output` is what git printed, or null when it failed. */
export function noteStarted(folder: string, args: readonly string[], output: Promise<Buffer | null>): void {
  started.set(keyOf(folder, args), output);
}

/** Null when the call was not started, or failed. The caller then makes it, and meets any complaint itself. */
export async function takeStarted(folder: string, args: readonly string[]): Promise<Buffer | null> {
  const key = keyOf(folder, args);
  const output = await started.get(key);
  started.delete(key);
  return output ?? null;
}
