import { describe, expect, it } from "@effect/vitest";
import { EMPTY_TALLY, tallied } from "../../../src/domain/rtk/breaker.ts";
import { runsPlainly } from "../../../src/domain/rtk/eligibility.ts";
import { type RewriteOutcome, outcomeOf } from "../../../src/domain/rtk/outcome.ts";
import { availabilityOf } from "../../../src/domain/rtk/version.ts";
import { BUILT_IN_ADAPTERS } from "../../../src/domain/settings/schema.ts";
import { many, pick, runs } from "../../support/arbitrary.ts";

const exited = (code: number, stdout = "", stderr = "") => ({ _tag: "Exited" as const, code, stdout, stderr });

describe("rtk's answer", () => {
  it.each([
    [exited(0, "rtk ls\n"), { _tag: "rewritten", command: "rtk ls" }],
    [exited(3, "rtk ls", "a hint"), { _tag: "rewritten", command: "rtk ls" }],
    [exited(0, "ls\r\n"), { _tag: "unchanged" }],
    [exited(3, "", "rtk ls"), { _tag: "unchanged" }],
    [exited(1, "rtk ls"), { _tag: "unchanged" }],
    [exited(2, "\n", " "), { _tag: "unchanged" }],
    [exited(2, "", "[rtk] the hook is missing\n"), { _tag: "unchanged" }],
    [exited(2, "no", "\x1b[33m[rtk]\x1b[0m update me"), { _tag: "blocked", reason: "rtk: no" }],
    [exited(2, "", "[rtk] Usage: rtk init\r\nno\r\n"), { _tag: "blocked", reason: "rtk: no" }],
    [exited(3, "[rtk] update me\nrtk ls"), { _tag: "rewritten", command: "rtk ls" }],
    [exited(2, "out", "no\n"), { _tag: "blocked", reason: "rtk: no" }],
    [exited(2, "rtk: \x1b[31mno\x1b[0m\x07"), { _tag: "blocked", reason: "rtk: no\\u0007" }],
    [exited(2, "", "error: what\n\n\x1b[1mUsage:\x1b[0m rtk"), { _tag: "failed", cause: "exit 2: error: what" }],
    [exited(101, "rtk ls", "panicked\nat"), { _tag: "failed", cause: "exit 101: panicked" }],
  ])("reads %j", (answer, outcome) => {
    expect(outcomeOf("ls ", answer)).toEqual(outcome);
  });

  it("keeps a line of the command that looks like a notice", () => {
    const command = "git commit -m 'Title\n[rtk] body'";
    expect(outcomeOf(command, exited(3, `rtk ${command}`))).toEqual({ _tag: "rewritten", command: `rtk ${command}` });
  });

  it("is run only after exit 0 or 3, and blocks only after exit 2", () => {
    const codes = Array.from({ length: 256 }, (_, code) => code);
    const giving = (tag: string) => codes.filter((code) => outcomeOf("ls", exited(code, "rm a"))._tag === tag);
    expect([giving("rewritten"), giving("blocked"), giving("unchanged")]).toEqual([[0, 3], [2], [1]]);
  });
});

describe("the version", () => {
  it.each([
    ["rtk 0.25.0", "Ready"],
    ["rtk v0.100.1-rc.2", "Ready"],
    ["rtk 1.0.0", "Ready"],
    ["rtk (development)", "Ready"],
    ["", "Ready"],
    ["rtk 0.24.99", "TooOld"],
    ["rtk 0.3.0", "TooOld"],
  ])("%j is %s", (printed, tag) => {
    expect(availabilityOf(exited(0, printed))._tag).toBe(tag);
  });

  it("does not count if the check failed", () => {
    expect(availabilityOf(exited(1, "rtk 1.0.0"))).toEqual({ _tag: "Failing", cause: "exit 1: rtk 1.0.0" });
  });
});

describe("a call's fields", () => {
  const plain = (input: Record<string, unknown>, platform = "linux") =>
    runsPlainly(BUILT_IN_ADAPTERS.exec_command!, input, platform);

  it("allow only a POSIX shell without a terminal", () => {
    const fine = [
      {},
      { tty: false },
      { workdir: null },
      ...[true, "sh", "/bin/zsh", "dash", "ksh", "C:\\Git\\BASH.EXE"].map((shell) => ({ shell })),
    ];
    const others = [
      { tty: true },
      { workdir: 1 },
      ...[false, 0, null, [], "", "fish", "pwsh.exe", "/bash/nu"].map((shell) => ({ shell })),
    ];
    expect([...fine, ...others].filter((input) => plain(input))).toEqual(fine);
  });

  it("must name the shell on Windows, if the tool has a choice", () => {
    expect([{}, { shell: true }, { shell: "bash.exe" }].map((input) => plain(input, "win32"))).toEqual([
      false,
      false,
      true,
    ]);
    expect(runsPlainly(BUILT_IN_ADAPTERS.bash!, {}, "win32")).toBe(true);
  });
});

describe("the breaker", () => {
  const outcomes: Record<string, RewriteOutcome> = {
    f: { _tag: "failed", cause: "" },
    s: { _tag: "skipped" },
    u: { _tag: "unchanged" },
    b: { _tag: "blocked", reason: "" },
    r: { _tag: "rewritten", command: "" },
  };

  it.prop(
    "suspends exactly when three answers in a row failed",
    { history: many(12, pick("fffsubr".split(""))) },
    ({ history }) => {
      const { suspended, counts } = history.map((letter) => outcomes[letter]!).reduce(tallied, EMPTY_TALLY);
      expect(suspended !== undefined).toBe(/fs*fs*f/.test(history.join("")));
      expect(Object.values(counts).reduce((a, b) => a + b)).toBe(history.length);
    },
    runs(500),
  );
});
