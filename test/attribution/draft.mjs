// Matching rules need no repository: this plays edits on a string, and attributes them as one commit of the user's.
import { FileAttributor } from '../../src/attribution/file-attributor.ts';
import { unifiedDiff } from '../../src/diff/unified.ts';
import { splitLines } from '../../src/util/text.ts';

const PATH = 'orders.js';
const MINUTE = 60_000;

/** For `describe.each`: a main agent's edit is recorded as a patch, and a subagent's as the replacement that it asked for. */
export const FORMS = ['patch', 'replace'];

export class Draft {
  #edits = [];

  constructor(committed, form = 'patch') {
    Object.assign(this, { committed, text: committed, form });
  }

  /** Claude replaces the first `oldText`, or `all` of them. */
  claude(oldText, newText, all = false) {
    const before = this.text;
    if (all) this.saves(before.replaceAll(oldText, () => newText));
    else this.person(oldText, newText);
    const replacements = [{ oldText, newText, all }];
    const content = this.form === 'patch' ? { hunks: hunksBetween(before, this.text) } : { replacements };
    const id = this.#edits.length + 1;
    const call = {
      event: `call${id}`,
      agent: 'claude-code',
      session: 'one',
      outcome: 'ok',
      time: id * MINUTE,
      timed: true,
    };
    this.#edits.push({ id, ...call, path: PATH, strength: 'certain', content: { form: this.form, ...content } });
    return this;
  }

  /** A person does, and leaves no record. */
  person(oldText, newText) {
    if (!this.text.includes(oldText)) throw new Error(`The draft does not hold ${JSON.stringify(oldText)}`);
    return this.saves(this.text.replace(oldText, () => newText));
  }

  /** A person saves a whole new text. */
  saves(text) {
    this.text = text;
    return this;
  }

  /** For each line: `claude`, `claude?` for a guess, `mixed`, or `person` where no edit explains it. */
  owners(time = 60 * MINUTE) {
    const ref = { commit: 'c', path: PATH, oldPath: PATH, before: 'a', after: 'b' };
    const times = { authored: time, committed: time, modified: null };
    const change = { ref, kind: 'commit', ...times, byUser: true, identity: 'c', index: 0, ancestors: 0n };
    const work = new FileAttributor(PATH, [change], this.#edits).attribute([change]);
    let step = work.next();
    while (!step.done) step = work.next([{ before: this.committed, after: this.text }]);
    return splitLines(this.text).map((_, index) => {
      const { actor = 'person', confidence } = step.value[0].matches.added.get(index) ?? {};
      return actor === 'claude' && confidence === 'likely' ? 'claude?' : actor;
    });
  }
}

function hunksBetween(before, after) {
  const [old, now] = [splitLines(before), splitLines(after)];
  return unifiedDiff(old, now).map(({ newStart, rows }) => ({
    start: newStart + 1,
    lines: rows.map(({ sign, index }) => sign + (sign === '-' ? old : now)[index]),
  }));
}
