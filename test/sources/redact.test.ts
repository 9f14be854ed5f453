import fc from 'fast-check';
import { expect, test } from 'vitest';
import { redact } from '../../src/sources/secrets/redact.ts';
import { isSensitivePath } from '../../src/sources/secrets/sensitive.ts';

const made = (length) => 'Zq7x'.repeat(20).slice(0, length);

test.each([
  ['use § for now', `sk-ant-api03-${made(40)}`],
  ['§', `ghp_${made(36)}`],
  ['id §,', `AKIA${'QZ7X'.repeat(4)}`],
  ['§', `xoxb-${made(30)}`],
  ['(§)', `eyJ${made(20)}.eyJ${made(20)}.${made(20)}`],
  ['export API_KEY=§ && run', 'abcdefgh'],
  ['DB_PASSWORD="§"', 'correct horse'],
  ['{"client_secret": "§"}', made(12)],
  ['echo "{\\"token\\": \\"§\\"}"', made(12)],
  ["const apiKey = '§';", 'notrandomatall'],
  ['password: §\nuser: dev', 'swordfish'],
  ['the password is §, thanks', 'hunter2'],
  ['my password for the staging db is §', 'swordfish'],
  ['log in with password § please', 'Tr0ub4dor&3'],
  ['deploy --token § --fast', 'abcdefgh'],
  ['postgres://app:§@db.example.com/shop', 'p@ss'],
  ['curl -H "Authorization: Bearer §" localhost', made(16)],
  ['curl -u dev:§ localhost', 'swordfish'],
  ['mysql -u root -p§ shop', 'swordfish'],
  ['aws_secret_access_key = §', `${made(20)}/${made(19)}`],
  ['-----BEGIN RSA PRIVATE KEY-----\n§\n§\n-----END RSA PRIVATE KEY-----', made(64)],
  ['"-----BEGIN PRIVATE KEY-----\\n§\\n"', made(64)],
])('the secret goes and the rest stays in %j', (text, secret) => {
  expect(redact(text.replaceAll('§', secret))).toBe(text.replaceAll('§', '[redacted]'));
});

test.each([
  'const token = await readToken(file);',
  'password: string;',
  'login({ password: password, token: session.token })',
  'API_KEY=$API_KEY run',
  'apiKey: process.env.API_KEY,',
  'max_tokens: 100000',
  'if (token === "identifier") return;',
  'throw new Error("the password is required");',
  'the secret is to keep it simple',
  'https://example.com:8080/a@b',
  'task-list-item-with-a-long-name',
  'commit 9f31c2e4b1a0d8c7e6f5a4b3c2d1e0f9a8b7c6d5',
])('ordinary text stays as it is: %j', (text) => {
  expect(redact(text)).toBe(text);
});

test('the number of lines never changes', () => {
  const pieces = [
    'password',
    'TOKEN',
    '=',
    ': ',
    ' is ',
    '"',
    "'",
    '\n',
    ' ',
    made(24),
    'sk-',
    '://a:',
    '@b',
    'Bearer ',
    'curl -u a:',
    '-----BEGIN PRIVATE KEY-----',
  ];
  const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 30, size: 'max' });
  const property = fc.property(text, (value) => redact(value).split('\n').length === value.split('\n').length);
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test.each([
  'token=',
  'token ',
  'eyJaaaaaaaa-',
  'sk-',
  '://a:',
  'curl ',
  'mysql ',
  'Bearer a',
  'password is "',
  '-----BEGIN PRIVATE KEY-----',
])('a long run of %j comes to an end', (piece) => {
  expect(redact(`${piece.repeat(200_000 / piece.length)}\nlast`)).toMatch(/\nlast$/);
});

test('files that exist to hold secrets are told from their templates and from code about them', () => {
  const secret = [
    '.env',
    '.env.local',
    'prod.env',
    'tls.key',
    'id_ed25519',
    '.npmrc',
    'credentials.json',
    '.aws/config',
  ];
  const plain = ['.env.example', 'id_ed25519.pub', 'secrets.ts', 'env.js', 'keyboard.js', 'environment.yml'];
  expect([...secret, ...plain].filter((name) => isSensitivePath(`/home/dev/${name}`))).toEqual(secret);
});
