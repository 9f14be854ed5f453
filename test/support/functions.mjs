// Pieces of small functions, most of them boilerplate.
import { lines } from './world.mjs';

export const GUARD = lines('  try {', '    await next();', '  } finally {', '  }');
export const CHECK = lines('  if (!value) {', '    return null;', '  }');
export const END = lines('  return value;', '}', '');
export const head = (name) => lines(`function ${name}(value) {`);
export const statement = (name) => lines(`  ${name}Amount = lookUp${name}(customerRegion);`);
export const whole = (name, ...body) => head(name) + body.join('') + END;
export const owning = (owner, text) => Array(text.split('\n').length - 1).fill(owner);
