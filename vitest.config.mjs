import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { WaitingFirst } from './test/support/sequencer.mjs';

const { TEST_REPORT } = process.env;
// These replay other agents' sessions from Linux. On Windows those agents run PowerShell, and are read that way.
const FROM_LINUX = process.platform === 'win32' ? ['**/agents/samples.test.ts', '**/*agents.test.ts'] : [];
const project = (name, files) => ({ test: { name, testTimeout: 120_000, hookTimeout: 120_000, ...files } });

export default defineConfig({
  test: {
    globalSetup: 'test/support/setup.mjs',
    maxWorkers: '100%',
    sequence: { sequencer: WaitingFirst },
    ...(TEST_REPORT && { reporters: ['default', ['json', { outputFile: TEST_REPORT }]] }),
    projects: [
      project('unit', {
        // Files share a process, so that the command's code is compiled once. No test replaces a module.
        isolate: false,
        // Some tests wait for a time limit, and two more workers keep the processor busy meanwhile.
        maxWorkers: availableParallelism() + 2,
        unstubEnvs: true,
        execArgv: ['--expose-gc', '--max-semi-space-size=16'],
        setupFiles: 'test/support/each-file.mjs',
        include: ['test/**/*.test.ts'],
        exclude: ['test/client/**', 'test/agent-clients/**', 'test/browser/**', 'test/editors/**', ...FROM_LINUX],
      }),
      // One VS Code keeps two cores busy.
      project('editors', {
        include: ['test/editors/*.test.ts'],
        fileParallelism: false,
        testTimeout: 400_000,
        hookTimeout: 400_000,
      }),
      project('client', { include: ['test/client/*.test.ts'] }),
      project('agent-clients', { include: ['test/agent-clients/*.test.ts'] }),
      project('browser', { include: ['test/browser/*.test.ts'] }),
    ],
  },
});
