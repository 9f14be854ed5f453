import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { DatabaseSyncInstance, DatabaseSyncOptions } from '@photostructure/sqlite';
import { messageOf, UserError } from './errors.ts';

const PACKAGE = '@photostructure/sqlite';

type Binding = typeof import('@photostructure/sqlite');

let binding: Binding | undefined;

/** The native binding is loaded on first use, so that a system it was not built for gets a plain message. */
export function openSqlite(location: string | URL, options: DatabaseSyncOptions): DatabaseSyncInstance {
  try {
    binding ??= loadBinding();
  } catch (error) {
    throw new UserError(
      `cannot load SQLite for ${process.platform}-${process.arch}: ${messageOf(error).trim().split('\n')[0]}`,
      'It comes built for x64 and arm64 on macOS, Windows, and Linux with glibc 2.29 or musl. ' +
        'There, install cc-blame again. Elsewhere, install it with `npm_config_build_from_source=true` and a C++ compiler.',
    );
  }
  return new binding.DatabaseSync(location, options);
}

/**
 * Loads the package's native part with the loader that the package itself uses. Going through its entry point would
 * cost every command about 6 ms more, for Node's resolver of `exports` and for compiling wrappers that are not used here.
 */
function loadBinding(): Binding {
  const places = createRequire(__filename).resolve.paths(PACKAGE) ?? [];
  const folder = places.map((place) => `${place}/${PACKAGE}`).find(existsSync);
  if (folder === undefined) throw new Error(`${PACKAGE} is not installed`);
  return require('node-gyp-build')(folder);
}
