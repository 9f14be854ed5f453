import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { time } from './measure.mjs';

const PEAK_MEMORY = fileURLToPath(new URL('peak-memory.cjs', import.meta.url));

/** One build of cc-blame in one checkout, with a state folder of its own. */
export class Build {
  #saved = new Map();

  constructor(launcher, repo, { env = {}, timeout } = {}) {
    Object.assign(this, { launcher, repo, state: fs.mkdtempSync(`${repo.world.home}/state`) });
    this.options = { env: { ...env, CC_BLAME_HOME: this.state }, timeout };
  }

  /** The milliseconds that one call takes. */
  time(...args) {
    return time(this.repo, process.execPath, [this.launcher, ...args], this.options);
  }

  json(...args) {
    return JSON.parse(this.repo.spawn(process.execPath, [this.launcher, ...args, '--json'], this.options).stdout);
  }

  /** The time and the peak memory of one call. */
  measure(...args) {
    const ms = time(this.repo, process.execPath, ['--require', PEAK_MEMORY, this.launcher, ...args], this.options);
    return { ms, megabytes: Number(fs.readFileSync(`${this.repo.world.home}/peak-memory`, 'utf8')) / 1e6 };
  }

  /** Notes what the store and the cache hold, for `restore`. */
  save(name) {
    this.#saved.set(name, new Map(this.#databases().map((file) => [file, fs.readFileSync(file)])));
  }

  /** Without a name, it leaves no store. The compiled code stays, as it does for a user. */
  restore(name) {
    const saved = this.#saved.get(name) ?? new Map();
    for (const file of this.#databases()) if (!saved.has(file)) fs.rmSync(file);
    // A cache serves only the very file that it was made beside, so the store is overwritten in place.
    for (const [file, bytes] of saved) fs.writeFileSync(file, bytes, { flush: true });
    return this;
  }

  /** Of the store and the cache. */
  bytes() {
    return this.#databases().reduce((bytes, file) => bytes + fs.statSync(file).size, 0);
  }

  #databases() {
    return fs.readdirSync(this.state).flatMap((name) => (name.includes('.db') ? `${this.state}/${name}` : []));
  }
}
