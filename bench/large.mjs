// Cases that would take minutes if any step were quadratic. Each is timed on an empty store.
import fs from 'node:fs';
import { World } from '../test/support/world.mjs';
import { Code } from './bed.mjs';
import { Build } from './build.mjs';

export function* measureLarge(launchers) {
  for (const [work, make] of Object.entries(CASES)) {
    const world = new World();
    const { repo, calls } = make(world, new Code());
    for (const args of calls) {
      yield {
        work: `${work}: ${args.join(' ')}`,
        times: launchers.map((launcher) => new Build(launcher, repo).time(...args)),
      };
    }
    fs.rmSync(world.home, { recursive: true });
  }
}

const CASES = {
  '20,000 lines, 2,000 edits in 40 commits'(world, code) {
    const repo = world.repository({ 'big.js': code.blocks(500) });
    for (let commit = 0; commit < 40; commit++) {
      const session = repo.claude('Add more', { inputsOnly: commit % 4 === 0 });
      for (let edit = 0; edit < 50; edit++) session.edit('big.js', ...code.insertion(repo.read('big.js')));
      repo.append('big.js', `// Reviewed in round ${commit}\n`);
      repo.commit();
    }
    return { repo, calls: [['big.js']] };
  },

  'A lockfile of 30,000 lines rewritten whole'(world, code) {
    const entry = (index) =>
      `  "package-${index}": {\n    "version": "1.${code.below(20)}.0",\n    "integrity": "${code.below(1e6)}",\n    "dev": true\n  },\n`;
    const lockfile = (order) => Array.from({ length: 6000 }, (_, index) => entry(order(index))).join('');
    const repo = world.repository({ 'lock.json': lockfile((index) => index) });
    repo.claude('Update all', { inputsOnly: true }).write(
      'lock.json',
      lockfile((index) => (index * 7) % 6000),
    );
    repo.append('lock.json', '\n');
    repo.git('add', '-A');
    return { repo, calls: [['report'], ['lock.json']] };
  },

  'A commit of 5,000 files'(world, code) {
    const repo = world.repository({ 'README.md': 'Generated clients\n' });
    const session = repo.claude('Write the clients');
    for (let index = 0; index < 5000; index++) {
      const writer = index % 2 ? session : repo;
      writer.write(`clients/group${index % 50}/client${index}.js`, code.blocks(3));
    }
    repo.git('add', '-A');
    repo.git('commit', '-qm', 'Add the clients');
    repo.git('tag', 'clients');
    repo.git('reset', '-q', '--soft', 'HEAD^');
    return { repo, calls: [['report'], ['report', 'clients']] };
  },
};
