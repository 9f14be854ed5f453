// The language server, as an editor meets it. It reads /proc, so it needs Linux.
import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { Editor } from '../test/support/lsp-client.mjs';
import { median, medians, spread, time, timed } from './measure.mjs';

const IDLE_SECONDS = 20;
const FILES_OPENED = 500;

/** `edited` has the most edited file last. Returns the arguments of `show` for each figure. */
export async function measureEditor(build, { edited, tracked }, rounds) {
  const { repo, launcher, options } = build;
  const editor = await new Editor(repo, { launcher, env: options.env }).start();
  const { pid } = editor.process;
  const open = (file) => timed(() => editor.open(file).then(() => editor.hints(file)));
  const openAndClose = (file) => open(file).finally(() => editor.close(file));
  const rows = [];
  try {
    const busiest = edited.at(-1);
    // An editor seldom has nothing else open.
    await open(edited[0]);
    for (const [work, files, limit] of [
      ['the most edited file again', [busiest], 1.5],
      // More than the server holds on to, so that each comes from the cache on disk.
      ['40 files again, in turn', spread(edited.slice(1), 40)],
    ]) {
      const openAll = async () => {
        let total = 0;
        for (const file of files) total += await openAndClose(file);
        return total / files.length;
      };
      const blame = (file) => time(repo, 'git', ['blame', '--porcelain', '--', file]);
      await openAll();
      const [git, again] = await medians(rounds, [
        () => files.reduce((sum, file) => sum + blame(file), 0) / files.length,
        openAll,
      ]);
      rows.push([`Editor: opening ${work}, against git blame`, [again], git, limit]);
    }

    await open(busiest);
    const hovers = [];
    for (const line of spread([...repo.read(busiest).split('\n').keys()], 200)) {
      // After a keystroke, the buffer has to be compared with the file first.
      await editor.change(busiest, 'typed\n', 0, hovers.length ? 1 : 0);
      hovers.push(await timed(() => editor.hover(busiest, line)));
    }
    rows.push(['  a hover after a keystroke, against 20 ms', [median(hovers)], 20, 1]);
    rows.push(['  the slowest in twenty', [hovers.toSorted((a, b) => a - b)[Math.floor(0.95 * hovers.length)]], 20, 1]);
    await editor.close(busiest);

    const files = tracked.filter((file) => file !== edited[0] && fs.lstatSync(repo.path(file)).isFile());
    const memoryAfter = async (count) => {
      const samples = [];
      for (let index = 0; index < count; index++) {
        await openAndClose(files[index % files.length]);
        samples.push(megabytes(pid));
      }
      return median(samples.slice(-100));
    };
    // By then every verdict is cached, and the heap has its working size.
    const before = await memoryAfter(files.length);
    rows.push([
      `  memory after ${FILES_OPENED} more files, against before`,
      [await memoryAfter(FILES_OPENED)],
      before,
      1.2,
      'MB',
    ]);

    // V8 hands memory back for a while after the work.
    await setTimeout(60_000);
    const used = processorMs(pid);
    await setTimeout(IDLE_SECONDS * 1000);
    rows.push([`  processor time in ${IDLE_SECONDS} idle seconds, against 10 ms`, [processorMs(pid) - used], 10, 1]);
  } finally {
    await editor.stop();
  }
  return rows;
}

function megabytes(pid) {
  return Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1000;
}

/** Of all its threads. */
function processorMs(pid) {
  const nanoseconds = (thread) => Number.parseInt(fs.readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'), 10);
  return fs.readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + nanoseconds(thread), 0) / 1e6;
}
