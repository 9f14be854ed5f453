import { defineConfig } from 'vitest/config';

const project = (name, files) => ({ test: { name, testTimeout: 120_000, hookTimeout: 120_000, ...files } });

export default defineConfig({
  test: {
    globalSetup: 'test/support/setup.mjs',
    maxWorkers: '100%',
    projects: [
      project('unit', { include: ['test/**/*.test.mjs'], exclude: ['test/client/**'] }),
      project('client', { include: ['test/client/*.test.mjs'] }),
    ],
  },
});
