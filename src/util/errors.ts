/** A wrong call or unusable input. It is shown without a stack trace, and the exit status is 2. */
export class UserError extends Error {
  /** What the user can do next. */
  readonly hint: string;

  constructor(cause: string, hint: string) {
    super(cause);
    this.hint = hint;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Returns what `work` returns, or null if it throws. Use it where a failure is expected and its cause does not matter. */
export function attempt<Result>(work: () => Result): Result | null {
  try {
    return work();
  } catch {
    return null;
  }
}
