import fs from 'node:fs';
import path from 'node:path';
import { messageOf, UserError } from '../util/errors.ts';
import { followLinks, replaceFile } from '../util/replace-file.ts';
import { sha256 } from '../util/sha256.ts';
import { FORMER_HOOK_SUFFIX, HOOK_NAMES, RUN_FORMER_HOOK, removeBlock, SHEBANG } from './hook-blocks.ts';
import { type Extended, removeInsertions } from './insertions.ts';
import { type Addition, readManifest, updateManifest } from './manifest.ts';
import type { SetupAction } from './plan.ts';
import { removeRecorder } from './settings.ts';

export type Target = Pick<Addition, 'file' | 'what' | 'repository' | 'movedTo'>;

export const EXCLUSION = "# cc-blame: these settings hold this machine's paths\n/.claude/settings.local.json\n";

/** Matches what is left of a file that `init` made, once the addition is gone. */
const NOTHING_LEFT = new RegExp(`^(?:${SHEBANG}|\\{\\s*\\})?\\s*$`);

/** The file's text, or null when there is none. A script is read as Latin-1, which keeps any bytes as they are. */
export function readTarget({ file, what }: Pick<Target, 'file' | 'what'>): string | null {
  let bytes: Buffer;
  try {
    bytes = fs.readFileSync(file);
  } catch (error) {
    if (/^(?:ENOENT|ENOTDIR)$/.test((error as NodeJS.ErrnoException).code ?? '')) return null;
    throw new UserError(`could not read ${file}: ${messageOf(error)}`, 'Check that it is a file that you may read.');
  }
  const text = bytes.toString(encodingOf(what));
  if (!bytes.equals(Buffer.from(text, encodingOf(what)))) throw new SyntaxError('it is not UTF-8');
  return text;
}

/** Plans an addition to a file, in place of what an earlier `init` added. `extend` gets null when there is no file. */
export function planAddition(
  stateFolder: string,
  target: Target,
  summary: string,
  extend: (text: string | null) => Extended,
): SetupAction {
  const current = readTarget(target);
  const earlier = findRecord(stateFolder, target);
  const isMoving = target.movedTo !== undefined;
  const base = current === null || isMoving ? null : withoutAddition(stateFolder, target, current);
  const { text, inserted } = extend(base);
  const apply = (): void => {
    expectUnchanged(target, current);
    const folders = [...findMissingFolders(target.file), ...(earlier?.folders ?? [])];
    const addition = { movedTo: earlier?.movedTo, ...target, digest: sha256(text), inserted, folders };
    const created = base === null;
    const record = (...own: Addition[]): void =>
      updateManifest(stateFolder, ({ additions }) => ({ additions: [...otherAdditions(additions, target), ...own] }));
    record({ ...addition, created });
    try {
      if (target.movedTo) moveAndWrite(target, target.movedTo, text);
      else write(target, text);
    } catch (error) {
      record(...(earlier ? [earlier] : []));
      throw error;
    }
  };
  return { file: target.file, summary, apply };
}

/** Plans the removal of an addition. Returns null when the file has none. */
export function planRemoval(stateFolder: string, target: Target, summary: string): SetupAction | null {
  const current = readTarget(target);
  const record = findRecord(stateFolder, target);
  const movedTo = record?.movedTo ?? `${target.file}${FORMER_HOOK_SUFFIX}`;
  if (current === null || removeByShape(target, current) === current) return null;
  const rest = withoutAddition(stateFolder, target, current);
  const apply = (): void => {
    expectUnchanged(target, current);
    if (rest !== null) write(target, rest);
    else {
      fs.unlinkSync(fs.realpathSync(target.file));
      if (fs.existsSync(movedTo)) fs.renameSync(movedTo, target.file);
      for (const folder of record?.folders ?? []) if (!fs.readdirSync(folder).length) fs.rmdirSync(folder);
    }
    updateManifest(stateFolder, ({ additions }) => ({ additions: otherAdditions(additions, target) }));
  };
  return {
    file: target.file,
    summary: rest === null && !fs.existsSync(movedTo) ? `${summary}, and the file` : summary,
    apply,
  };
}

/** Returns the text without the addition, or null when `init` made the file and nothing else has been put into it. */
function withoutAddition(stateFolder: string, target: Target, text: string): string | null {
  const record = findRecord(stateFolder, target);
  const isAsLeft = record?.digest === sha256(text);
  if (isAsLeft) return record.created ? null : removeInsertions({ text, inserted: record.inserted });
  const rest = removeByShape(target, text);
  // The manifest has no record for a repository that has moved. In such a repository, `init` is taken to have made a
  // plain file that holds nothing but the addition.
  const isOurs = record?.created ?? (target.repository !== null && fs.lstatSync(target.file).isFile());
  return isOurs && rest !== text && (NOTHING_LEFT.test(rest) || rest === SHEBANG + RUN_FORMER_HOOK) ? null : rest;
}

function removeByShape({ what }: Target, text: string): string {
  if (what === 'recorder') return removeRecorder(text);
  return what === 'exclusion' ? text.replace(EXCLUSION, '') : removeBlock(text, what);
}

function findRecord(stateFolder: string, target: Target): Addition | undefined {
  return readManifest(stateFolder).additions.find(({ file, what }) => file === target.file && what === target.what);
}

function otherAdditions(additions: Addition[], target: Target): Addition[] {
  return additions.filter(({ file, what }) => file !== target.file || what !== target.what);
}

function expectUnchanged(target: Target, text: string | null): void {
  if (readTarget(target) === text) return;
  throw new UserError(`${target.file} changed while cc-blame was waiting`, 'Run the command again.');
}

function write({ file, what }: Target, text: string): void {
  const isNewHook = !fs.existsSync(file) && HOOK_NAMES.some((name) => name === what);
  fs.mkdirSync(path.dirname(followLinks(file)), { recursive: true });
  replaceFile(file, Buffer.from(text, encodingOf(what)), isNewHook ? { mode: 0o755 } : {});
}

/** Moves the user's hook aside and writes one that runs it. If the write fails, the user's hook is moved back. */
function moveAndWrite(target: Target, movedTo: string, text: string): void {
  fs.renameSync(target.file, movedTo);
  try {
    write(target, text);
  } catch (error) {
    fs.renameSync(movedTo, target.file);
    throw error;
  }
}

function findMissingFolders(file: string): string[] {
  const folder = path.dirname(file);
  return fs.existsSync(folder) ? [] : [folder, ...findMissingFolders(folder)];
}

const encodingOf = (what: Target['what']): BufferEncoding => (what === 'recorder' ? 'utf8' : 'latin1');
