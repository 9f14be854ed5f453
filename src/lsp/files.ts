import type { TextDocument } from 'vscode-languageserver-textdocument';
import { OpenFile, type Services } from './open-file.ts';

/** Editors close a file whenever a preview moves on, and people soon come back to it. */
const MAX_CLOSED_FILES = 30;
const POLL_MS = 3000;

/** The open files by URI, and the last few that were closed. */
export class Files {
  readonly open = new Map<string, OpenFile>();
  readonly #closed = new Map<string, OpenFile>();
  readonly #services: Omit<Services, 'onChange'>;
  readonly #onChange: (uri: string) => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(services: Omit<Services, 'onChange'>, onChange: (uri: string) => void) {
    this.#services = services;
    this.#onChange = onChange;
  }

  add(document: TextDocument): void {
    const { uri } = document;
    this.close(uri);
    const known = this.#closed.get(uri);
    this.#closed.delete(uri);
    known?.attach(document);
    const onChange = (): void => {
      if (this.open.has(uri)) this.#onChange(uri);
      this.#pollSoon();
    };
    this.open.set(uri, known ?? new OpenFile(document, { ...this.#services, onChange }));
    this.#pollSoon();
  }

  close(uri: string): void {
    const file = this.open.get(uri);
    this.open.delete(uri);
    if (file?.isSettled) {
      file.attach();
      this.#closed.set(uri, file);
    } else file?.dispose();
    for (const [oldest, dropped] of this.#closed) {
      if (this.#closed.size <= MAX_CLOSED_FILES) break;
      dropped.dispose();
      this.#closed.delete(oldest);
    }
  }

  /** No watch reports changes to a file outside git, so the server polls, but only while such a file is open. */
  #pollSoon(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      const outside = [...this.open.values()].filter(({ root }) => root === null);
      for (const file of outside) file.poll();
      if (outside.length) this.#pollSoon();
    }, POLL_MS).unref();
  }
}
