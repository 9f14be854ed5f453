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
