import { afterEach, expect, it, vi } from 'vitest';

afterEach(() => {
  vi.unstubAllEnvs();
});

it("leaves a strategy's verdict uncoloured in a pipe, even where CI is set", async () => {
  // picocolors reads these as it loads.
  vi.stubEnv('CI', 'true');
  vi.stubEnv('NO_COLOR', undefined);
  const { summaryOf } = await import('../../../infra/cli/validate/summary.ts');
  expect(summaryOf({ verdict: 'Passed', reason: 'Restored', message: 'it works', restoreSeconds: 90 })).toBe(
    'Passed (Restored): it works\n  restore time  1m 30s',
  );
});
