import { UserError } from '../../util/errors.ts';
import type { GitConfig } from '../repository.ts';

/** The repository's home page, from `cc-blame.webUrl` or else from a remote. It never holds a user name or a token. */
export function findWebUrl(config: GitConfig): string | null {
  const chosen = config.get('cc-blame.weburl')?.at(-1);
  if (chosen) {
    const page = toWebUrl(chosen);
    if (page) return page;
    throw new UserError('cc-blame.webUrl is not a web address', 'Set it to one like https://github.com/owner/name.');
  }
  const key = ['remote.origin.url', ...config.keys()].find(
    (name) => /^remote\..+\.url$/.test(name) && config.has(name),
  );
  return chosen === '' || !key ? null : toWebUrl(config.get(key)?.[0] ?? '');
}

function toWebUrl(remote: string): string | null {
  // `host:path` is short for ssh. A host with no dot is a drive, or an alias that a browser does not know.
  const address = remote.replace(/^(?:[^@/]+@)?([\w-]+(?:\.[\w-]+)+):(?!\/\/)\/?/, 'ssh://$1/');
  if (!URL.canParse(address)) return null;
  const { protocol, host, hostname, pathname } = new URL(address);
  const path = pathname.replace(/(?:\.git)?\/*$/, '');
  if (protocol === 'https:' || protocol === 'http:') return `${protocol}//${host}${path}`;
  return /^(?:ssh|git|git\+ssh):$/.test(protocol) && hostname.includes('.') ? `https://${hostname}${path}` : null;
}
