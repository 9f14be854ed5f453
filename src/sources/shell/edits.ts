import type { EditContent, FileEdit, Hunk, Strength } from '../../model/edit.ts';
import { isAbsolute, pathWithin } from '../../util/paths.ts';
import { type CallEffects, findEffects, type StepEffect } from './effects.ts';
import { divideChange } from './explained.ts';
import type { WrittenText } from './file-text.ts';
import { findLinkTarget, isLink } from './links.ts';
import { holdsText, type ObservedChanges, type ObservedFile, onlySubstitutes } from './observed.ts';
import { withoutLinesOf } from './sought.ts';
import { HOLE, isLiteral, listLiteralPieces, mayCover, WILDCARD } from './words.ts';

type NamedEdit = Extract<StepEffect, { kind: 'edit' }>;

interface CallResult {
  succeeded: boolean;
  observed?: ObservedChanges;
}

/** Most commands name no file that they write, and this quick test saves parsing them. */
const MAY_WRITE = new RegExp(
  [
    />(?![&=]|\s*\/dev\/null)(?<![=-]>|<[^\s<>]{1,80}>)/,
    /\b(?:rm|unlink|mv|cp|tee|sponge|restore|apply|patch)\s|\bcheckout\s.{0,200}(?:--\s|\.(?:\s|;|$))|\s--(?:hard|fix|write)\b|\s-w\b/,
    /\b(?:g?sed|perl|ruby|clang-format)\b[^|]{0,2000}?\s-(?:[a-zA-Z\d]{0,6}i|-in-place)|\b(?:black|rustfmt|ruff|deno|dprint|isort|rubocop|autopep8|autoflake|yapf)\s/,
    /\.write|\bdump\(|(?:write|append|output)File|file_put_contents|\binplace\b|, ?file=/,
    /\b(?:node|bun|tsx|ts-node|ruby|perl|php|python[\d.]*|(?:ba|z)?sh|source)\s+(?:-\w\s+)?[^-\s]|(?:^|[;&\n])\s*[.~]{0,2}\//,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/**
 * Returns the edits that a shell command made. `written` has the scripts and the pieces of text that earlier calls
 * saved.
 */
export function findShellEdits(
  command: string,
  cwd: string | null,
  { written, ...result }: CallResult & { written?: WrittenText },
): FileEdit[] {
  if (!result.observed?.files.length && !MAY_WRITE.test(command)) return [];
  return findCallEdits({ effects: findEffects(command, cwd, written), text: command }, result);
}

/**
 * Returns the edits that a call made. They come from what was `observed` around the call where that covers a file, and
 * otherwise from the call's text. A call that failed may have stopped anywhere, so its text counts only where the
 * file's content can prove it.
 */
export function findCallEdits({ effects, text }: CallEffects, { succeeded, observed }: CallResult): FileEdit[] {
  const named = collectNamedEdits(effects, observed);
  const spelled = named.filter(isResolved);
  const seen: FileEdit[] = [];
  const replaced = new Set<string>();
  // A named edit is confirmed when its file was seen to change, so it counts even if it was conditional or the call failed.
  const confirmed = new Set<NamedEdit>();

  for (const file of observed?.files ?? []) {
    const writers = named.filter(({ path }) => mayCover(path, file.path));
    const shared = Boolean(observed?.shared || file.shared);
    if (effects.some((effect) => effect.kind === 'import' && mayCover(effect.path, file.path))) continue;
    // The observed diff would show every line of a copy as new, and the command's text says better where the lines came
    // from.
    const copies = spelled.filter((edit) => edit.content.form === 'copy' && mayCover(edit.path, file.path));
    if (copies.length && file.change !== 'deleted') {
      for (const edit of writers) confirmed.add(edit);
      continue;
    }
    const opaque = effects.some(({ kind }) => kind === 'opaque');
    const proven = (opaque || writers.length > 0) && holdsText(text, file);
    if (shared && !proven) {
      for (const edit of writers) confirmed.add(edit);
      continue;
    }
    const mayHoldMore = !proven && mayHoldEarlierSave(file, writers);
    if (mayHoldMore && writers.length && writers.every(({ content }) => isBounded(content))) {
      for (const edit of writers) {
        if (isResolved(edit)) confirmed.add(edit);
        else seen.push({ path: file.path, content: edit.content, strength: 'likely' });
      }
      continue;
    }
    if (!proven && file.hunks && file.change !== 'deleted' && !file.movedFrom && writers.length) {
      seen.push(...divideEdits(file, file.hunks, writers, opaque));
      replaced.add(file.path);
      continue;
    }
    const isNamed = !mayHoldMore && writers.some(({ path }) => !path.includes(HOLE));
    const strength = proven || isNamed ? 'certain' : opaque || writers.length ? 'likely' : 'unknown';
    const content = contentOf(file, writers);
    if (content.form === 'touch' && writers.some((edit) => isResolved(edit) && edit.path === file.path)) {
      for (const edit of writers) confirmed.add(edit);
    } else {
      seen.push({ path: file.path, content, strength });
      replaced.add(file.path);
    }
  }

  const fromText = spelled.filter((edit) => {
    if (replaced.has(edit.path)) return false;
    if (confirmed.has(edit)) return true;
    if (observed && isSeenUnchanged(edit, observed)) return false;
    const isCopy = edit.content.form === 'copy' && !edit.conditional;
    return provesItself(edit.content) || isMarked(edit.content) || isCopy || (succeeded && !edit.conditional);
  });
  // `grep -q LINE file || echo LINE >> file` writes nothing precisely when someone else's line is there.
  const mayNotHaveRun = (edit: NamedEdit): boolean =>
    !confirmed.has(edit) && (edit.conditional || (edit.guarded && !succeeded));
  const strengthOf = (edit: NamedEdit): Strength =>
    edit.content.form === 'copy' || edit.content.form === 'delete' || mayNotHaveRun(edit) ? 'likely' : 'certain';
  return [
    ...fromText.map((edit) => ({ path: edit.path, content: edit.content, strength: strengthOf(edit) })),
    ...(observed?.files.length || observed?.complete?.length ? [] : named.flatMap(widenToFolder)),
    ...seen,
  ];
}

/**
 * Divides an observed change into two edits. The part that the command's text explains is certainly the agent's. The
 * rest is likely the agent's if the command can write more than it shows, and is otherwise unknown.
 */
function divideEdits({ path }: ObservedFile, hunks: Hunk[], writers: NamedEdit[], isOpaque: boolean): FileEdit[] {
  const contents = writers.map(({ content }) => content);
  const { explained, rest } = divideChange(path, hunks, contents);
  const onlyRemoves = rest.every(({ lines }) => lines.every((row) => row[0] !== '+'));
  const added = new Set(
    hunks.flatMap(({ lines }) => lines.flatMap((row) => (row[0] === '+' ? row.slice(1).trim() : []))),
  );
  const isFoundWhole = (text: string): boolean =>
    text.split('\n').every((line) => !line.trim() || added.has(line.trim()));
  // A script whose strings are not whole lines computes its text, and so may a substitution that is found nowhere.
  const mayCompute = (content: EditContent): boolean =>
    content.form === 'command' &&
    (content.reach === 'pieces' ? !content.texts.every(isFoundWhole) : content.reach === 'marked' && !explained.length);
  const mayBeOwn = isOpaque || onlyRemoves || !contents.every(isSpelledOut) || contents.some(mayCompute);
  const patch = (some: Hunk[], strength: Strength): FileEdit => ({
    path,
    content: { form: 'patch', hunks: some },
    strength,
  });
  return [
    ...(rest.length ? [patch(rest, mayBeOwn ? 'likely' : 'unknown')] : []),
    ...(explained.length || !rest.length ? [patch(explained, 'certain')] : []),
  ];
}

/** Whether the file's change can hold what a person saved while the call waited. */
export function mayHoldEarlierSave(file: ObservedFile, writers: NamedEdit[]): boolean {
  const marks = writers.flatMap(({ content }) =>
    content.form === 'command' && isMarked(content) ? content.texts : [],
  );
  return Boolean(file.waited) && file.change !== 'deleted' && !onlySubstitutes(marks, file);
}

/** Collects the edits. A write through a link counts for the link and its target, since the link may be newer. */
function collectNamedEdits(effects: StepEffect[], observed: ObservedChanges | undefined): NamedEdit[] {
  return effects.flatMap((effect) => {
    if (effect.kind !== 'edit') return [];
    const { path, content, cwd } = effect;
    const takesLinkItself = /^(?:delete|restore)$/.test(content.form) || (content.form === 'copy' && content.moved);
    const target = takesLinkItself || !isResolved(effect) ? null : findLinkTarget(path, isLiteral(cwd) ? cwd : '/');
    // Linked folders are followed when a question is asked, so only a comparison needs them now.
    return target && (isLink(path) || observed?.files.length) ? [effect, { ...effect, path: target }] : [effect];
  });
}

/** An edit of files that only the running shell knew, as in `grep -l … | xargs sed -i`, is kept for their folder. */
function widenToFolder({ path, content: whole, cwd }: NamedEdit): FileEdit[] {
  const content = isLiteral(path) ? null : keepProvablePart(whole);
  // Text that is added to a wholly unknown path often goes to a temporary file.
  if (!content || (path === HOLE && content.reach === 'texts')) return [];
  const pattern = (path === HOLE ? `${cwd}/${path}` : path).replaceAll(WILDCARD, HOLE);
  const folder = pattern.slice(0, Math.max(0, pattern.lastIndexOf('/', pattern.indexOf(HOLE))));
  if (!isAbsolute(folder) || !isLiteral(cwd)) return [];
  const files = pattern.slice(folder.length + 1).replaceAll(HOLE, '*');
  return [{ path: folder, content: { ...content, files }, strength: 'likely' }];
}

/**
 * Returns the part of an edit that a changed line can confirm, for when nothing else shows that the edit reached a
 * file.
 */
function keepProvablePart(content: EditContent): Extract<EditContent, { form: 'command' }> | null {
  if (content.form === 'write') return { form: 'command', texts: [content.text], reach: 'texts' };
  if (content.form === 'replace') {
    const texts = content.replacements.flatMap(({ oldText, newText }) =>
      listLiteralPieces(withoutLinesOf([oldText], newText)),
    );
    return texts.length ? { form: 'command', texts, reach: 'marked' } : null;
  }
  return content.form === 'command' && content.texts.length && isSpelledOut(content) ? content : null;
}

/** Whether the edit limits which lines it can have changed. */
function isBounded(content: EditContent): boolean {
  return content.form === 'command' ? content.reach !== 'any' : content.form === 'write' || content.form === 'replace';
}

function isSpelledOut(content: EditContent): boolean {
  return isBounded(content) && !(content.form === 'command' && (content.reach === 'layout' || content.reach === 'end'));
}

/** Whether the edit's paths are absolute, with no holes or wildcards. */
function isResolved({ path, content }: NamedEdit): boolean {
  return isLiteral(path) && isAbsolute(path) && (content.form !== 'copy' || isLiteral(content.from));
}

/** Whether the edit holds text that shows, when it is found in the file, that the step ran. */
function provesItself(content: EditContent): boolean {
  if (content.form === 'command')
    return (content.reach === 'texts' || content.reach === 'pieces') && content.texts.length > 0;
  return content.form === 'write' || content.form === 'replace';
}

function isMarked(content: EditContent): boolean {
  return content.form === 'command' && content.reach === 'marked';
}

function isSeenUnchanged({ path }: NamedEdit, { complete = [], files }: ObservedChanges): boolean {
  const isHidden = (hidden: string): boolean => mayCover(hidden, path) || mayCover(path, hidden);
  const isInView = complete.some(({ root, except }) => pathWithin(root, path) && !except.some(isHidden));
  return isInView && !files.some((file) => mayCover(path, file.path));
}

function contentOf({ change, hunks, movedFrom }: ObservedFile, writers: NamedEdit[]): EditContent {
  if (change === 'deleted') return { form: 'delete' };
  if (movedFrom) return { form: 'copy', from: movedFrom, moved: true };
  if (hunks) return { form: 'patch', hunks };
  const [only, ...others] = writers;
  return only?.content.form === 'command' && !others.length && !isLiteral(only.path) ? only.content : { form: 'touch' };
}
