import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { launchChromium } from '../browser/browser.mjs';
import { findProgram } from './programs.mjs';

export const PATIENCE_MS = 120_000;
const PACK = fileURLToPath(new URL('../../scripts/vsix.mjs', import.meta.url));
const QUIET = {
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'files.autoSave': 'off',
  'git.openRepositoryInParentFolders': 'never',
  'editor.quickSuggestions': { other: false, comments: false, strings: false },
  'debug.allowBreakpointsEverywhere': true,
  'window.autoDetectColorScheme': true,
};

/** Packs the extension, installs it into a scratch code-server, and opens a file of the checkout in Chromium. */
export async function openVsCode(repo, file, { settings, pageOptions, isTrusted = true, tools = [], roots } = {}) {
  const program = findProgram('code-server');
  const data = repo.world.folder('vscode');
  // Node is only code-server's own. Without VSCODE_CLI, extensions get a login shell's PATH.
  const env = {
    ...repo.world.env,
    PATH: [...tools, path.dirname(program), '/usr/bin', '/bin'].join(':'),
    VSCODE_CLI: '1',
  };
  // A run of the tests has a temporary folder of its own, so its windows can share one installation.
  const extensions = path.join(process.env.VITEST ? os.tmpdir() : data.root, 'extensions');
  const folders = ['--user-data-dir', data.root, '--extensions-dir', extensions];
  data.write('User/settings.json', JSON.stringify({ ...QUIET, ...settings }));
  if (!fs.existsSync(extensions)) {
    execFileSync(process.execPath, [PACK, data.path('cc-blame.vsix')], { env: repo.world.env });
    execFileSync(program, [...folders, '--install-extension', data.path('cc-blame.vsix')], { env });
  }

  const flags = '--auth none --bind-addr 127.0.0.1:0 --disable-telemetry --disable-update-check --disable-proxy'.split(
    ' ',
  );
  const trust = isTrusted ? ['--disable-workspace-trust'] : [];
  const server = spawn(program, [...folders, ...flags, ...trust], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(server, 'exit');
  let browser;
  const close = async () => {
    await browser?.close();
    if (server.exitCode === null) process.kill(-server.pid, 'SIGKILL');
    await exited;
  };
  try {
    const url = await new Promise((resolve, reject) => {
      server.on('exit', () => reject(new Error('code-server ended')));
      server.stdout.on('data', (text) => {
        const found = /listening on (http:\S+)/.exec(text);
        if (found) resolve(new URL(found[1]));
      });
    });
    browser = await launchChromium();
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...pageOptions });
    page.setDefaultTimeout(PATIENCE_MS);
    const payload = JSON.stringify([['openFile', `vscode-remote://${url.host}${fs.realpathSync(repo.path(file))}`]]);
    const place = roots ? { workspace: data.path('roots.code-workspace') } : { folder: repo.root };
    if (roots) data.write('roots.code-workspace', JSON.stringify({ folders: roots.map((root) => ({ path: root })) }));
    await page.goto(`${url.origin}/?${new URLSearchParams({ ...place, payload })}`);
    return new Window(page, close);
  } catch (error) {
    await close();
    throw error;
  }
}

class Window {
  constructor(page, close) {
    Object.assign(this, { page, close, status: page.locator('[id="cc-blame.cc-blame.line"]') });
  }

  /** What decorations put `before` or `after` lines, top down. It is CSS content, which locators cannot see. */
  decorations(side) {
    return this.page.$$eval(
      '.view-line span[class*="TextEditorDecorationType"]',
      (spans, pseudo) =>
        spans
          .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
          .map((span) => getComputedStyle(span, pseudo).content)
          .filter((content) => content !== 'none')
          .map((content) => content.slice(1, -1).replaceAll('\u00a0', ' ').trim()),
      `::${side}`,
    );
  }

  /** For each row of the editor that has code, top down: its text, and how far from the page's left that starts. */
  rows() {
    return this.page.$$eval('.editor-instance .view-line', (rows) =>
      rows
        .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
        .flatMap((row) => {
          const first = [...row.querySelectorAll('span > span')].find((span) => span.textContent);
          return first ? { text: row.textContent, left: Math.round(first.getBoundingClientRect().left) } : [];
        }),
    );
  }

  /** Puts the cursor at the end of a line, which counts from 1. */
  async goTo(line) {
    await this.page.locator('.editor-instance .view-lines').first().click();
    for (const key of ['Control+Home', ...Array(line - 1).fill('ArrowDown'), 'End'])
      await this.page.keyboard.press(key);
  }

  /** Opens a file that the explorer shows. */
  async open(name) {
    await this.page.locator('.explorer-folders-view').getByText(name, { exact: true }).dblclick();
    await this.page.locator('.tab.active', { hasText: name }).waitFor();
  }

  async openHover() {
    await this.page.keyboard.press('Control+K');
    await this.page.keyboard.press('Control+I');
    const hover = this.page.locator('.monaco-hover:visible', { hasText: 'this line' });
    await hover.waitFor();
    return hover;
  }

  /** Runs a command from the palette, by its whole title. A view that takes the focus late closes the palette. */
  async run(title) {
    const choose = (wanted) => {
      const palette = document.querySelector('.quick-input-widget');
      if (!palette.checkVisibility()) return 'closed';
      const row = [...palette.querySelectorAll('.monaco-list-row')].find((one) => one.ariaLabel.startsWith(wanted));
      row?.click();
      return row && 'chosen';
    };
    for (let outcome; outcome !== 'chosen'; ) {
      await this.page.keyboard.press('F1');
      await this.page.locator('.quick-input-widget input:visible').fill(`>${title}`);
      outcome = await (await this.page.waitForFunction(choose, title)).jsonValue();
    }
  }
}
