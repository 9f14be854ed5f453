/** "1 line", "1,200 lines". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(amount)} ${amount === 1 ? noun : plural}`;
}

export function grouped(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function percent(part: number, total: number): string {
  return spellPercent(Math.round((100 * part) / (total || 1)), part, total);
}

/** Never shows some as none, or most as all. */
export function spellPercent(rounded: number, part: number, total: number): string {
  if (rounded === 0 && part > 0) return '<1%';
  return rounded === 100 && part < total ? '>99%' : `${rounded}%`;
}
