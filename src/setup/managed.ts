// The settings that an administrator puts on a machine. Those that a server or a device policy delivers cannot be read.
import path from 'node:path';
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

export interface Ban {
  file: string;
  key: 'disableAllHooks' | 'allowManagedHooksOnly' | 'strictPluginOnlyCustomization';
}

/** The strictest managed setting that keeps the hooks of a user or a project from running. */
export function findBan(environment: Environment): Ban | null {
  const files = listManagedSettings(environment).map((file) => ({ file, settings: fieldsOf(readJsonOrNull(file)) }));
  for (const key of ['disableAllHooks', 'allowManagedHooksOnly', 'strictPluginOnlyCustomization'] as const) {
    const last = files.findLast(({ settings }) => key in settings);
    const value = last?.settings[key];
    if (last && (value === true || (Array.isArray(value) && value.includes('hooks')))) return { file: last.file, key };
  }
  return null;
}
