import type { DatabaseSyncInstance, DatabaseSyncOptions } from '@photostructure/sqlite';
import { messageOf, UserError } from './errors.ts';

/** The native binding is loaded on first use, so that a system it was not built for gets a plain message. */
export function openSqlite(location: string | URL, options: DatabaseSyncOptions): DatabaseSyncInstance {
  let binding: typeof import('@photostructure/sqlite');
  try {
    binding = require('@photostructure/sqlite');
  } catch (error) {
    throw new UserError(
      `cannot load SQLite for ${process.platform}-${process.arch}: ${messageOf(error).trim().split('\n')[0]}`,
      'It comes built for x64 and arm64 on macOS, Windows, and Linux with glibc 2.29 or musl. ' +
        'There, install cc-blame again. Elsewhere, install it with `npm_config_build_from_source=true` and a C++ compiler.',
    );
  }
  return new binding.DatabaseSync(location, options);
}
