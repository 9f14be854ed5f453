import fc from 'fast-check';
import { expect, test } from 'vitest';
import { redact } from '../../src/sources/secrets/redact.ts';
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
