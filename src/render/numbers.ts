/** "1 line", "1,200 lines". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(amount)} ${amount === 1 ? noun : plural}`;
}

export function grouped(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Never rounds some to none, or most to all. */
export function percent(part: number, total: number): string {
  const rounded = Math.round((100 * part) / (total || 1));
  if (rounded === 0 && part > 0) return '<1%';
  return rounded === 100 && part < total ? '>99%' : `${rounded}%`;
}
