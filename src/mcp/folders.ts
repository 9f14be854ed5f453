import { fileURLToPath } from 'node:url';
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  inputRequired,
  inputResponse,
  type McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { attempt } from '../util/errors.ts';
import { realPath } from '../util/fs.ts';

/** This reply asks a client to repeat its call together with its roots. */
export const ROOTS_REQUIRED = inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });

/**
 * Finds the folders that a call may be about: the client's roots, or else the folder that the server was started in.
 * The result is null when the client has roots and has yet to send them.
 */
export function findFolders({ server }: McpServer, { mcpReq }: ServerContext, start: string): string[] | null {
  const declared = (mcpReq.envelope as Record<string, ClientCapabilities> | undefined)?.[CLIENT_CAPABILITIES_META_KEY];
  if (!(declared ?? server.getClientCapabilities())?.roots) return [start];
  if (mcpReq.inputResponses === undefined) return null;
  const reply = inputResponse(mcpReq.inputResponses, 'roots');
  const uris = reply.kind === 'roots' ? reply.roots.map(({ uri }) => uri) : [];
  // A root that is not on this machine is skipped.
  const roots = uris.flatMap((uri) => attempt(() => realPath(fileURLToPath(uri))) ?? []);
  return roots.length ? roots : [start];
}
