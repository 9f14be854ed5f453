import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { MIGRATIONS } from './schema.ts';
import { Store } from './store.ts';

/** Opens the store in `folder`, making or migrating it first where needed. */
export function openStore(folder: string, _warn: (message: string) => void = () => {}): Store {
  const file = path.join(folder, 'store.db');
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  fs.closeSync(fs.openSync(file, 'a', 0o600));
  const store = new Store(new DatabaseSync(file, { timeout: 5000, enableForeignKeyConstraints: false }), folder, true);
  const version = (): number => store.column<number>('PRAGMA user_version')[0] ?? 0;
  store.exec('PRAGMA synchronous = NORMAL');
  if (version() < MIGRATIONS.length) {
    store.exec('PRAGMA journal_mode = WAL');
    store.transaction(() => {
      for (const step of MIGRATIONS.slice(version())) store.exec(step);
      store.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
    });
  }
  return store;
}
