import { ANA, lines, World } from '../support/world.mjs';
import { scriptsFor } from './random-scripts.mjs';

export const FILE = 'src/orders.js';
export const OTHER_FILE = 'src/extracted.js';
const DIVIDER = ['// ---', '// The code below is', '// worked on in a branch.', '// ---'];
const WORDS = 'price order basket stock refund coupon parcel invoice ledger vendor courier receipt'.split(' ');
const BOILERPLATE = [
  ['  if (!value) {', '    return null;', '  }'],
  [''],
  ['  try {', '    await next();', '  } finally {', '  }'],
];
const PRINTERS = [`cat ${FILE}`, `cat -n ${FILE}`, 'cd src && nl -ba orders.js | sed -n 1,2000p'];
/** Edits, and what git does with commits. */
export const BASIC_MOVES = [
  ...'claude claude claude claude claude user user user rejected discard'.split(' '),
  ...'commit commit amend colleague rebase squash'.split(' '),
];

export const ALL_MOVES = [
  ...BASIC_MOVES,
  ...'reorder extract revert interrupted unrecorded overwrite overwrite'.split(' '),
];
export const SCRIPT_MOVES = [...ALL_MOVES, ...Array(8).fill('script')];
const NOT_CLAUDE = ['user', 'colleague', 'tool'];

export const isClaudes = ({ owner }) => !NOT_CLAUDE.includes(owner);

const textOf = (some) => lines(...some.map((line) => line.text));

/** A small seeded generator (mulberry32), so that a failing history can be played again. */
function randomFrom(seed) {
  let state = seed;
  return (below) => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) % below;
  };
}

/**
 * Plays a random history on one file and remembers who wrote each line: two sessions, the user, a colleague and a tool
 * that leaves no record.
 * A line is an object `{ text, owner, isUnique, block }`, so equal texts stay apart; `block` lists those added with it.
 */
export class RandomHistory {
  constructor(seed) {
    this.random = randomFrom(seed);
    this.count = 0;
    this.steps = [];
    /** The lines of the body in each version that was committed, by its text. */
    this.versions = new Map();
    this.deletedByClaude = new Set();
    /** The texts of Claude's edits that had nothing unique, and were thrown away. */
    this.discardedBoilerplate = new Set();
    this.header = [];
    /** The lines of OTHER_FILE. */
    this.extracted = [];
    this.body = [...this.makeFunction('colleague'), ...this.makeFunction('colleague')];
    this.repo = new World().repository();
    this.save();
    this.commit(ANA);
    this.sessions = [this.repo.claude('One'), this.repo.claude('Two', { inputsOnly: seed % 2 === 1 })];
    this.startBranch();
  }

  play(length, moves = ALL_MOVES) {
    for (let step = 0; step < length; step++) {
      const move = this.pick(moves);
      this.steps.push(move);
      this[move]();
    }
    return this;
  }

  claude() {
    const session = this.pick(this.sessions);
    const before = this.text();
    const old = this.body.map((line) => line.text);
    const { start, removed, added } = this.change(session.id);
    if (this.random(6) === 0) return session.read(FILE).write(FILE, this.text());
    session.edit(FILE, ...this.replacementFor(before, old, { start, removed, added }));
  }

  /** Claude makes its change with a script, which also checks that some other line is there. */
  script() {
    const session = this.pick(this.sessions);
    const before = this.text();
    const old = this.body.map((line) => line.text);
    const change = this.change(session.id);
    const [oldText, newText] = this.replacementFor(before, old, change);
    const row = this.header.length + DIVIDER.length + change.start;
    const script = this.pick(scriptsFor(FILE, { ...change, oldText, newText, row, checked: this.pick(old) }));
    session.bash(script);
    if (this.repo.read(FILE) !== this.text()) throw new Error(`The script did not make its change:\n${script}`);
  }

  /** The old and the new text of a change to the `old` body. As Claude does, this widens the old text until it is unique. */
  replacementFor(before, old, { start, removed, added }) {
    for (let margin = 1; ; margin++) {
      const all = [...this.header.map((line) => line.text), ...DIVIDER, ...old];
      const from = all.length - old.length + start;
      const [head, tail] = [
        all.slice(Math.max(0, from - margin), from),
        all.slice(from + removed, from + removed + margin),
      ];
      const oldText = lines(...head, ...all.slice(from, from + removed), ...tail);
      if (before.indexOf(oldText) === before.lastIndexOf(oldText)) return [oldText, lines(...head, ...added, ...tail)];
    }
  }

  /** Claude prints the file, with whatever others have left in it uncommitted, and writes all of it again. */
  overwrite() {
    const session = this.pick(this.sessions);
    session.bash(this.pick(PRINTERS));
    this.change(session.id);
    session.bash(`${this.pick([`cat > ${FILE}`, `tee ${FILE} > /dev/null`])} <<'END'\n${this.text()}END`);
  }

  user() {
    this.change('user');
    this.save();
  }

  /** Another agent, or Claude under a config folder that is not read. */
  unrecorded() {
    this.change('tool');
    this.save();
  }

  /** The user presses Esc during a command that appends a function, before or after it has written. */
  interrupted() {
    const session = this.pick(this.sessions);
    const added = this.makeFunction(session.id);
    const id = session.call('Bash', { command: `cat >> ${FILE} <<'END'\n${textOf(added)}END\nnpm test` });
    if (this.random(3) > 0) {
      for (const line of added) Object.assign(line, { block: added, wasInterrupted: true });
      this.body.push(...added);
      this.save();
    }
    session.failure(id, '[Request interrupted by user for tool use]');
  }

  /** The user moves a function to another place in the file. */
  reorder() {
    const moved = this.takeFunction();
    for (const line of moved) line.wasMoved = true;
    this.body.splice(this.pick([...this.functionStarts(), this.body.length]), 0, ...moved);
    this.save();
  }

  /** The user moves a function to another file, and commits. */
  extract() {
    const committed = this.linesIn('HEAD');
    const moved = this.takeFunction();
    const isNew = moved.every((line) => line.block === moved[0].block && !committed.includes(line) && !line.wasPutBack);
    // Nothing shows that an interrupted command wrote text which its file lacks.
    this.extracted.push(
      ...moved.map((line) => ({
        ...line,
        isAnchored: isNew && !line.wasInterrupted && moved.length === line.block?.length,
      })),
    );
    this.save();
    this.repo.write(OTHER_FILE, textOf(this.extracted));
    this.commit();
  }

  /** The user reverts their last commit, and may then revert that. */
  revert() {
    this.commit();
    if (!this.hasOwnCommits() || this.repo.git('diff', '--name-only', 'HEAD^', 'HEAD') !== FILE) return;
    for (let count = 1 + this.random(2); count > 0; count--) {
      this.body = this.linesIn('HEAD^').filter(Boolean);
      this.repo.git('revert', '--no-edit', 'HEAD');
      this.remember();
    }
  }

  /** Takes a function out of the body, unless it is the only one. */
  takeFunction() {
    const starts = this.functionStarts();
    if (starts.length < 2) return [];
    const which = this.random(starts.length);
    return this.body.splice(starts[which], (starts[which + 1] ?? this.body.length) - starts[which]);
  }

  functionStarts() {
    return [...this.body.keys()].filter((index) => this.body[index].text.startsWith('function'));
  }

  /** The user takes Claude's edit back in their editor. */
  rejected() {
    const body = [...this.body];
    this.claude();
    this.goBackTo(body);
  }

  discard() {
    this.goBackTo(this.linesIn('HEAD').filter(Boolean));
  }

  goBackTo(body) {
    for (const line of body) if (this.deletedByClaude.has(line)) line.wasPutBack = true;
    for (const { text, owner, block } of this.body.filter((line) => !body.includes(line)))
      if (isClaudes({ owner }) && block && !block.some((line) => line.isUnique)) this.discardedBoilerplate.add(text);
    this.body = body;
    this.save();
  }

  colleague() {
    this.commit();
    this.change('colleague');
    this.save();
    this.commit(ANA);
    // Folding their commit into the user's would make it the user's in git too.
    this.startBranch();
  }

  commit(author) {
    if (!this.repo.git('status', '--porcelain')) return;
    this.repo.commit(`Change ${++this.count}`, author);
    this.remember();
  }

  amend() {
    if (!this.hasOwnCommits()) return;
    this.repo.git('commit', '-qa', '--amend', '--no-edit', '--allow-empty');
    this.remember();
  }

  rebase() {
    this.commit();
    const { repo } = this;
    const line = this.makeUnique('colleague', 'const ');
    repo.git('checkout', '-q', 'main');
    repo.write(FILE, lines(line.text) + repo.read(FILE));
    repo.commit('Add a constant', ANA);
    this.header.unshift(line);
    repo.git('rebase', '-q', 'main', 'topic');
  }

  squash() {
    this.commit();
    if (!this.hasOwnCommits()) return;
    this.repo.git('reset', '-q', '--soft', 'main');
    this.commit();
    this.startBranch();
  }

  /** Changes the body in memory. */
  change(owner) {
    const places = (test) => [...this.body.keys()].filter((index) => test(this.body[index]));
    const statements = places((line) => line.isUnique && line.text.startsWith(' '));
    const [kind, inside] = [this.random(6), this.pick(statements)];
    const choices = [
      () => [this.pick([...this.functionStarts(), this.body.length]), 0, this.makeFunction(owner)],
      () => [inside, 0, this.makeBoilerplate(owner)],
      () => [inside + 1, 0, [this.makeUnique(owner), ...this.makeBoilerplate(owner)]],
      () => [inside, 0, [this.makeUnique(owner)]],
      () => [inside, 1, [this.makeUnique(owner)]],
      () => [inside, 1, []],
    ];
    const [start, removed, added] = choices[statements.length < 2 ? 0 : kind]();
    for (const line of added) line.block = added;
    const [gone] = this.body.splice(start, removed, ...added);
    if (added.length === 0 && isClaudes({ owner })) this.deletedByClaude.add(gone);
    return { start, removed, added: added.map((line) => line.text) };
  }

  makeFunction(owner) {
    const plain = (text) => ({ text, owner, isUnique: false });
    const head = { text: `function ${this.makeName()}(value) {`, owner, isUnique: true };
    return [
      head,
      ...this.makeBoilerplate(owner),
      this.makeUnique(owner),
      plain('  return value;'),
      plain('}'),
      plain(''),
    ];
  }

  makeBoilerplate(owner) {
    return this.pick(BOILERPLATE).map((text) => ({ text, owner, isUnique: false }));
  }

  makeUnique(owner, start = '  ') {
    return { text: `${start}${this.makeName()} = ${this.makeName()}(${this.makeName()});`, owner, isUnique: true };
  }

  makeName() {
    return `${this.pick(WORDS)}_${this.pick(WORDS)}${++this.count}`;
  }

  startBranch() {
    this.repo.git('checkout', '-q', '-B', 'main');
    this.repo.git('checkout', '-q', '-B', 'topic');
  }

  hasOwnCommits() {
    return this.repo.git('rev-list', 'main..topic') !== '';
  }

  remember() {
    this.versions.set(textOf(this.body), [...this.body]);
  }

  /** The lines of the whole file in a commit, or on disk; null for those of the header. */
  linesIn(commit) {
    const text = commit ? this.repo.call('git', 'show', `${commit}:${FILE}`).stdout : this.text();
    const [head, body] = text.split(lines(...DIVIDER));
    if (body === undefined) return [];
    return [
      ...Array(head.split('\n').length - 1 + DIVIDER.length).fill(null),
      ...(commit ? this.versions.get(body) : this.body),
    ];
  }

  text() {
    return lines(...this.header.map((line) => line.text), ...DIVIDER, ...this.body.map((line) => line.text));
  }

  save() {
    this.repo.write(FILE, this.text());
  }

  pick(items) {
    return items[this.random(items.length || 1)];
  }
}
