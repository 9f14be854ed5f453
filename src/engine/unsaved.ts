// These functions compare an editor's buffer with the saved file. They need neither the store nor git, so a server can
// call them on every keystroke.
export { followUnsaved, typedBy } from '../attribution/unsaved.ts';
