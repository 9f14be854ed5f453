const SECOND_MS = 1000;

/** Git keeps whole seconds. Whatever happened before this moment may have happened before a commit dated `time`. */
export function endOfSecond(time: number): number {
  return time + SECOND_MS;
}

/** Returns the earliest date that a commit can have if it was made after `time`. */
export function earliestCommitAfter(time: number): number {
  return time - SECOND_MS;
}
