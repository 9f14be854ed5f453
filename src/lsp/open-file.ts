import path from 'node:path';
import pLimit from 'p-limit';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Annotation } from '../engine/index.ts';
import type { EngineThread } from '../engine/thread.ts';
import { messageOf, UserError } from '../util/errors.ts';
import { grouped } from '../util/numbers.ts';
import type { ViewLine } from './answers.ts';
import { parseSource, readState, type Source } from './source.ts';
import { buildView, emptyView, type View } from './view.ts';
import type { Watches } from './watches.ts';

const MAX_LINES = 50_000;
const MAX_SECONDS = 120;
/** An editor that restores thirty tabs should not start thirty blames at once. */
const limited = pLimit(3);

export interface Services {
  engine: EngineThread;
  /** A second thread that only reads the store, so that a hover never waits behind another file's blame. */
  explainer: EngineThread;
  watches: Watches;
  warn: (message: string) => void;
  /** Called when the verdicts that the client last received may be outdated. */
  onChange: () => void;
}

/** The verdicts on one open document. The engine is asked about the saved file and about moved lines, but not about typing. */
export class OpenFile {
  document: TextDocument;
  readonly source: Source | null;
  readonly #services: Services;
  readonly #closing = new AbortController();
  /**
   * The verdicts on saved versions of the file, newest first. An older one stays while the buffer holds lines from it.
   */
  #saved: Annotation[] = [];
  /** The verdicts on the buffer, as it was when lines were last moved in it. */
  #moved: Annotation | undefined;
  /** Why the last question failed. The message is shown until something changes. */
  #problem: string | null = null;
  #view: View | undefined;
  #loading: Promise<void> | undefined;
  #state: string | undefined;
  #isOutdated = false;
  #wasAsked = false;
  #watched: string | undefined;

  constructor(document: TextDocument, services: Services) {
    this.document = document;
    this.source = parseSource(document.uri);
    this.#services = services;
    // VS Code opens the index's copy of every file to draw its gutter, and seldom shows that copy.
    if (this.source?.isEditable) void this.#load();
  }

  get root(): string | null {
    return this.#saved[0]?.root ?? null;
  }

  /**
   * Returns the verdicts on the buffer as it is now. It waits only when there is no answer yet for the saved file, or
   * for moved lines.
   */
  async view(): Promise<View> {
    // Without a new blame, lines that Claude has just saved and lines that the user has moved would both count as
    // typed.
    const isBehind = (): boolean => this.#hasChanged() || this.#currentView().hasMoves;
    if (this.#saved.length === 0 || isBehind()) await this.#loading;
    if (isBehind() || (this.#isOutdated && !this.#loading)) await this.#load();
    this.#wasAsked = true;
    return this.#currentView();
  }

  async line(index: number, signal: AbortSignal): Promise<ViewLine> {
    const view = await this.view();
    const [line, newest] = [view.lines[index], this.#saved[0]];
    if (!line || !newest) return { view, saved: null, verdict: line === null ? view.typed : null };
    const { engine, explainer } = this.#services;
    const { isStored, background } = newest;
    const saved = await (isStored ? explainer : engine).ask('explain', { line, background }, signal);
    return { view, saved, verdict: line.verdict };
  }

  /** Marks the verdicts as outdated. A file that nobody is looking at is not blamed again until someone does. */
  invalidate(): void {
    if (this.#isOutdated) return;
    this.#isOutdated = true;
    if (this.#loading) return;
    if (this.#wasAsked) void this.#load();
    else this.#services.onChange();
  }

  /** Checks whether the file was saved, or a repository was made around it. */
  poll(): void {
    if (this.#state !== undefined && !this.#loading && this.#hasChanged()) this.invalidate();
  }

  /** Whether the answer is worth keeping once the editor has closed the file. */
  get isSettled(): boolean {
    return !this.#loading && this.#problem === null && this.#saved.length > 0;
  }

  /**
   * Attaches the document of a file that was reopened. Called without a document, it marks the file as closed. A closed
   * file still notes that its verdicts are outdated, but asks the engine nothing.
   */
  attach(document?: TextDocument): void {
    this.document = document ?? this.document;
    this.#saved.length = 1;
    this.#view = undefined;
    this.#wasAsked = false;
  }

  dispose(): void {
    this.#closing.abort(new UserError('the file was closed', ''));
  }

  #hasChanged(): boolean {
    return this.#state !== readState(this.source, this.document);
  }

  #currentView(): View {
    if (this.#view?.version !== this.document.version) {
      const view = this.#problem === null ? this.#buildView(this.#saved) : emptyView(this.document, this.#problem);
      this.#view = view.hasMoves && this.#moved ? this.#buildView([this.#moved, ...this.#saved]) : view;
    }
    return this.#view;
  }

  #buildView(versions: Annotation[]): View {
    return buildView(this.document, versions, this.source?.isEditable ?? false);
  }

  #load(): Promise<void> {
    this.#loading ??= limited(() => this.#ask()).then(() => {
      const isNews = this.#view !== undefined;
      this.#loading = this.#view = undefined;
      this.#wasAsked = false;
      if (this.#closing.signal.aborted) return;
      if (this.#saved.length > 1) this.#dropUnused();
      if (isNews || this.#isOutdated) this.#services.onChange();
    });
    return this.#loading;
  }

  async #ask(): Promise<void> {
    const { source } = this;
    const state = readState(source, this.document);
    const isSavedCurrent = state === this.#state && !this.#isOutdated;
    this.#isOutdated = false;
    const timeout = new AbortController();
    const tooSlow = new UserError(`there was no answer in ${MAX_SECONDS} seconds`, 'Save the file to try again.');
    const timer = setTimeout(() => timeout.abort(tooSlow), MAX_SECONDS * 1000);
    try {
      if (!source) throw new UserError('this document is not a file', '');
      if (!state && source.isEditable)
        throw new UserError(`the file ${this.#saved.length ? 'was deleted' : 'is not saved yet, or was deleted'}`, '');
      if (this.document.lineCount > MAX_LINES)
        throw new UserError(`the file has over ${grouped(MAX_LINES)} lines`, '`cc-blame FILE` has no such limit.');
      const { engine } = this.#services;
      const signal = AbortSignal.any([this.#closing.signal, timeout.signal]);
      const { root } = await engine.ask('place', { folder: path.dirname(source.path), path: source.path }, signal);
      const request = { ...source, folder: root ?? path.dirname(source.path) };
      if (!isSavedCurrent) this.#saved.unshift(await engine.ask('annotate', request, signal));
      this.#moved = this.#buildView(this.#saved).hasMoves
        ? await engine.ask('annotate', { ...request, unsaved: this.document.getText() }, signal)
        : undefined;
      this.#services.explainer.start();
      this.#problem = null;
      this.#follow(root ?? path.parse(source.path).root);
    } catch (error) {
      const isExpected = error instanceof UserError;
      if (!isExpected) this.#services.warn(`internal error; please report it: ${(error as Error).stack}`);
      this.#problem = `No blame: ${messageOf(error)}. ${isExpected ? error.hint : 'The log has more.'}`.trim();
    } finally {
      clearTimeout(timer);
      this.#state = state;
    }
  }

  #dropUnused(): void {
    const shown = new Set(this.#currentView().lines);
    this.#saved = this.#saved.filter(({ lines }, index) => index === 0 || lines.some((line) => shown.has(line)));
  }

  #follow(folder: string): void {
    const { watches } = this.#services;
    if (this.#watched === folder && watches.isRunning(folder)) return;
    this.#watched = folder;
    watches.follow(folder, this.#closing.signal, async (stamp) => {
      await this.#loading;
      if (this.#watched === folder && stamp !== this.#saved[0]?.stamp) this.invalidate();
    });
  }
}
