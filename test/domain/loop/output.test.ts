import { expect, it } from "vitest";
import { essenceOfFailure, readsAsFailure } from "../../../src/domain/loop/output.ts";

it.each([
  ["======= 1 failed in 9.52s =======", "====== 1 failed in 10.10s ======"],
  ["✕ adds (13 ms)\nTime:  1.2 s", "✕ adds (9 ms)\nTime:  11.07 s"],
  ["Start at  09:15:02\nDuration  812ms", "Start at  09:15:40\nDuration  1.20s"],
  ["# duration_ms 41.2", "# duration_ms 39.977"],
  ["BUILD FAILED in 1m 3s", "BUILD FAILED in 58s"],
  ["real\t0m1.204s", "real\t0m0.998s"],
  ["2026-03-01T10:00:59.120Z refused", "2026-03-01T10:01:03.004Z refused"],
  ["Sun Mar  1 10:00:59 UTC 2026", "Sun Mar  1 10:01:03 UTC 2026"],
  ["at 1772359259120: refused", "at 1772359263004: refused"],
  ["(node:4120) Warning\nworker pid=77 died", "(node:4188) Warning\nworker pid=102 died"],
  ["==311==ERROR\nnginx[4120]: no", "==902==ERROR\nnginx[4188]: no"],
  ["run.sh: line 3:  4120 Segmentation fault", "run.sh: line 3: 14188 Segmentation fault"],
  ["<Cart object at 0x7f3a2c1d9e50> is empty", "<Cart object at 0x7f90be44a0d0> is empty"],
  ["no /tmp/tmpk2_x81qz/a.txt", "no /tmp/tmp0bq7m3ve/a.txt"],
  ["/tmp/pytest-of-ci/pytest-8/a0", "/tmp/pytest-of-ci/pytest-9/a0"],
  ["Command timed out after 30 seconds", "Command timed out after 120 seconds"],
])("%j is the same failure as %j", (one, other) => {
  expect(essenceOfFailure(one)).toBe(essenceOfFailure(other));
});

it.each([
  ["3 failed in 1s", "2 failed in 1s"],
  ["a.ts:10:15:20 error", "a.ts:11:15:20 error"],
  ["a.ts:10:15 error", "a.ts:12:15 error"],
  ["Expected: 10:00:00\nReceived: 11:00:00", "Expected: 10:00:00\nReceived: 09:00:00"],
  ["want 5s, got 3s", "want 5s, got 4s"],
  ["bad opcode at 0x1f", "bad opcode at 0x20"],
  ["no /tmp/first.txt", "no /tmp/other.txt"],
  ["4 specs, 1 skipped", "5 specs, 1 skipped"],
])("%j is another failure than %j", (one, other) => {
  expect(essenceOfFailure(one)).not.toBe(essenceOfFailure(other));
});

it.each([
  "FAILED test_total - AssertionError: 3 != 4",
  "Tests:  \x1b[31m1 failed\x1b[0m, 8 passed",
  "  8 passing\n  1 failing",
  "--- FAIL: TestTotal\nok  \tshop/cart",
  "test result: FAILED. 8 passed; 1 failed",
  "error[E0308]: mismatched types",
  "a.ts(3,1): error TS2322: no",
  "a.c:3:1: error: expected ';'",
  "Traceback (most recent call last):\n  File x\nKeyError: 'a'",
  "Tests run: 9, Failures: 1, Errors: 0",
  "9 examples, 1 failure",
  "# pass 8\n# fail 1",
  "make: *** [all] Error 2",
  "tests finished: 4 passed, 1 exceptions, in 0.3 seconds",
  "Failed!  - Failed:     1, Passed:     3",
  "/usr/bin/python3: No module named pytest",
  "no tests ran in 0.01s",
  "./a.go:3:1: undefined: total",
  "ELIFECYCLE  Command failed with exit code 1.",
  "curl: (7) Failed to connect to localhost port 3000 after 2 ms: Connection refused",
  "Test timeout of 30000ms exceeded.",
  "starting\nTerminated",
  "starting\nexit code: 124",
])("%j reads as a failure", (output) => expect(readsAsFailure(output)).toBe(true));

it.each([
  "",
  "built",
  "test result: ok. 9 passed; 0 failed",
  "8 passed, 1 xfailed",
  "Ran 9 tests\n\nOK (skipped=3, expected failures=1)",
  "starting\nEXIT=0",
  "retried after Connection refused\n9 passed",
  "Error: logged on purpose\nTests: 9 passed",
  "ValueError: logged on purpose\nRan 9 tests\n\nOK",
  "✓ reports 2 errors\nok 2 - throws TypeError: no",
  "✖ 3 problems (0 errors, 3 warnings)",
  "Tests run: 9, Failures: 0, Errors: 0",
  "# pass 9\n# fail 0",
  "Compiling error-chain v0.12\nwrote src/errors.ts",
])("%j does not", (output) => expect(readsAsFailure(output)).toBe(false));

it("reads a long run of any one thing", () => {
  for (const piece of ["1", "=", " ", "\n", "1:", "a", "all ", "time ", "make"]) {
    const output = piece.repeat(1e5 / piece.length);
    expect([readsAsFailure(output), essenceOfFailure(output).length <= output.length]).toEqual([false, true]);
  }
});
