// Takes docs/html-report.png: the demo's page, with one of Claude's lines selected.
import fs from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { buildShop } from '../support/shop.mjs';
import { launchChromium } from './browser.mjs';

const repo = buildShop({ discussesTax: true });
repo.text('--html', '../blame.html');
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1360, height: 860 }, deviceScaleFactor: 1.5 });
await page.goto(`${pathToFileURL(repo.path('../blame.html'))}#path=src/cart.js&line=8`);
await page.waitForSelector('[aria-selected]');
await page.screenshot({ path: fileURLToPath(new URL('../../docs/html-report.png', import.meta.url)) });
await browser.close();
fs.rmSync(repo.world.home, { recursive: true });
