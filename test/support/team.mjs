import { SHOP, shopAfter } from './other-agents.mjs';
import { ANA, lines, World } from './world.mjs';

export const MAINTAINER = { name: 'Mo Tan', email: 'mo@example.com' };

export const CART = lines(
  'export function total(items) {',
  '  let sum = 0;',
  '  for (const item of items) sum += item.price;',
  '  return sum;',
  '}',
);

/** A bare repository, and Ana's machine with a clone of it. All machines of a team share one clock. */
export class Team {
  constructor(files = { 'cart.js': CART }) {
    const server = new World({ user: MAINTAINER });
    this.remote = server.folder('shop.git');
    this.remote.git('init', '-q', '--bare');
    this.desk = server.repository(files, 'desk');
    this.desk.git('remote', 'add', 'origin', this.remote.root);
    this.desk.git('push', '-q', '-u', 'origin', 'main');
    this.ana = this.join(ANA);
  }

  /** A fresh clone on a new machine. */
  join(user = undefined) {
    const server = this.remote.world;
    const world = new World({ user });
    Object.defineProperty(world, 'time', { get: () => server.time, set: (time) => Object.assign(server, { time }) });
    return world.clone(this.remote, 'shop');
  }

  /** A fresh clone on a new machine that has pulled everyone's evidence. */
  reader(user = undefined) {
    const clone = this.join(user);
    clone.text('pull');
    return clone;
  }

  /** Someone else's commit lands on main. */
  moveMain(change) {
    this.desk.git('pull', '-q', '--ff-only');
    change(this.desk);
    this.desk.commit('Meanwhile');
    this.desk.git('push', '-q');
  }

  /** As a server's "squash and merge" does it, deleting the branch and its commits. */
  squash(branch, { author = ANA, message = 'Feature (#1)' } = {}) {
    this.desk.git('pull', '-q', '--ff-only');
    this.desk.git('merge', '-q', '--squash', `origin/${branch}`);
    this.desk.git('commit', '-q', '-m', message, `--author=${author.name} <${author.email}>`);
    return this.#finish(branch);
  }

  /** As a server's "rebase and merge" does it. */
  rebase(branch) {
    this.desk.git('pull', '-q', '--ff-only');
    this.desk.git('cherry-pick', `main..origin/${branch}`);
    return this.#finish(branch);
  }

  refs() {
    return this.remote.git('for-each-ref', '--format=%(refname)', 'refs/cc-blame').split('\n').filter(Boolean);
  }

  /** Every object that the remote's evidence refs reach, history included, as text. */
  published() {
    const input = this.remote.git('rev-list', '--objects', '--no-object-names', '--glob=refs/cc-blame/*');
    return input ? this.remote.spawn('git', ['cat-file', '--batch'], { input }).stdout : '';
  }

  /** Rewrites the files of a ref on the remote, as anyone who may push could. */
  tamper(ref, change) {
    const copy = this.remote.world.folder(`tampered-${this.remote.world.tick()}`);
    copy.git('init', '-q');
    copy.git('pull', '-q', this.remote.root, ref);
    change(copy, copy.git('ls-files').split('\n'));
    copy.commit();
    copy.git('push', '-q', this.remote.root, `HEAD:${ref}`);
  }

  #finish(branch) {
    this.desk.git('push', '-q', 'origin', 'main', `:${branch}`);
    this.remote.git('gc', '-q', '--prune=now');
    return this.desk.git('rev-parse', 'HEAD');
  }
}

/** Commits everything, pushes the branch, and publishes the evidence. */
export function ship(clone, ...options) {
  const commit = clone.commit();
  clone.git('push', '-q', '-u', 'origin', 'HEAD');
  clone.text('push', ...options);
  return commit;
}

/** A function that nobody else would type, with a blank line before it. */
export const helper = (name) =>
  lines(
    '',
    `export function ${name}(order) {`,
    '  if (!order) {',
    '    return null;',
    '  }',
    `  return order.${name}Amount;`,
    '}',
  );

/** On a branch of Ana's, an agent's sample, her Claude and she herself have each changed cart.js. Nothing is committed. */
export function teamWithAgent(sample) {
  const team = new Team(SHOP);
  team.ana.git('switch', '-q', '-c', 'topic');
  shopAfter(sample, team.ana);
  team.ana.claude('Count nothing twice').edit('cart.js', 'of items', 'of new Set(items)');
  team.ana.append('cart.js', lines('// Prices are in cents.'));
  return team;
}
