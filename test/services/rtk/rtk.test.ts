import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Layer from "effect/Layer";
import * as TestClock from "effect/testing/TestClock";
import { testFoundation, type TestOptions } from "../../../src/layers/testing/foundation.ts";
import type { ProgramReply } from "../../../src/layers/testing/scripted-subprocess.ts";
import type { Invocation } from "../../../src/services/ports/subprocess.ts";
import { Rtk, rtkLayer } from "../../../src/services/rtk/rtk.ts";
import { Shell, shellLayer } from "../../../src/services/shell/shell.ts";

const REPLIES: Record<string, ProgramReply> = {
  plain: { code: 1 },
  deny: { code: 2, stderr: "not here\n" },
  crash: { code: 101, stderr: "panicked" },
  hang: "hang",
  die: "signal",
};

const setUp = Effect.fnUntraced(function* (options: TestOptions = {}) {
  const calls: Array<Invocation> = [];
  const installed = {
    version: { stdout: "rtk 0.31.2\n" } as ProgramReply,
    rewrite: undefined as ProgramReply | undefined,
  };
  const program = (args: ReadonlyArray<string>, invocation: Invocation) => {
    calls.push(invocation);
    if (args[2] === "defect") throw new Error("broken port");
    return args[0] === "--version"
      ? installed.version
      : (installed.rewrite ?? REPLIES[args[2]!] ?? { code: 3, stdout: `rtk ${args[2]}` });
  };
  const world = testFoundation({ programs: { rtk: program }, files: { "sub/a": "" }, ...options });
  const [rtk, shell] = yield* Effect.all([Effect.service(Rtk), Effect.service(Shell)]).pipe(
    Effect.provide(Layer.provideMerge(rtkLayer, shellLayer)),
    Effect.provide(world.layer),
  );
  const decide = Effect.fnUntraced(function* (command: string, tool = "bash", input: Record<string, unknown> = {}) {
    const directory = world.path(String((input.workdir as string | undefined) ?? "."));
    const script = yield* shell.read(command, directory);
    return yield* rtk.decide({ id: "1", tool, input, action: { _tag: "Shell", command, directory, script } });
  });
  const tags = (...commands: Array<string>) =>
    Effect.forEach(commands, (command) => Effect.map(decide(command), ({ _tag }) => _tag));
  const noteOn = Effect.fnUntraced(function* (command: string, text: string, isError: boolean) {
    const action = { _tag: "Shell", command, directory: "/", script: yield* shell.read(command, "/") } as const;
    return yield* rtk.noteOn({ id: "1", tool: "bash", input: {}, action }, `rtk ${command}`, { text, isError });
  });
  const asked = () => calls.map(({ args }) => args.at(-1));
  return { ...world, rtk, calls, installed, decide, noteOn, tags, asked, footer: () => world.status.get("rtk") };
});

const afterTwoSeconds = <A, E>(effect: Effect.Effect<A, E>) =>
  Effect.gen(function* () {
    const fiber = yield* Effect.forkChild(effect);
    yield* TestClock.adjust(2000);
    return yield* Fiber.join(fiber);
  });

describe("rewriting", () => {
  it.effect("passes the command as one argument, in the call's directory", () =>
    Effect.gen(function* () {
      const { decide, calls, footer, warnings } = yield* setUp();
      expect(yield* decide("--x 'a b'", "exec_command", { workdir: "sub" })).toEqual({
        _tag: "Rewrite",
        field: "cmd",
        command: "rtk --x 'a b'",
      });
      expect(calls).toEqual([
        { program: "rtk", args: ["--version"], directory: "/project", timeoutMs: 2000 },
        { program: "rtk", args: ["rewrite", "--", "--x 'a b'"], directory: "/project/sub", timeoutMs: 2000 },
      ]);
      expect([footer(), warnings]).toEqual([undefined, []]);
    }),
  );

  it.effect("never shows rtk a command that must stay as it is", () =>
    Effect.gen(function* () {
      const exclude = ["curl", "git push", "sudo"];
      const { rtk, decide, tags, asked } = yield* setUp({ settings: { rtk: { exclude } } });
      yield* tags(" \n", "rtk ls", " rtk", "ls > a", "ls | wc", "echo $(ls)", "PATH=/x ls", "ls 'open", "a\0");
      yield* tags("cd sub && A=1 /bin/curl x", "git push -f", "sudo ls");
      for (const input of [{ tty: true }, { shell: "fish" }, { workdir: "nope" }, { workdir: "sub/a" }]) {
        yield* decide("ls", "exec_command", input);
      }
      yield* rtk.decide({ id: "1", tool: "bash", input: { command: 1 }, action: { _tag: "Other", target: undefined } });
      yield* decide("ls", "constructor");
      const fine = ["rtkit", "ls 2>&1", "git pull", "echo curl '|'"];
      yield* tags(...fine);
      expect(asked()).toEqual(["--version", ...fine]);
      expect(yield* rtk.report([])).toContain("Commands: 4 rewritten, 0 unchanged, 17 skipped, 0 blocked, 0 failed");
    }),
  );

  it.effect("leaves pipes, and only pipes, to rtk when told to", () =>
    Effect.gen(function* () {
      const { tags } = yield* setUp({ settings: { rtk: { pipelines: true } } });
      expect(yield* tags("ls | wc", "ls | wc > a", "echo $(ls | wc)")).toEqual(["Rewrite", "Unchanged", "Unchanged"]);
    }),
  );

  it.effect("reports its state", () =>
    Effect.gen(function* () {
      const tools = { run: { commandField: "line" }, exec_command: false } as const;
      const { rtk, decide, tags } = yield* setUp({ settings: { rtk: { tools, exclude: ["curl"] } } });
      expect(yield* decide("deny")).toEqual({ _tag: "Block", reason: "rtk: not here" });
      expect(yield* decide("ls", "run")).toMatchObject({ field: "line" });
      expect(yield* decide("ls", "exec_command")).toEqual({ _tag: "Unchanged" });
      expect(yield* tags("plain", "defect", "crash")).toEqual(["Unchanged", "Unchanged", "Unchanged"]);
      expect(yield* rtk.report(["bash", "exec_command"])).toEqual([
        "rtk: on",
        "Version: 0.31.2",
        "Adapters:",
        "  bash: command",
        "  exec_command: never rewritten",
        "  run: line [not registered]",
        "Excluded: curl",
        "Commands: 1 rewritten, 1 unchanged, 0 skipped, 1 blocked, 2 failed",
        "Last failure: exit 101: panicked",
      ]);
      expect(yield* rtk.summary).toBe("1 rewritten, 1 blocked, 2 failed");
    }),
  );
});

describe("failures", () => {
  it.effect("suspend it after three in a row, with a warning each time, until it is switched on", () =>
    Effect.gen(function* () {
      const { rtk, tags, footer, warnings, asked } = yield* setUp();
      yield* tags("crash", "crash", "plain", "crash", "die");
      expect(footer()).toBeUndefined();
      expect(yield* afterTwoSeconds(tags("hang", "ls"))).toEqual(["Unchanged", "Unchanged"]);
      expect([footer(), asked().at(-1)]).toEqual(["RTK suspended", "hang"]);
      expect(warnings).toEqual([
        "rtk: suspended after 3 failures in a row (the last: rtk gave no answer in 2 s). Commands run unchanged; /rtk on resumes.",
      ]);
      yield* rtk.setOn(true);
      expect([footer(), asked().at(-1)]).toEqual([undefined, "--version"]);
      expect(yield* tags("crash", "ls")).toEqual(["Unchanged", "Rewrite"]);
      yield* afterTwoSeconds(
        Effect.all(
          Array.from({ length: 5 }, () => tags("hang")),
          { concurrency: "unbounded" },
        ),
      );
      expect(warnings).toHaveLength(2);
    }),
  );

  it.effect.each([
    ["rtk echo 'cut", "Unchanged"],
    ['rtk echo "cut', "Unchanged"],
    ["rtk ls &&", "Unchanged"],
    ["rtk ls |", "Unchanged"],
    ["rtk ls; ; ls", "Unchanged"],
    ["rtk ls ;; ls", "Unchanged"],
    ["rtk ls )", "Unchanged"],
    ["(rtk ls", "Unchanged"],
    ["{ rtk ls }", "Unchanged"],
    ["rtk ls $(pwd", "Unchanged"],
    ["rtk ls `pwd", "Unchanged"],
    ["rtk ls >", "Unchanged"],
    ["if rtk ls; then ls", "Unchanged"],
    ["rtk ls; done", "Unchanged"],
    ["rtk ls; fi", "Unchanged"],
    ["rtk for f in a; do ls; done", "Unchanged"],
    ["rtk if true; then ls; fi", "Unchanged"],
    ["rtk (ls)", "Unchanged"],
    ["rtk { ls; }", "Unchanged"],
    ["A new rtk is out", "Unchanged"],
    ["ls # rtk", "Unchanged"],
    ["cd sub && A=1 sudo rtk ls", "Rewrite"],
    ["for f in a; do rtk ls $f; done", "Rewrite"],
    ["/opt/bin/rtk read a --max-lines 5", "Rewrite"],
    ["rtk --version", "Rewrite"],
  ])("include a rewrite that is not valid shell or calls no rtk: %j", ([stdout, tag]) =>
    Effect.gen(function* () {
      const { rtk, installed, tags } = yield* setUp();
      installed.rewrite = { code: 3, stdout };
      expect(yield* tags("ls")).toEqual([tag]);
      expect(yield* rtk.summary).toContain(tag === "Rewrite" ? "0 failed" : "1 failed");
    }),
  );

  it.effect.each([
    ["ls", "/bin/bash: line 2: rtk: command not found", true],
    ["ls", "bash: rtk: command not found", true],
    ["ls", "sh: 1: rtk: not found", true],
    ["ls", "zsh:1: command not found: rtk", true],
    ["env ls", "env: ‘rtk’: No such file or directory", true],
    ["timeout 5 ls", "timeout: failed to run command 'rtk': No such file or directory", true],
    ["ls 2>/dev/null", "(no output)\n\nCommand exited with code 127", true],
    ["ls; echo done", "bash: line 1: rtk: command not found\ndone", false],
    ["ls", "Process exited with code 127\nbash: rtk: command not found", false],
  ] as const)("suspend it at once if the shell has no rtk: %j", ([command, text, isError]) =>
    Effect.gen(function* () {
      const { rtk, noteOn, tags, footer, warnings } = yield* setUp();
      yield* rtk.start;
      for (const _ of [1, 2]) expect(yield* noteOn(command, text, isError)).toContain("Run the command again");
      expect([yield* tags("ls"), footer(), ...warnings]).toEqual([
        ["Unchanged"],
        "RTK suspended",
        "rtk: suspended because the shell of bash cannot find rtk. Commands run unchanged; /rtk on resumes.",
      ]);
    }),
  );

  it.effect("do not include another missing program, or a file that tells of a missing rtk", () =>
    Effect.gen(function* () {
      const { noteOn, tags } = yield* setUp();
      expect(yield* noteOn("cat log", "bash: rtk: command not found", false)).toBeUndefined();
      expect(yield* noteOn("ls; jq", "bash: jq: command not found\nCommand exited with code 127", true)).toBe(
        "rtk: this command ran through rtk, as `rtk ls; jq`, so its output may be shortened. " +
          "For the full output, run it again with `rtk proxy` in front of the program.",
      );
      expect(yield* tags("ls")).toEqual(["Rewrite"]);
    }),
  );

  it.effect("do not include a cancelled call", () =>
    Effect.gen(function* () {
      const { rtk, decide, asked } = yield* setUp();
      const fiber = yield* Effect.forkChild(decide("hang"));
      while (!asked().includes("hang")) yield* Effect.yieldNow;
      yield* TestClock.adjust(1999);
      yield* Fiber.interrupt(fiber);
      expect(yield* rtk.summary).toBe("0 rewritten, 0 blocked, 0 failed");
    }),
  );
});

describe("availability", () => {
  it.effect("is asked anew after 30 s, with one warning", () =>
    Effect.gen(function* () {
      const { rtk, installed, tags, asked, footer, warnings } = yield* setUp();
      installed.version = { stdout: "rtk 0.24.1" };
      yield* rtk.start;
      yield* TestClock.adjust(29_999);
      expect([yield* tags("ls"), asked(), footer()]).toEqual([["Unchanged"], ["--version"], "RTK unavailable"]);
      yield* TestClock.adjust(1);
      yield* tags("ls", "ls");
      expect(asked()).toEqual(["--version", "--version"]);
      installed.version = { stdout: "rtk 0.25.0" };
      yield* TestClock.adjust(30_000);
      expect([yield* tags("ls"), footer()]).toEqual([["Rewrite"], undefined]);
      expect(warnings).toEqual([
        "rtk: unavailable: version 0.24.1 is too old; 0.25.0 or newer is needed. Commands run unchanged; /rtk on checks again.",
      ]);
    }),
  );

  it.effect("is awaited by those who need it, and by nobody else", () =>
    Effect.gen(function* () {
      const { rtk, installed, tags, asked } = yield* setUp();
      installed.version = "hang";
      yield* Effect.forkChild(rtk.start, { startImmediately: true });
      expect(yield* tags("ls > a")).toEqual(["Unchanged"]);
      const [report] = yield* afterTwoSeconds(Effect.all([rtk.report([]), tags("ls")], { concurrency: 2 }));
      expect(report[0]).toBe("rtk: unavailable: rtk --version failed (rtk gave no answer in 2 s)");
      expect(asked()).toEqual(["--version"]);
    }),
  );

  it.effect("is not settled by a cancelled check", () =>
    Effect.gen(function* () {
      const { rtk, installed, tags } = yield* setUp();
      installed.version = "hang";
      yield* Fiber.interrupt(yield* Effect.forkChild(rtk.start, { startImmediately: true }));
      installed.version = {};
      expect(yield* tags("ls")).toEqual(["Rewrite"]);
    }),
  );

  it.effect("of an rtk that is not installed matters only to those who asked for it", () =>
    Effect.gen(function* () {
      const silent = yield* setUp({ programs: {} });
      const told = yield* setUp({ programs: {}, settings: { rtk: { enabled: true } } });
      for (const { rtk, tags } of [silent, told]) yield* Effect.andThen(rtk.start, tags("ls"));
      expect([silent.status.size, silent.warnings, yield* silent.rtk.summary]).toEqual([0, [], "not installed"]);
      expect([told.footer(), ...told.warnings]).toEqual([
        "RTK unavailable",
        "rtk: unavailable: rtk is not installed, or not on PATH. Commands run unchanged; /rtk on checks again.",
      ]);
    }),
  );
});

describe("switches", () => {
  it.effect("RTK_DISABLED=1 wins over /rtk on", () =>
    Effect.gen(function* () {
      const { rtk, tags, calls, footer } = yield* setUp({ variables: { RTK_DISABLED: "1" } });
      yield* Effect.all([rtk.start, rtk.setOn(true), tags("ls"), rtk.summary]);
      expect((yield* rtk.report([])).slice(0, 2)).toEqual(["rtk: off (RTK_DISABLED=1 is set)", "Version: not checked"]);
      expect([calls, footer()]).toEqual([[], "RTK off"]);
    }),
  );

  it.effect("the setting can be overridden for a session, both ways", () =>
    Effect.gen(function* () {
      const { rtk, tags, calls, footer } = yield* setUp({ settings: { rtk: { enabled: false } } });
      yield* Effect.andThen(rtk.start, tags("ls"));
      expect([calls, footer()]).toEqual([[], "RTK off"]);
      yield* rtk.setOn(true);
      expect([yield* tags("ls"), footer()]).toEqual([["Rewrite"], undefined]);
      yield* rtk.setOn(false);
      expect([yield* tags("ls"), footer()]).toEqual([["Unchanged"], "RTK off"]);
    }),
  );
});

it.effect.each([
  { command: "npm run lint", rewrite: "rtk lint", tag: "Unchanged" },
  { command: "cd sub && pnpm lint && git status", rewrite: "cd sub && rtk lint && rtk git status", tag: "Unchanged" },
  { command: "yarn test", rewrite: "rtk vitest", tag: "Unchanged" },
  { command: "diff a b && rm b", rewrite: "rtk diff a b && rm b", tag: "Unchanged" },
  { command: "npm run build", rewrite: "rtk npm run build", tag: "Rewrite" },
  { command: "pnpm exec tsc", rewrite: "rtk tsc", tag: "Rewrite" },
  { command: "diff a b", rewrite: "rtk diff a b", tag: "Rewrite" },
])("$command as $rewrite: $tag", ({ command, rewrite, tag }) =>
  Effect.gen(function* () {
    const { installed, tags } = yield* setUp();
    installed.rewrite = { code: 3, stdout: rewrite };
    expect(yield* tags(command)).toEqual([tag]);
  }),
);
