// Loaded with --require. Kills the process just before its KILL_AT-th step towards changing the store's folder.
const fs = require('node:fs');
const path = require('node:path');

let left = Number(process.env.KILL_AT);

function watch(owner, name, isStep = () => true) {
  const original = owner[name];
  owner[name] = function (...args) {
    if (isStep(String(args[0])) && --left === 0) {
      fs.writeSync(1, 'killed');
      process.kill(process.pid, 'SIGKILL');
    }
    return original.apply(this, args);
  };
}

const isInStore = (file) => path.resolve(file).startsWith(path.resolve(process.env.CC_BLAME_HOME));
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
