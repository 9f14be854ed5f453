import { messageOf, UserError } from '../util/errors.ts';

/** What `init` or `uninstall` is going to do. Making a plan changes nothing. */
export interface Plan {
  actions: SetupAction[];
  /** What the user should know or do, as text that may span lines. */
  notes: string[];
}

export interface SetupAction {
  file: string;
  /** Completes "In this file, cc-blame will …". */
  summary: string;
  apply: () => void | Promise<void>;
}

export async function applyPlan({ actions }: Plan): Promise<void> {
  for (const { file, apply } of actions) {
    try {
      await apply();
    } catch (error) {
      if (!(error as NodeJS.ErrnoException).syscall) throw error;
      throw new UserError(`could not change ${file}: ${messageOf(error)}`, 'Fix that, then run the command again.');
    }
  }
}
