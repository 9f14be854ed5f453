import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { EditContent } from '../model/edit.ts';

/** Shorter JSON is stored as text: compressing it would save little and cost as much time. */
const SHORTEST_TO_COMPRESS = 600;

/** An edit's content as `edits.content` holds it: JSON as text, or raw-deflated JSON as a blob. */
export function packContent(content: EditContent): string | Uint8Array {
  const json = JSON.stringify(content);
  return json.length < SHORTEST_TO_COMPRESS ? json : deflateRawSync(json, { level: 1 });
}

export function unpackContent(packed: string | Uint8Array): EditContent {
  return JSON.parse(typeof packed === 'string' ? packed : inflateRawSync(packed).toString());
}
