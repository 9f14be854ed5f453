import { parse } from 'jsonc-parser';
import { fieldsOf, listOf } from '../sources/json.ts';
import type { Environment } from '../util/environment.ts';
import { textOrNull } from '../util/small-files.ts';
import { hookCommand } from './programs.ts';
import { projectSettings, recorderGroups, userSettings } from './settings.ts';

/** cc-blame as an enabled plugin of Claude Code. */
export interface Plugin {
  /** `cc-blame@MARKETPLACE`. */
  id: string;
  /** The file that enables it. */
  settings: string;
  /** When it was installed, if Claude Code says. */
  since: number | null;
}

/** The plugin's hooks file, which the build writes. */
export function pluginHooks(): object {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Code fills it in
  const groups = recorderGroups(hookCommand('node "${CLAUDE_PLUGIN_ROOT}/dist/plugin-recorder.cjs"'));
  return { hooks: Object.fromEntries(groups.map(([event, group]) => [event, [group]])) };
}

/** Null unless it is enabled for the working tree at `root`, whose own settings overrule the user's. */
export function findPlugin(environment: Environment, root: string | null): Plugin | null {
  const files = [userSettings(environment), ...(root ? [`${root}/.claude/settings.json`, projectSettings(root)] : [])];
  const installed = memberOf(`${environment.claudeFolder}/plugins/installed_plugins.json`, 'plugins');
  for (const id of Object.keys(installed).filter((name) => name.startsWith('cc-blame@'))) {
    const settings = files.findLast((file) => id in memberOf(file, 'enabledPlugins'));
    if (!settings || !memberOf(settings, 'enabledPlugins')[id]) continue;
    return { id, settings, since: Date.parse(String(listOf(installed[id]).at(-1)?.installedAt)) || null };
  }
  return null;
}

function memberOf(file: string, name: string): Record<string, unknown> {
  return fieldsOf(fieldsOf(parse(textOrNull(file) ?? ''))[name]);
}
