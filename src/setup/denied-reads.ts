import { fieldsOf } from '../sources/json.ts';
import type { Environment } from '../util/environment.ts';
import { anchorGlob, makeGlobMatcher } from '../util/globs.ts';
import { canonicalPath, pathWithin } from '../util/paths.ts';
import { readJsonOrNull } from '../util/small-files.ts';
import { listManagedSettings } from './managed.ts';
import { listSettingsFiles } from './settings.ts';

/** A rule that names files. A bare `Read` only turns a tool off. */
const READ_RULE = /^Read\((?!!)(.*[^/])\/?\)$/s;

/**
 * Makes a function that tells whether Claude Code's settings keep it from reading a file without asking, when it works
 * in these folders. Claude Code does not apply those rules to the tools of an MCP server.
 */
export function findDeniedReads(environment: Environment, folders: string[]): (path: string) => boolean {
  const tests = folders.flatMap((folder) =>
    [...listSettingsFiles(environment, folder), ...listManagedSettings(environment)]
      .flatMap(readPatterns)
      .flatMap((pattern) => anchor(pattern, folder, environment))
      .map(([base, glob]) => {
        const matches = makeGlobMatcher([glob], { nocase: true });
        return (path: string): boolean => matches(pathWithin(canonicalPath(base), path) ?? '');
      }),
  );
  return (path) => tests.some((test) => test(path));
}

function readPatterns(file: string): string[] {
  const { deny, ask } = fieldsOf(fieldsOf(readJsonOrNull(file)).permissions);
  return [deny, ask].flat().flatMap((rule) => (typeof rule === 'string' && READ_RULE.exec(rule)?.[1]) || []);
}

/**
 * Splits a pattern into a folder and a glob. Where it can be read in two ways, both count, since withholding too much
 * is the smaller harm.
 */
function anchor(pattern: string, folder: string, { home, claudeFolder }: Environment): [base: string, glob: string][] {
  if (pattern.startsWith('//')) {
    const [, top = '/', glob = ''] = /^([a-z]:\/|\/)(.*)$/s.exec(canonicalPath(pattern.slice(1))) ?? [];
    return [[top, glob]];
  }
  if (pattern.startsWith('~/')) return [[home, pattern.slice(2)]];
  if (pattern.startsWith('/')) return [folder, claudeFolder].map((base) => [base, pattern.slice(1)]);
  return [[folder, pattern.startsWith('./') ? anchorGlob(pattern.slice(2)) : `**/${pattern}`]];
}
