import { defineConfig } from 'vitest/config';
import { FAKE_AWS_ENV } from './bench/support/local-sqs.ts';

const eachProject = {
  testTimeout: 60_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 20_000, interval: 50 } },
  env: {
    ...FAKE_AWS_ENV,
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    // No test may find the developer's own cluster.
    KUBECONFIG: '/nonexistent/kubeconfig',
    KUBERNETES_SERVICE_HOST: '',
    // The control planes then spend far less of the run on collecting garbage.
    GOGC: '400',
  },
};

export default defineConfig({
  test: {
    globalSetup: 'test/support/global-setup.ts',
    // Most tests wait on a control plane rather than compute.
    maxWorkers: 3,
    projects: [
      // The campaign replaces `Date`, so each of its files needs a process of its own.
      { test: { ...eachProject, name: 'faults', include: ['test/faults/**/*.test.ts'] } },
      {
        test: {
          ...eachProject,
          name: 'rest',
          include: ['test/**/*.test.ts'],
          exclude: ['test/faults/**', 'test/node/**', 'test/upgrade/**'],
          // Loading the source anew for each file would take a tenth of the run.
          isolate: false,
          setupFiles: 'test/support/after-each-file.ts',
        },
      },
    ],
  },
});
