import { extname } from 'node:path';
import type { ChangeAttribution } from '../attribution/account.ts';
import type { Candidate, Change } from '../attribution/change.ts';
import { FileAttributor } from '../attribution/file-attributor.ts';
import { Inputs } from '../cache/change-keys.ts';
import { KeptAccounts } from '../cache/codec.ts';
import { type Ends, LoadedChange, type Texts } from './change-loader.ts';
import { type ChangeRef, keyOf } from './change-ref.ts';
import type { FileLog } from './history/file-log.ts';
import type { RepoSnapshot } from './snapshot.ts';

export interface AccountedChange {
  change: LoadedChange;
  account: ChangeAttribution;
  /** When the file was last committed before, if known. */
  since: number | null;
}

export interface FileQuestion {
  asked: readonly ChangeRef[];
  /** Every name that the file has in those changes. */
  names: string[];
  edits: readonly Candidate[];
}

/** Accounts for the asked changes of one file: from earlier runs where those still hold, else from the texts. */
export class FileWork {
  readonly #question: FileQuestion;
  readonly #all: LoadedChange[];
  readonly #wanted: LoadedChange[];
  readonly #inputs: Inputs;
  readonly #prints: Map<Change, number>;
  readonly #kept: Record<'committed' | 'uncommitted', KeptAccounts>;

  /** By the time of `finish`, `texts` has to hold the `blobs`. */
  constructor(snapshot: RepoSnapshot, fileLog: FileLog, question: FileQuestion, texts: Texts) {
    const { asked, names, edits } = question;
    const keys = new Set(asked.map(keyOf));
    this.#question = question;
    this.#all = fileLog.place(names, edits, asked).map(({ ref, ancestors }) => {
      const commit = ref.commit === null ? null : fileLog.commit(ref.commit);
      return new LoadedChange(snapshot, ref, commit, texts, ancestors);
    });
    this.#wanted = this.#all.filter(({ ref }) => keys.has(keyOf(ref)));
    this.#inputs = new Inputs(this.#all, edits);
    this.#prints = this.#inputs.prints();
    // The kind of file decides how lines are compared, and the order of its names depends on the question.
    const name = [extname(names[0] ?? ''), ...names.toSorted()].join('\n');
    this.#kept = {
      committed: KeptAccounts.of(snapshot, name, 'committed'),
      uncommitted: KeptAccounts.of(snapshot, name, 'uncommitted'),
    };
  }

  /** Git's names for the texts that are needed, with those of all asked changes if the caller wants them too. */
  blobs(withAsked: boolean): string[] {
    const wanted = this.#wanted;
    const needed = this.#inputs.textsFor(wanted, (change) => this.#isKept(change));
    for (const change of withAsked ? wanted : []) needed.add(change);
    return this.#all
      .filter((change) => needed.has(change))
      .flatMap(({ ref }) => [ref.before, ref.after].filter((name) => name !== null));
  }

  finish(): AccountedChange[] {
    const { names, edits } = this.#question;
    const byId = new Map(edits.map((edit) => [edit.id, edit]));
    const history = new FileAttributor(names[0] ?? '', this.#all, edits, (change) =>
      this.#keeper(change)?.get(this.#hashOf(change), byId),
    );
    const accounts = this.#wanted.map((change) => ({ change, account: history.accountOf(change) }));
    const ends = new Map<Change, Ends>();
    for (const change of this.#all) {
      const [keeper, print, account] = [this.#keeper(change), this.#hashOf(change), history.accounts.get(change)];
      const known = keeper?.endsOf(print) ?? (account && change.ends);
      if (known) ends.set(change, known);
      if (known && account) keeper?.add(print, account, known);
    }
    // What other questions have left in the store must not count.
    const seen = this.#inputs.withAncestors(this.#wanted);
    return accounts.map(({ change, account }) => {
      const start = ends.get(change)?.[0];
      const leadsToIt = (other: Change): boolean =>
        ends.get(other)?.[1] === start && other.authored <= change.authored && seen.has(other);
      return { change, account, since: this.#all.findLast(leadsToIt)?.authored ?? null };
    });
  }

  /** Like `finish`, for keeping alone. */
  catchUp(): void {
    if (!this.#wanted.every((change) => this.#isKept(change))) this.finish();
  }

  save(): void {
    const current = new Set(this.#prints.values());
    for (const kept of Object.values(this.#kept)) kept.save(current);
  }

  /** With no time of its own, an uncommitted change is dated by the clock, and its account does not last. */
  #keeper({ kind, modified }: Change): KeptAccounts | undefined {
    if (kind === 'commit' || kind === 'merge') return this.#kept.committed;
    return modified === null ? undefined : this.#kept.uncommitted;
  }

  #isKept(change: Change): boolean {
    return this.#keeper(change)?.has(this.#hashOf(change)) ?? false;
  }

  #hashOf(change: Change): number {
    return this.#prints.get(change) as number;
  }
}
