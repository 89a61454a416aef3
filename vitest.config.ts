import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/hosts/**", "test/install/**", "test/fixtures/**"],
    setupFiles: ["test/support/setup.ts"],
    // Loading effect and pi costs more than most test files do, so workers keep their modules.
    isolate: false,
    maxWorkers: 2,
    // Until the compile cache is filled, threads strip types, and V8 can crash as it frees that code: see `startThread`.
    execArgv: ["--no-wasm-code-gc"],
    testTimeout: 90_000,
  },
});
