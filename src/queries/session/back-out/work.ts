import { type Line, LineTable } from '../../../diff/line-table.ts';
import { type Edit, type FileEdit, REDACTED } from '../../../model/edit.ts';
import type { BareEvent } from '../../../model/event.ts';
import { sessionOf } from '../../../model/session.ts';
import type { Verdict } from '../../../model/verdict.ts';
import { groupBy } from '../../../util/collections.ts';
import { pathWithin } from '../../../util/paths.ts';
import { listSignedLines } from './versions.ts';

/** The calls that are being backed out, and what proves that they invented a line. */
export class Work {
  readonly #session: string;
  readonly #calls: ReadonlyMap<string, BareEvent>;
  readonly #isWholeSession: boolean;
  readonly #reads: readonly BareEvent[];
  /** The normalized texts of the lines that the session removed from a file without having written them there. */
  readonly #taken = new Set<string>();
  readonly #table = new LineTable('');

  /**
   * `events` and `edits` are those of the whole session, oldest first. `turn` limits the work to the events with these
   * ids.
   */
  constructor(session: string, events: readonly BareEvent[], edits: readonly FileEdit[], turn?: ReadonlySet<string>) {
    this.#session = session;
    this.#calls = new Map(events.filter(({ id }) => turn?.has(id) ?? true).map((event) => [event.id, event]));
    this.#isWholeSession = !turn;
    this.#reads = events.filter(({ kind, outcome }) => kind === 'read' && outcome === 'ok');
    for (const own of groupBy(edits, ({ path }) => path).values()) {
      const written = new Set<string>();
      for (const { content } of own) {
        for (const { normalized } of listSignedLines(this.#table, content, '-'))
          if (!written.has(normalized)) this.#taken.add(normalized);
        for (const { normalized } of listSignedLines(this.#table, content, '+')) written.add(normalized);
      }
    }
  }

  made({ event }: Pick<Edit, 'event'>): boolean {
    return this.#calls.has(event);
  }

  /** Whether a verdict attributes a line to this work, even if only as a guess. */
  owns(verdict: Verdict): boolean {
    return verdict.edit ? this.made(verdict.edit) : this.#isWholeSession && sessionOf(verdict) === this.#session;
  }

  isCertainOf(verdict: Verdict): boolean {
    return this.owns(verdict) && verdict.confidence === 'certain';
  }

  isCommand({ event }: Pick<Edit, 'event'>): boolean {
    return this.#calls.get(event)?.kind === 'shell';
  }

  /** Whether the session had read a file, or one in a folder, by some time. */
  hadRead(path: string, time: number): boolean {
    return this.#reads.some((read) => read.time <= time && read.path && pathWithin(path, read.path) !== null);
  }

  /** Whether the session took this line out of a file, so that a copy of it elsewhere is not its invention. */
  took({ text }: Line): boolean {
    return this.#taken.has(this.#table.line(text).normalized);
  }

  /**
   * Whether an edit is proven to be the source of the `lines` that replaced `old`, and cannot have copied them from a
   * person.
   */
  invented(edit: Edit, lines: readonly Line[], old: readonly Line[]): boolean {
    const { content, strength, path, time } = edit;
    if (strength !== 'certain') return false;
    // The file's text from before this write is not known, and the agent may have repeated any of it.
    if (content.form === 'write' && !content.created && !content.kept && this.hadRead(path, time)) return false;
    return !this.isCommand(edit) || this.spellsOut(edit, lines, old);
  }

  /** Whether each word of some lines is in the command that made an edit, or in `others`. */
  spellsOut(edit: Edit, lines: readonly Line[], others: readonly Line[] = []): boolean {
    const texts = edit.content.form === 'command' ? edit.content.texts : [];
    const known = [this.#calls.get(edit.event)?.text, ...texts, ...others.map(({ text }) => text)].join('\n');
    const words = lines.flatMap(({ text }) => text.replaceAll(REDACTED, '').match(/\p{Lu}?\p{Ll}+|\p{L}+/gu) ?? []);
    return [...new Set(words)].every((word) => known.includes(word));
  }
}
