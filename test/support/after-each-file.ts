import { afterAll, vi } from 'vitest';

// Files share their worker's modules and globals, so none may leave a stub to the next.
afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});
