import { defineConfig } from "vitest/config";

/** These need tmux, which `npm test` does without. */
const IN_TERMINAL = ["test/pi/browser.test.ts"];
const ELSEWHERE = ["test/hosts/**", "test/install/**", "test/fixtures/**"];

export default defineConfig({
  test: {
    projects: [
      {
        extends: true,
        test: { name: "main", include: ["test/**/*.test.ts"], exclude: [...IN_TERMINAL, ...ELSEWHERE] },
      },
      { extends: true, test: { name: "terminal", include: IN_TERMINAL } },
    ],
    setupFiles: ["test/support/setup.ts"],
    // Loading effect and pi costs more than most test files do, so workers keep their modules.
    isolate: false,
    maxWorkers: 2,
    // Until the compile cache is filled, threads strip types, and V8 can crash as it frees that code: see `startThread`.
    execArgv: ["--no-wasm-code-gc"],
    testTimeout: 90_000,
  },
});
