import { isSensitivePath } from '../../sources/secrets/sensitive.ts';
import { canonicalPath, pathWithin } from '../../util/paths.ts';

export type Sensitivity = 'secrets' | 'ci' | 'git' | 'claude-settings' | 'shell-startup';
export type Housekeeping = 'memory' | 'plan' | 'task-list' | 'scratch';

const SENSITIVE: [Sensitivity, RegExp][] = [
  ['ci', /\/\.(?:github\/(?:workflows|actions)|circleci|buildkite|woodpecker|(?:gitea|forgejo)\/workflows)(?:\/|$)/],
  ['ci', /\/(?:\.gitlab-ci|\.travis|\.drone|azure-pipelines|bitbucket-pipelines)\.ya?ml$|\/Jenkinsfile$/],
  ['git', /\/\.(?:git\/hooks|husky|githooks)(?:\/|$)|\/\.git\/?config$|\/(?:\.pre-commit-config|\.?lefthook)\.ya?ml$/],
  ['claude-settings', /\/\.claude\/(?:settings[\w.]*\.json$|hooks\/)|\/(?:\.claude|\.mcp|managed-settings)\.json$/],
  ['shell-startup', /\/\.(?:bashrc|bash_profile|profile|zshrc|zshenv|zprofile)$|\/fish\/config\.fish$/],
];

const HOUSEKEEPING: [Housekeeping, RegExp][] = [
  ['memory', /\/\.claude\/(?:projects\/[^/]+\/memory|memory|agent-memory(?:-local)?)(?:\/|$)/],
  ['plan', /\/\.claude\/plans(?:\/|$)/],
  ['task-list', /\/\.claude\/(?:todos|tasks)(?:\/|$)/],
  ['scratch', /\/claude(?:-\d+)?\/.*\/scratchpad(?:\/|$)/],
];

export function findSensitivity(path: string, claudeFolder: string): Sensitivity | null {
  return isSensitivePath(path) ? 'secrets' : findFirstMatch(SENSITIVE, path, claudeFolder);
}

/** Tells what kind of Claude Code's own housekeeping a write to this path is, if any. */
export function findHousekeeping(path: string, claudeFolder: string): Housekeeping | null {
  return findFirstMatch(HOUSEKEEPING, path, claudeFolder);
}

function findFirstMatch<Name>(rules: [Name, RegExp][], path: string, claudeFolder: string): Name | null {
  // The rules expect `.claude`, but CLAUDE_CONFIG_DIR can give Claude's folder any name.
  const inOwnFolder = pathWithin(canonicalPath(claudeFolder), path);
  const usual = inOwnFolder === null ? path : `/.claude/${inOwnFolder}`;
  return rules.find(([, rule]) => rule.test(usual))?.[0] ?? null;
}
