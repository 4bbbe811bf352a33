import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // The core keeps no state between calls but caches, so files can share a worker and its loaded catalog.
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
