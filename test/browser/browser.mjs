import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';

/** Starts the Chromium that `CHROMIUM` names, or else the one on the PATH. */
export function launchChromium() {
  const folders = process.env.PATH.split(path.delimiter);
  const candidates = ['chromium', 'chromium-browser'].flatMap((name) => folders.map((at) => path.join(at, name)));
  const executablePath = process.env.CHROMIUM ?? candidates.find((file) => fs.existsSync(file));
  if (!executablePath) throw new Error('Chromium was not found. Install it, or name it in CHROMIUM.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
