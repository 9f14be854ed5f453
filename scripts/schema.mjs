// Generates the JSON Schema of the `--json` output from the types in src/model/json/ and their doc comments.
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createGenerator } from 'ts-json-schema-generator';

const model = fileURLToPath(new URL('../src/model/', import.meta.url)).replaceAll('\\', '/');

export function generateSchema() {
  const { definitions } = createGenerator({
    path: `${model}json/*.ts`,
    skipTypeCheck: true,
    additionalProperties: true,
  }).createSchema('*');
  const { OutputJson: root, EditBasis: _, ...types } = JSON.parse(JSON.stringify(definitions), rewrite);
  const $defs = Object.fromEntries(Object.entries(types).map(([type, schema]) => [nameOf(type), schema]));
  $defs.basis = { description: $defs.basis.description, oneOf: describeBases() };
  return {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    title: 'The JSON output of cc-blame',
    ...root,
    $defs,
  };
}

/** The type `ExplainedRangeJson` is the definition `explainedRange`. */
function nameOf(type) {
  return type[0].toLowerCase() + type.slice(1).replace(/Json$/, '');
}

function rewrite(key, value) {
  return key === '$ref' ? `#/$defs/${nameOf(value.split('/').at(-1))}` : value;
}

/** The generator drops the comments on the members of a union. */
function describeBases() {
  const members = fs.readFileSync(`${model}basis.ts`, 'utf8').matchAll(/\/\*\* (.+) \*\/\n +\| '(.+)'/g);
  return [...members].map(([, description, value]) => ({ const: value, description }));
}
