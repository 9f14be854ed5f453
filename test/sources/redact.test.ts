import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { redact, redactProse } from '../../src/sources/secrets/redact.ts';
import { isSensitivePath } from '../../src/sources/secrets/sensitive.ts';

const made = (length) => 'Zq7x'.repeat(20).slice(0, length);
const HEX = '7c4e81d07b35a92f6e0d1487ca3b59f2';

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
  ['  §\n  §\n  -----END PRIVATE KEY-----', made(64)],
  ['-----BEGIN RSA PRIVATE KEY-----\n§\n§\n-----END RSA PRIVATE KEY-----', made(64)],
  ['"-----BEGIN PRIVATE KEY-----\\n§\\n"', made(64)],
  // Names, whatever stands before and after the telling word.
  ['OPENAI_KEY=§', HEX],
  ['stripeKey: "§",', made(24)],
  ['MAPS_KEY=§', 'maps4shop'],
  ['DB_PASSWORD_STAGING=§', HEX],
  ['SMTP_PASS_EU=§', 'swordfish'],
  ['GITHUB_TOKEN_READONLY: §', HEX],
  ['PGPASSWORD=§ psql', 'swordfish'],
  ['my api key is §.', made(12)],
  // Ways to tie a value to its name.
  ['GET https://api.example.com/v1?key=§&page=2', HEX],
  ['https://files.example.com/a?sv=1&sig=§', `${made(20)}%3D`],
  ['Server=db;Uid=sa;Pwd=§;Database=shop', made(12)],
  ['Server=db;Password=§;Database=shop', 'swordfish'],
  ['const apiKey: string = "§";', HEX],
  ['const API_KEY: &str = "§";', HEX],
  ['var token string = "§"', HEX],
  ['password: Optional[str] = "§"', 'swordfish'],
  ["const secret = process.env.JWT_SECRET || '§';", HEX],
  ["const secret = process.env['JWT_SECRET'] ?? '§';", 'keyboardcat'],
  ['os.environ.get("DB_PASSWORD", "§")', 'hunter2'],
  ["define('AUTH_KEY', '§');", HEX],
  ['client.setPassword("§");', 'hunter2'],
  ['run $§'.replace('§', '{JWT_SECRET:-§}'), 'keyboardcat'],
  ['<password>§</password>', 'swordfish'],
  ['<add key="ApiKey" value="§" />', HEX],
  ['- name: DB_PASSWORD\n  value: §', 'hunter2'],
  ['spring.datasource.password=§', 'Winter.Coat2931'],
  // Passwords that look like code.
  ['DB_PASSWORD=§', 'Summer.Time2924!'],
  ['DB_PASSWORD=§', 'BlueHorse7'],
  ['DB_PASSWORD=§', `${made(6)}(${made(6)}`],
  ["DB_PASSWORD='§'", `$${made(11)}`],
  ['password: "§"', `*${made(11)}`],
  ['password: "§"', `[${made(11)}`],
  ['change the password to §', 'Winter2031'],
  // Places.
  ['clone https://§@git.example.com/x.git', HEX],
  ['clone https://§:§@git.example.com/x.git', HEX],
  ["curl -H 'Cookie: theme=dark; sessionid=§' localhost", HEX],
  ['Set-Cookie: sid=§; Path=/', made(24)],
  ['curl "https://x.example.com?a=1&b=2" \\\n  -u admin:§', HEX],
  ['mysql -h db \\\n  -p§ shop', 'swordfish'],
  ["docker login -u dev -p '§' && mkdir -p out", 'correct horse'],
  ['sshpass -p § ssh -p 2222 host', 'swordfish'],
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
  // Types and variables.
  '  privateKey: Uint8Array;',
  'secret: Base64String',
  'password: SecretStr',
  'signingKey: ed25519.PrivateKey',
  'secret_key: [u8; 32],',
  'token: OAuth2Token,',
  'const token = token2;',
  'apiKey = config.keys.v2',
  'password = user_input',
  'password = entered',
  // Words about secrets.
  'rename the token to accessToken2 everywhere',
  'rename password to newPassword1',
  'change password to argon2id',
  'switch the password to pbkdf2',
  'change the secret to base64url',
  'password: "Password must have 8 characters",',
  'const fields = ["password", "username"];',
  // Names that only hold a telling word.
  'TOKEN_TYPE=bearer PASSWORD_FILE=db.txt SECRET_NAME=prod-db-1',
  `cacheKey = "${HEX}"`,
  `author: "${HEX}"`,
  'key: "user-profile-2"',
  'SORT_KEY=created_at',
  "fetch(url, { credentials: 'same-origin' })",
  'PWD=/home/dev/shop',
  'API_KEY=your_api_key',
  // Flags of the next command.
  'docker login && mkdir -p build/out',
  'mysql shop < a.sql; cp -pr a b',
  'docker run --name mysql -p3306:3306 mysql',
  'ssh://git@example.com/shop.git',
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
  'key',
  'key: a ',
  'Cookie: a=',
  'curl "',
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

/** The same made-up secret on every run. */
const generated = (seed, encoding, length) => createHash('sha512').update(`${seed}`).digest(encoding).slice(0, length);

test.each([
  'SLACK_SIGNING=§',
  '| Passwort | § |',
  'use § to log in',
  'redis-cli --no-auth-warning -x § ping',
  'send it to https://hooks.example.com/services/§',
  'curl hooks.example.com/§/send.json',
  'la clé est «§».',
  '{"x":"§"}',
])('a random-looking word goes from prose, whatever stands before it: %s', (form) => {
  for (const secret of ['Hv3q8Lt3Xe6Rb9Kd2Wn5Yc7Ma', 'k#9Xp!2vQ$7mZ@4w', 'JBSWY3DPEHPK3PXP', HEX, HEX + HEX])
    expect(redactProse(form.replace('§', () => secret))).toBe(form.replace('§', '[redacted]'));
});

test.each(['base64', 'base64url', 'hex'])('at least 99 of 100 generated keys in %s go from prose', (encoding) => {
  const keys = Array.from({ length: 1000 }, (_, seed) => generated(seed, encoding, 32));
  const kept = keys.filter((key) => redactProse(`try ${key} now`).includes(key.slice(8, 24)));
  expect(kept.length).toBeLessThanOrEqual(10);
});

test.each([
  'revert 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b and 3e037829..a49a7f874f15',
  `git show ${HEX}${HEX}`,
  'order 123e4567-e89b-42d3-a456-426614174000 in run-123E4567-E89B-42D3-A456-426614174000',
  'rename convertUtf8ToBase64UrlV2, XMLHttpRequestUpload and test_i18n_e2e_k8s_setup',
  'berechneRechnungsbetragMitMehrwertsteuer und szczegolyZamowienia',
  'open src/2026Q1/Invoice2Pdf.tsx:12:7 and dist/assets/index-B2xK9fQz3LmN.js',
  'ls /var/folders/zz/zyxvpxvq6csfxvn_n0000000000000/T/tmp.Xk3j9LqP2aZ',
  'dir C:\\Users\\dev\\AppData\\Local\\Temp\\q7Xk3j9LqP2aZ',
  'x86_64-unknown-linux-gnu, us-east-1a, v1.12.0-rc.3 at 2026-01-15T10:12:13Z or 20260115T101213Z',
  'name it YYYY-MM-DDTHH-MM or YYYYMMDD-HHmmss, under H1/H3/H4/H5/H6/H8',
])('commit ids, UUIDs, paths and identifiers stay in prose: %s', (text) => {
  expect(redactProse(text)).toBe(text);
});

test('code keeps a random-looking word that nothing names as a secret', () => {
  const line = "const integrity = 'Hv3q8Lt3Xe6Rb9Kd2Wn5Yc7Ma';";
  expect(redact(line)).toBe(line);
});

test.each(['a', 'aa', 'aB3', 'ab/', 'a.', 'a-', 'a=', '/abc'])('a long word of %j comes to an end', (piece) => {
  expect(redactProse(`${piece.repeat(200_000 / piece.length)}!\nlast`)).toMatch(/\nlast$/);
});
