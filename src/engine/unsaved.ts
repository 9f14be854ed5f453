// The one question that needs neither the store nor git, so that a server can ask it on every keystroke.
export { followUnsaved, typedBy } from '../attribution/unsaved.ts';
