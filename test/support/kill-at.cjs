// Loaded with --require. Stops the process just before each of its steps towards changing the store's folder. It is
// killed at step KILL_AT. With COPY_TO it goes on, and leaves a numbered copy of the folder as it was at each step.
const fs = require('node:fs');
const path = require('node:path');

const { CC_BLAME_HOME, COPY_TO, KILL_AT } = process.env;
let step = 0;
let isCopying = false;

function stopAtStep() {
  if (++step === Number(KILL_AT)) {
    fs.writeSync(1, 'killed');
    process.kill(process.pid, 'SIGKILL');
  }
  if (!COPY_TO) return;
  isCopying = true;
  fs.cpSync(CC_BLAME_HOME, `${COPY_TO}-${step}`, { recursive: true });
  isCopying = false;
}

function watch(owner, name, isStep = () => true) {
  const original = owner[name];
  owner[name] = function (...args) {
    if (!isCopying && isStep(String(args[0]))) stopAtStep();
    return original.apply(this, args);
  };
}

const isInStore = (file) => path.resolve(file).startsWith(path.resolve(CC_BLAME_HOME));
for (const name of ['unlinkSync', 'renameSync', 'rmSync', 'copyFileSync']) watch(fs, name, isInStore);

const { dlopen } = process;
process.dlopen = (module, ...rest) => {
  dlopen(module, ...rest);
  // The binding's methods cannot be replaced on their class.
  module.exports.DatabaseSync = new Proxy(module.exports.DatabaseSync, {
    construct(...args) {
      const database = Reflect.construct(...args);
      Object.defineProperty(database, 'exec', { value: database.exec, writable: true });
      watch(database, 'exec', (sql) => /BEGIN|COMMIT|CREATE|ALTER|user_version =|journal_mode|VACUUM/.test(sql));
      return database;
    },
  });
};
