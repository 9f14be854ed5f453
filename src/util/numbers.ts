/** Formats an amount with its noun, as in "1 line" or "1,200 lines". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(amount)} ${amount === 1 ? noun : plural}`;
}

export function grouped(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function percent(part: number, total: number): string {
  return spellPercent(Math.round((100 * part) / (total || 1)), part, total);
}

/** Formats a rounded percentage. A small part is never shown as 0%, nor a large one as 100%. */
export function spellPercent(rounded: number, part: number, total: number): string {
  if (rounded === 0 && part > 0) return '<1%';
  return rounded === 100 && part < total ? '>99%' : `${rounded}%`;
}
