import { createIfMissing, openDatabase } from './database.ts';
import { faultOf } from './faults.ts';

/** Does `work` unless another process holds the lock in `file`. The system frees SQLite's lock however a process ends. */
export async function unlessLocked(file: string, work: () => Promise<void>): Promise<void> {
  createIfMissing(file);
  const database = openDatabase(file);
  try {
    try {
      database.exec('PRAGMA busy_timeout = 0; PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
    } catch (error) {
      if (faultOf(error) === 'busy') return;
      throw error;
    }
    await work();
  } finally {
    database.close();
  }
}
