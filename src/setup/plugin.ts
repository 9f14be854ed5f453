import fs from 'node:fs';
import { fieldsOf, listOf } from '../sources/json.ts';
import type { Environment } from '../util/environment.ts';
import { readJsonOrNull } from '../util/small-files.ts';
import { listManagedSettings } from './managed.ts';
import { listRecorderGroups, listSettingsFiles } from './settings.ts';

/** cc-blame as an enabled plugin of Claude Code. */
export interface Plugin {
  /** The plugin's id has the form `cc-blame@MARKETPLACE`. */
  id: string;
  /** The settings file that enables the plugin. */
  settings: string;
  /** When the plugin was installed, if Claude Code says. */
  since: number | null;
  /** Whether the plugin has its hooks file. One from a clone of the repository that was never built has none. */
  isBuilt: boolean;
}

/** The plugin's hooks file, which the build writes. It serves every system, so its command needs no shell. */
export function pluginHooks(): object {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Code fills it in
  const groups = listRecorderGroups({ command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/dist/plugin-recorder.cjs'] });
  return { hooks: Object.fromEntries(groups.map(([event, group]) => [event, [group]])) };
}

/** Finds the plugin if it is enabled for the working tree at `root`, whose own settings overrule the user's. */
export function findPlugin(environment: Environment, root: string | null): Plugin | null {
  const files = [...listSettingsFiles(environment, root), ...listManagedSettings(environment)];
  const installed = readMember(`${environment.claudeFolder}/plugins/installed_plugins.json`, 'plugins');
  for (const id of Object.keys(installed).filter((name) => name.startsWith('cc-blame@'))) {
    const settings = files.findLast((file) => id in readMember(file, 'enabledPlugins'));
    if (!settings || !readMember(settings, 'enabledPlugins')[id]) continue;
    const { installedAt, installPath } = listOf(installed[id]).at(-1) ?? {};
    const folders = [installPath, findLocalMarketplace(environment, id)].filter((folder) => typeof folder === 'string');
    const isBuilt = folders.length === 0 || folders.some((folder) => fs.existsSync(`${folder}/dist/plugin-hooks.json`));
    return { id, settings, since: Date.parse(String(installedAt)) || null, isBuilt };
  }
  return null;
}

/** Claude Code runs the plugin of a marketplace that is a local folder from that folder. */
function findLocalMarketplace({ claudeFolder }: Environment, id: string): unknown {
  const marketplace = readMember(`${claudeFolder}/plugins/known_marketplaces.json`, id.slice(id.indexOf('@') + 1));
  const { source, path } = fieldsOf(marketplace.source);
  return source === 'directory' ? path : undefined;
}

function readMember(file: string, name: string): Record<string, unknown> {
  return fieldsOf(fieldsOf(readJsonOrNull(file))[name]);
}
