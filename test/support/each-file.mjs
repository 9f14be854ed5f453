// Runs before each file of `npm test`.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, expect } from 'vitest';
import { onWindows } from './platform.mjs';

// Each file gets a temporary folder of its own, since removing all worlds at the end would keep only one core busy.
const parent = process.env.CC_BLAME_TEST_SCRATCH;
const folder = fs.mkdtempSync(path.join(parent, 'f'));
process.env.TMPDIR = folder;

// All processes share their compiled code, except in the tests of how the command saves its own.
const compiled = path.join(parent, 'compiled');
fs.mkdirSync(compiled, { recursive: true });
process.env.CC_BLAME_TEST_COMPILED = expect.getState().testPath.endsWith('launch.test.ts') ? '' : compiled;

afterAll(async () => {
  process.env.TMPDIR = parent;
  // Starting a program takes longer the larger the heap is, and V8 is in no hurry to shrink it.
  globalThis.gc();
  // A process in the background may still be writing. Whatever it leaves is removed at the end of the run.
  if (!onWindows) await fs.promises.rm(folder, { recursive: true }).catch(() => {});
});
