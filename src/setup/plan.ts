/** What `init` or `uninstall` is going to do. Making one changes nothing. */
export interface Plan {
  steps: Step[];
  /** What the user should know or do, as text that may span lines. */
  notes: string[];
}

export interface Step {
  file: string;
  /** Completes "In this file, cc-blame will …". */
  summary: string;
  apply(): void | Promise<void>;
}
