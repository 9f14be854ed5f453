/** Never rounds some to none, or most to all. */
export function percent(part: number, total: number): string {
  const rounded = Math.round((100 * part) / (total || 1));
  if (rounded === 0 && part > 0) return '<1%';
  return rounded === 100 && part < total ? '>99%' : `${rounded}%`;
}

/** "17% + 22%?", without a part that has no lines. */
export function percents(proven: number, guessed: number, total: number): string {
  return [proven && percent(proven, total), guessed && `${percent(guessed, total)}?`].filter(Boolean).join(' + ');
}
