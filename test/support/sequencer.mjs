import { BaseSequencer } from 'vitest/node';

/** These files wait for the product's time limits, and hardly use the processor meanwhile. */
const WAITING = /(?:cache\/prepare|setup\/time-limit)\.test\.ts$/;

/** Vitest starts the smallest files last, so a short file that waits would be left to run alone at the end. */
export class WaitingFirst extends BaseSequencer {
  async sort(files) {
    const waits = ({ moduleId }) => Number(WAITING.test(moduleId));
    return (await super.sort(files)).sort((one, other) => waits(other) - waits(one));
  }
}
