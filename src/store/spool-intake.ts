import type { IntakeOptions } from './intake.ts';
import type { Store } from './store.ts';

export async function takeInSpool(_store: Store, _options: IntakeOptions): Promise<void> {}
