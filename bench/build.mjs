import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { time } from './measure.mjs';

const PEAK_MEMORY = fileURLToPath(new URL('peak-memory.cjs', import.meta.url));

/** One build of cc-blame in one checkout, with a state folder of its own. */
export class Build {
  #ingested;

  constructor(launcher, repo, { env = {}, timeout } = {}) {
    Object.assign(this, { launcher, repo, state: fs.mkdtempSync(`${repo.world.home}/state`) });
    this.options = { env: { ...env, CC_BLAME_HOME: this.state }, timeout };
  }

  /** The milliseconds that one call takes. */
  time(...args) {
    return time(this.repo, process.execPath, [this.launcher, ...args], this.options);
  }

  /** The time and the peak memory of ingesting everything into an empty store. */
  ingest() {
    this.#deleteDatabases();
    const args = ['--require', PEAK_MEMORY, this.launcher, 'archive'];
    const ms = time(this.repo, process.execPath, args, this.options);
    return { ms, megabytes: Number(fs.readFileSync(`${this.repo.world.home}/peak-memory`, 'utf8')) / 1e6 };
  }

  /** Leaves all evidence ingested and nothing cached, wherever this build has its cache. */
  reset() {
    if (!this.#ingested) {
      this.ingest();
      this.#ingested = this.#databases().map((file) => [file, fs.readFileSync(file)]);
    }
    this.#deleteDatabases();
    for (const [file, bytes] of this.#ingested) fs.writeFileSync(file, bytes, { flush: true });
    this.time('archive');
    return this;
  }

  /** Of the store and the cache. */
  bytes() {
    return this.#databases().reduce((bytes, file) => bytes + fs.statSync(file).size, 0);
  }

  /** The compiled code stays, as it does for a user. */
  #deleteDatabases() {
    for (const file of this.#databases()) fs.rmSync(file);
  }

  #databases() {
    return fs.readdirSync(this.state).flatMap((name) => (name.includes('.db') ? `${this.state}/${name}` : []));
  }
}
