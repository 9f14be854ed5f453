import { expect, onTestFinished, test } from 'vitest';
import { guardedShop } from '../lsp/editor.mjs';
import { documentedSetUp, findProgram, pathWithServer } from './programs.mjs';

test('Helix, set up as the docs say, shows hints that follow typing, and a hover', async () => {
  const repo = guardedShop('keep snake_case *as is* for the empty cart');
  const config = repo.world.folder('.config/helix');
  const [languages, settings] = documentedSetUp('toml');
  config.write('languages.toml', languages);
  config.write('config.toml', settings);
  const env = { PATH: pathWithServer(repo.world) };
  const tmux = (...args) =>
    repo.spawn(findProgram('tmux'), ['-u', '-f', '/dev/null', '-S', config.path('tmux'), ...args], { env });
  const screen = () => tmux('capture-pane', '-p').stdout;
  expect(tmux('new-session', '-d', '-x', '120', '-y', '30', findProgram('hx'), 'cart.js').status).toBe(0);
  onTestFinished(() => void tmux('kill-server'));

  // Helix asks for hints in the pause after a key, and a key may come before the server is up.
  const afterKeys =
    (...keys) =>
    () => {
      const shown = screen();
      tmux('send-keys', ...keys);
      return shown;
    };
  const patiently = (look) => expect.poll(look, { timeout: 60_000, interval: 400 });
  await patiently(screen).toContain('NOR');
  await patiently(afterKeys('g', 'g')).toMatch(/1 .*\{ +Ana Ruiz, .*\n +2 .*PAY; +Claude \w{8}, /);
  tmux('send-keys', 'O', 'typed', 'Escape');
  await patiently(screen).toMatch(/typed.*NOR/s);
  await patiently(afterKeys('g', 'g')).toMatch(/1 .*typed +You, not saved yet.*\n +2 .*\n +3 .*PAY; +Claude/);
  tmux('send-keys', 'j', 'j', 'Space', 'k');
  await patiently(screen).toMatch(/Claude wrote this line.*keep snake_case \*as is\* for the empty cart/s);
});
