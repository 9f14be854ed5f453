import type { GitConfig } from '../git/repository.ts';

/**
 * Returns the ids of the agents that the user has turned off: their logs are not read, and what is stored of them is
 * not used.
 */
export function skippedAgents(config: GitConfig): string[] {
  return (config.get('cc-blame.skipagent') ?? []).flatMap((value) => value.toLowerCase().match(/[^\s,]+/g) ?? []);
}

export function withoutSkipped<Item extends { agent: string }>(config: GitConfig, items: Item[]): Item[] {
  const skipped = skippedAgents(config);
  return skipped.length ? items.filter(({ agent }) => !skipped.includes(agent)) : items;
}
