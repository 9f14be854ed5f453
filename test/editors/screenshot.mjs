// Takes docs/vscode.png, and the same in a light theme in the temporary folder. Run it after `npm run bundle`.
import fs from 'node:fs';
import os from 'node:os';
import { fileURLToPath } from 'node:url';
import { buildShop } from '../support/shop.mjs';
import { openVsCode } from './code-server.mjs';

const files = {
  dark: fileURLToPath(new URL('../../docs/vscode.png', import.meta.url)),
  light: `${os.tmpdir()}/vscode-light.png`,
};
const repo = buildShop({ discussesTax: true });
const settings = {
  'editor.minimap.enabled': false,
  'editor.hover.above': false,
  'editor.scrollbar.horizontal': 'hidden',
  'editor.lightbulb.enabled': 'off',
  'workbench.activityBar.location': 'hidden',
};
const pageOptions = { viewport: { width: 1120, height: 540 }, deviceScaleFactor: 1.5, colorScheme: 'dark' };
const window = await openVsCode(repo, 'src/cart.js', { settings, pageOptions });
try {
  const { page } = window;
  await window.status.filter({ hasText: 'Claude' }).waitFor();
  await window.run('View: Toggle Primary Side Bar Visibility');
  await window.run('cc-blame: Toggle Authors of the Whole File');
  for (const [colorScheme, path] of Object.entries(files)) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`.monaco-workbench.${colorScheme === 'dark' ? 'vs-dark' : 'vs'}`).waitFor();
    await window.run('Notifications: Clear All Notifications');
    await window.goTo(8);
    await window.openHover();
    // Code in a hover is coloured a moment later.
    await page.waitForTimeout(3000);
    await page.screenshot({ path });
    await page.keyboard.press('Escape');
  }
} finally {
  await window.close();
  fs.rmSync(repo.world.home, { recursive: true });
}
