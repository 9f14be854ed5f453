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

  constructor(services: Omit<Services, 'onChange'>, onChange: (uri: string) => void) {
    this.#services = services;
    this.#onChange = onChange;
    setInterval(() => {
      for (const file of this.open.values()) file.poll();
    }, POLL_MS).unref();
  }

  add(document: TextDocument): void {
    const { uri } = document;
    this.close(uri);
    const known = this.#closed.get(uri);
    this.#closed.delete(uri);
    known?.attach(document);
    const onChange = (): void => (this.open.has(uri) ? this.#onChange(uri) : undefined);
    this.open.set(uri, known ?? new OpenFile(document, { ...this.#services, onChange }));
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
}
