import { createHash } from 'node:crypto';
import type { ExplainedPageFile } from '../engine/index.ts';
import { printableCode } from './blame/blame.ts';
import { buildPageData, type PageOptions } from './html-data.ts';

/** The page's own code, as built from `page/`. */
export interface PageAssets {
  script: string;
  style: string;
}

const GENERATOR = '<meta name="generator" content="cc-blame">';
const OPENING = ['<!doctype html>', '<html lang="en">', '<meta charset="utf-8">', GENERATOR];

/**
 * Renders one self-contained page, in parts. All outside text is embedded as JSON, and reaches the screen as text
 * nodes.
 */
export function renderHtml(files: ExplainedPageFile[], options: PageOptions, { script, style }: PageAssets): string[] {
  const data = buildPageData(files, options);
  const policy = [
    "default-src 'none'",
    `script-src ${hashForPolicy(script)}`,
    `style-src ${hashForPolicy(style)}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  const contents = data.hasPrompts ? 'This page contains prompts and source code.' : 'This page contains source code.';
  return [
    ...OPENING,
    `<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    '<title>cc-blame</title>',
    `<style>${style}</style>`,
    '<body>',
    `<noscript>${contents} It needs JavaScript to show them, and no network.</noscript>`,
    jsonElement('data', data),
    ...files.flatMap(({ texts, absence }, index) =>
      absence ? [] : jsonElement(`text-${index}`, texts.map(printableCode)),
    ),
    `<script>${script}</script>`,
  ].map((part) => `${part}\n`);
}

/** Whether a file that begins with these bytes is a page that cc-blame wrote. */
export function isPage(bytes: Buffer): boolean {
  const opening = OPENING.join('\n');
  return bytes
    .toString('latin1', 0, 2 * opening.length)
    .replaceAll('\r', '')
    .startsWith(opening);
}

function jsonElement(id: string, value: unknown): string {
  return `<script type="application/json" id="${id}">${JSON.stringify(value).replaceAll('<', '\\u003c')}</script>`;
}

function hashForPolicy(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}
