import type { IntakeOptions } from './intake.ts';
import type { Store } from './store.ts';

export async function takeInAuditLogs(_store: Store, _options: IntakeOptions): Promise<void> {}
