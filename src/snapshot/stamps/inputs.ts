import { unique } from '../../util/collections.ts';

/**
 * What the verdicts on one file rest on, besides the settings. A step of the pipeline that starts to read something new
 * has to note it here, or else set `isVolatile`.
 */
export interface Inputs {
  /** The names whose history and edits were read. */
  names: string[];
  /** No evidence dated from this time on can bear on the commits. */
  until: number;
  /** No evidence dated from this time on can bear on the uncommitted change. It is null if there is no such change. */
  uncommittedUntil: number | null;
  /** Up to this time, a new change can take an edit that is known only by its time away from one of the commits. */
  contestedUntil: number;
  /** Absolute paths that were read on disk. */
  files: string[];
  /** The ids of the checkpoints of Entire's that were looked for. */
  checkpoints: string[];
  readsVanishedNames: boolean;
  /** Other local branches were read. */
  readsBranches: boolean;
  /** The other files of someone else's commit were attributed. */
  readsOtherFiles: boolean;
  /** Something was read that no record can check. */
  isVolatile: boolean;
  /** False when a later change may alter these verdicts in a way that the fields here do not show. */
  isExtendable: boolean;
  /** One change brought in evidence for the others, so a question about fewer changes may get other verdicts. */
  dependsOnQuestion: boolean;
  /** The `keyOf` each change that found more edits for the file, under a former name or in another file. */
  finders: string[];
  /** Equal for two questions about the file that take the same names and edits into account. */
  scope: string;
}

export function noInputs(): Inputs {
  return {
    names: [],
    until: 0,
    uncommittedUntil: null,
    contestedUntil: 0,
    files: [],
    checkpoints: [],
    readsVanishedNames: false,
    readsBranches: false,
    readsOtherFiles: false,
    isVolatile: false,
    isExtendable: true,
    dependsOnQuestion: false,
    finders: [],
    scope: '',
  };
}

/** Adds the inputs of other verdicts on commits, which those of `inputs` were taken from. */
export function addInputs(inputs: Inputs, other: Inputs): void {
  inputs.names = unique([...inputs.names, ...other.names]);
  inputs.files = unique([...inputs.files, ...other.files]);
  inputs.checkpoints = unique([...inputs.checkpoints, ...other.checkpoints]);
  inputs.until = Math.max(inputs.until, other.until);
  inputs.contestedUntil = Math.max(inputs.contestedUntil, other.contestedUntil);
  inputs.readsVanishedNames ||= other.readsVanishedNames;
  inputs.readsBranches ||= other.readsBranches;
  inputs.readsOtherFiles ||= other.readsOtherFiles;
  inputs.dependsOnQuestion ||= other.dependsOnQuestion;
  inputs.isVolatile ||= other.isVolatile;
  inputs.isExtendable &&= other.isExtendable;
}
