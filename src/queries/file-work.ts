import type { Account } from '../attribution/account.ts';
import type { Candidate, Change } from '../attribution/change.ts';
import { FileHistory } from '../attribution/history.ts';
import { Inputs } from '../attribution/inputs.ts';
import type { Commit } from '../model/verdict.ts';
import { type ChangeRef, keyOf, loadChange } from './changes.ts';
import { KeptAccounts } from './kept-accounts.ts';
import type { Lineage } from './lineage.ts';
import type { Project } from './project.ts';

export interface LoadedChange {
  ref: ChangeRef;
  commit: Commit | null;
  change: Change;
}

export interface AccountedChange extends LoadedChange {
  account: Account;
  /** When the file was last committed before, if known. */
  since: number | null;
}

export interface FileQuestion {
  asked: readonly ChangeRef[];
  /** Every name that the file has in those changes. */
  names: string[];
  edits: Candidate[];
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
  constructor(project: Project, lineage: Lineage, question: FileQuestion, texts: ReadonlyMap<string, string>) {
    const { asked, names, edits } = question;
    const keys = new Set(asked.map(keyOf));
    this.#question = question;
    this.#all = lineage.place(names, edits, asked).map(({ ref, ancestors }) => {
      const commit = ref.commit === null ? null : lineage.commit(ref.commit);
      return { ref, commit, change: loadChange(project, ref, commit, texts, ancestors) };
    });
    this.#wanted = this.#all.filter(({ ref }) => keys.has(keyOf(ref)));
    this.#inputs = new Inputs(changesOf(this.#all), edits);
    this.#prints = this.#inputs.prints();
    const [name = ''] = names;
    this.#kept = {
      committed: KeptAccounts.of(project, name, 'committed'),
      uncommitted: KeptAccounts.of(project, name, 'uncommitted'),
    };
  }

  /** Git's names for the texts that are needed, with those of all asked changes if the caller wants them too. */
  blobs(withAsked: boolean): string[] {
    const wanted = changesOf(this.#wanted);
    const needed = this.#inputs.textsFor(wanted, (change) => this.#isKept(change));
    for (const change of withAsked ? wanted : []) needed.add(change);
    return this.#all.flatMap(({ ref, change }) =>
      needed.has(change) ? [ref.before, ref.after].filter((name) => name !== null) : [],
    );
  }

  finish(): AccountedChange[] {
    const { names, edits } = this.#question;
    const byId = new Map(edits.map((edit) => [edit.id, edit]));
    const history = new FileHistory(names[0] ?? '', changesOf(this.#all), edits, (change) =>
      this.#keeper(change)?.get(this.#printOf(change), byId),
    );
    const accounts = this.#wanted.map((loaded) => ({ ...loaded, account: history.accountOf(loaded.change) }));
    const known = this.#all.flatMap(({ change }) => {
      const account = history.knownAccountOf(change);
      if (account) this.#keeper(change)?.add(this.#printOf(change), account);
      return account ? { change, account } : [];
    });
    // What other questions have left in the store must not count.
    const seen = this.#inputs.withAncestors(changesOf(this.#wanted));
    return accounts.map((one) => {
      const leadsToIt = ({ change, account }: (typeof known)[number]): boolean =>
        seen.has(change) && account.after === one.account.before && change.authored <= one.change.authored;
      return { ...one, since: known.findLast(leadsToIt)?.change.authored ?? null };
    });
  }

  /** Like `finish`, for keeping alone. */
  catchUp(): void {
    if (!this.#wanted.every(({ change }) => this.#isKept(change))) this.finish();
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
    return this.#keeper(change)?.has(this.#printOf(change)) ?? false;
  }

  #printOf(change: Change): number {
    return this.#prints.get(change) as number;
  }
}

function changesOf(loaded: readonly LoadedChange[]): Change[] {
  return loaded.map(({ change }) => change);
}
