import type { Commit, Person } from '../../model/verdict.ts';

/** Lists a commit's author, then everyone that its trailers credit. */
export function writersOf({ author, trailers }: Commit): Person[] {
  return [author, ...trailers.map(parsePerson)];
}

/** Parses `Name <address>`, or a bare name. */
export function parsePerson(identity: string): Person {
  const [name = '', email = ''] = identity.split(/[<>]/);
  return { name: name.trim(), email: email.trim() };
}
