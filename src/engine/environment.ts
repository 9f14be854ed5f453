import { homedir } from 'node:os';
import { moveFromAppData } from '../store/former-folder.ts';
import { type Environment, environmentOf, type Variables } from '../util/environment.ts';

/** Reads the environment variables and the home folder. The rest of the engine gets them from here. */
export function readEnvironment(variables: Variables = process.env): Environment {
  const home = (process.platform === 'win32' ? variables.USERPROFILE : variables.HOME) || homedir();
  const environment = environmentOf({ ...variables }, home);
  return process.platform === 'win32' ? { ...environment, stateFolder: moveFromAppData(environment) } : environment;
}
