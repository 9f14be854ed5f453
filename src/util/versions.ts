/** Compares dotted numbers, so that 2.9 is older than 2.30. */
export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}
