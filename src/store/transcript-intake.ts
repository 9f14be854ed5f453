import type { IntakeOptions } from './intake.ts';
import type { Store } from './store.ts';

export async function takeInTranscripts(_store: Store, _options: IntakeOptions): Promise<void> {}
