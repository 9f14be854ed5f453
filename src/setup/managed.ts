// The settings that an administrator puts on a machine. Those that a server or a device policy delivers cannot be read.

import path from 'node:path';
import { type Finding, findingsOn } from '../model/finding.ts';
import { fieldsOf } from '../sources/json.ts';
import type { Environment } from '../util/environment.ts';
import { canonicalPath } from '../util/paths.ts';
import { listNames, readJsonOrNull } from '../util/small-files.ts';

const FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

/** Lists the managed settings files. A later file overrules an earlier one. */
export function listManagedSettings({ variables }: Environment): string[] {
  const folder = variables.CC_BLAME_MANAGED_SETTINGS || FOLDERS[process.platform] || '/etc/claude-code';
  const dropIns = listNames(path.join(folder, 'managed-settings.d')).filter((name) => /^[^.].*\.json$/.test(name));
  return ['managed-settings.json', ...dropIns.map((name) => `managed-settings.d/${name}`)].map((name) =>
    canonicalPath(path.resolve(folder, name)),
  );
}

/** The managed settings that can keep hooks from running, the strictest first, each with its remedy. */
const BANS = {
  disableAllHooks: 'Only an administrator can lift that.',
  allowManagedHooksOnly: 'Ask an administrator to enable the cc-blame plugin there.',
  strictPluginOnlyCustomization: 'Run `cc-blame uninstall`, and use the cc-blame plugin.',
};

/**
 * Checks that managed settings do not turn off the recorder. `isManaged` says that those settings run it themselves,
 * and `isPlugin` that a plugin does.
 */
export function checkHookBan(environment: Environment, { isManaged = false, isPlugin = false } = {}): Finding[] {
  const files = listManagedSettings(environment).map((file) => ({ file, settings: fieldsOf(readJsonOrNull(file)) }));
  for (const [key, fix] of Object.entries(BANS)) {
    const last = files.findLast(({ settings }) => key in settings);
    const value = last?.settings[key];
    if (!last || !(value === true || (Array.isArray(value) && value.includes('hooks')))) continue;
    const isSpared = key !== 'disableAllHooks' && (isManaged || (isPlugin && key === 'strictPluginOnlyCustomization'));
    return isSpared
      ? []
      : [findingsOn('recorder').problem(`Nothing is recorded while ${last.file} sets "${key}".`, fix)];
  }
  return [];
}
