// A host whose tools and fields are not pi's.
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import type { Description, ToolResult } from "../../src/domain/index.ts";
import { testBelay, type TestBelayOptions } from "../../src/layers/testing/index.ts";
import { Belay, Subagent, Undo } from "../../src/services/index.ts";
import { numberedLines } from "../support/calls.ts";
import { markdown } from "../support/scratch.ts";

const PAY = {
  "src/pay/MODULE.md": markdown("readonly: [rates.txt]\nvisible: [charge]"),
  "src/pay/rates.txt": "1\n",
  "src/pay/a.ts": "export const charge = 1;\n\tconst fee = 2;\n",
};

const read = (path: string, first = 1, count?: number): Description => ({
  _tag: "Read",
  path,
  lines: { first, count },
});
const write = (path: string, content = "new\n"): Description => ({ _tag: "Write", path, content });
const edit = (path: string, oldText: string, newText: string): Description => ({
  _tag: "Edit",
  path,
  replacements: [{ oldText, newText }],
});
const patch = (...lines: Array<string>): Description => ({
  _tag: "Patch",
  patch: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n"),
});
const as = (name: string) => Effect.provideService(Subagent, name);

type Files = Record<string, string | null>;

function hostOf(options: TestBelayOptions) {
  const project = testBelay(options);
  const change = (files: Files) => {
    for (const [name, text] of Object.entries(files)) {
      if (text === null) project.disk.remove(project.path(name));
      else project.disk.write(project.path(name), text);
    }
  };
  /** One turn of one call, which leaves these files. Gives `refused: REASON`, or what was added to the result. */
  const call = Effect.fnUntraced(function* (does: unknown, files: Files = {}, result: Partial<ToolResult> = {}) {
    const belay = yield* Belay;
    const hasTurns = options.host?.hasTurns !== false;
    if (hasTurns) yield* belay.beginTurn();
    const verdict = yield* belay.beforeCall({ id: "1", tool: "Own", input: {}, does: does as Description });
    if (verdict._tag === "Block") return `refused: ${verdict.reason}`;
    change(files);
    const { text } = yield* belay.afterCall("1", { text: "in the host's own format", isError: false, ...result });
    return [text, hasTurns ? (yield* belay.endTurn)?.text : undefined].join("");
  });
  return { ...project, call, change, text: (name: string) => project.disk.text(project.path(name)) };
}

function test(
  name: string,
  options: TestBelayOptions,
  body: (
    host: ReturnType<typeof hostOf> & { run: string },
  ) => Generator<Effect.Effect<unknown, unknown, Belay | Undo>, void, never>,
) {
  it.effect(name, () => {
    const host = hostOf(options);
    return Belay.use((belay) => belay.beginRun("prompt")).pipe(
      Effect.flatMap(({ id }) => Effect.gen(() => body({ ...host, run: id }))),
      Effect.provide(host.layer),
    );
  });
}

const undo = (run: string) =>
  Effect.andThen(
    Belay.use((belay) => belay.endRun),
    Undo.use((service) => service.undo([run], { yes: true })),
  );

describe("a described call", () => {
  test("is judged by the gates", { files: PAY, parts: ["gates"] }, function* ({ call }) {
    expect(yield* call(write("src/pay/rates.txt"))).toMatch(/^refused: gate: .*readonly/s);
    expect(yield* call(edit("src/pay/a.ts", "  const  fee = 2;", "export const fee = 2;"))).toContain("export fee");
    expect(yield* call(edit("src/pay/new.ts", "", "export const fee = 2;"))).toContain("export fee");
    expect(yield* call({ _tag: "Shell", command: "rm rates.txt", directory: "src/pay" })).toContain("readonly");
    expect(yield* call({ _tag: "Other", path: "src/pay/rates.txt" })).toContain("readonly");
    expect(yield* call(write("@src/pay/rates.txt"))).toBe("");
    const told = yield* (yield* Belay).beforeCall(
      { id: "2", tool: "Own", input: {}, does: { _tag: "Edit", path: "src/pay/a.ts" } },
      () => Effect.succeed("export let told;"),
    );
    expect(told).toMatchObject({ reason: expect.stringContaining("export told") });
  });

  test("teaches the lines that it read", { files: { a: numberedLines(3000) } }, function* ({ call }) {
    expect(yield* call(write("a"))).toContain("was not read");
    yield* call(read("a", 1, 10));
    yield* call(read("a", 21), {}, { lines: { first: 21, count: 5 } });
    expect(yield* call(write("a"))).toMatch(/unread: 11-20, 26-3000. Read them, or change only a part.$/);
    yield* call(read("a"), { a: numberedLines(3001) });
    expect(yield* call(write("a"))).toContain("changed since");
    yield* call(read("a"));
    expect(yield* call(write("a"))).toBe("");
  });

  test("is not recorded if it changes nothing", {}, function* ({ call, run, text }) {
    yield* call({ _tag: "Nothing" }, { mine: "the user's" });
    yield* call({ _tag: "Other" }, { made: "the agent's" });
    yield* undo(run);
    expect([text("mine"), text("made")]).toEqual(["the user's", undefined]);
  });

  const rtk = (args: ReadonlyArray<string>) => ({ stdout: args[0] === "rewrite" ? "rtk ls" : "rtk 0.30.0" });
  test("is rewritten only where it names the field", { programs: { rtk } }, function* () {
    const belay = yield* Belay;
    const ask = (field?: string) =>
      belay.beforeCall({ id: `${field}`, tool: "bash", input: {}, does: { _tag: "Shell", command: "ls", field } });
    expect([yield* ask("line"), yield* ask()]).toEqual([
      { _tag: "Allow", replace: { line: "rtk ls" } },
      { _tag: "Allow", replace: {} },
    ]);
  });

  test("that lacks a field is refused, unless it only looks", { parts: ["gates"] }, function* ({ call, warnings }) {
    for (const [does, cause] of [
      [{ _tag: "Write", content: "" }, "path"],
      [{ _tag: "Edit", path: "a" }, "no replacements"],
      [{ _tag: "Edit", path: "a", replacements: [{ oldText: "a" }] }, "newText"],
      [{ _tag: "Shell" }, "command"],
      [{ _tag: "Patch", patch: "--- a" }, "names no file"],
      [{ _tag: "Patch", patch: [{ _tag: "Move", path: "a" }] }, "to"],
      [{ _tag: "Wirte" }, "Write"],
      [null, ""],
    ] as const) {
      expect(yield* call(does)).toMatch(new RegExp(`^refused: gate: .*Own lacks what it needs: .*${cause}`));
    }
    const before = warnings.length;
    expect(yield* call({ _tag: "Read" })).toBe("");
    const byName = yield* (yield* Belay).beforeCall({ id: "2", tool: "write", input: { file_path: "a", content: "" } });
    expect(byName._tag).toBe("Allow");
    expect(warnings.slice(before)).toEqual([expect.stringContaining("path"), expect.stringContaining("input.path")]);
  });
});

describe("a patch", () => {
  const moveOut = ["*** Update File: src/pay/rates.txt", "*** Move to: rates.txt"];
  test(
    "gets one verdict of the gates",
    { files: { ...PAY, "b.ts": "export let b;" }, parts: ["gates"] },
    function* ({ call }) {
      const fee = ["*** Update File: src/pay/a.ts", "-const fee = 2;", "+export const fee = 2;"];
      expect(yield* call(patch("*** Add File: ok", "+1", ...moveOut, ...fee))).toMatch(
        /rates.txt: readonly.*export fee/s,
      );
      expect(yield* call(patch("*** Delete File: src/pay/MODULE.md"))).toContain("descriptor is readonly");
      expect(yield* call(patch("*** Update File: b.ts", "*** Move to: src/pay/b.ts"))).toContain("export b ");
      const steps = [write("a.ts", ""), edit("a.ts", "", "export let c;"), { _tag: "Move", path: "a.ts", to: "c.ts" }];
      expect(yield* call({ _tag: "Patch", patch: steps, directory: "src/pay" })).toMatch(/c.ts:1: the new export c /);
    },
  );

  const old = { ...PAY, "src/pay/old.ts": "export let old;\n" };
  test("may move an old export within its module", { files: old }, function* ({ call }) {
    const moved = { "src/pay/old.ts": null, "src/pay/new.ts": "export let old;\n" };
    expect(yield* call(patch("*** Update File: src/pay/old.ts", "*** Move to: src/pay/new.ts"), moved)).toBe("");
  });

  test("is read in the light of its other files", { files: PAY }, function* ({ call }) {
    const star = ["*** Add File: src/pay/all.ts", '+export * from "../more.ts";'];
    expect(yield* call(patch(...star, "*** Add File: src/more.ts", "+export let more;"))).toContain("export more ");
  });

  test("removes a link, and not the file behind it", { files: PAY }, function* ({ call, disk, path }) {
    disk.makeLink(path("link"), path("src/pay/rates.txt"));
    expect(yield* call(patch("*** Add File: link", "+2"))).toContain("readonly");
    expect(yield* call(patch("*** Delete File: link"))).toBe("");
  });

  const four = { a: "a\n", b: "b\n", c: "c\n", d: "d\n" };
  const all = patch(
    "*** Update File: a\n-a\n+A",
    "*** Update File: b\n*** Move to: x/b\n-b\n+B",
    "*** Delete File: c\n*** Add File: x/e\n+e",
  );
  const result = { a: "A\n", b: null, "x/b": "B\n", c: null, "x/e": "e\n" };

  test("must know what it changes or overwrites, and knows it afterwards", { files: four }, function* ({ call }) {
    expect(yield* call(all)).toMatch(/^refused: edit-guard: a exists .*\n\nedit-guard: b exists [^\n]*$/);
    expect(yield* call(patch("*** Update File: c", "*** Move to: d"))).toContain("d exists but was not read");
    expect(yield* call(patch("*** Add File: d", "+1"))).toContain("d exists but was not read");
    for (const name of ["a", "b"]) yield* call(read(name));
    expect(yield* call(all, result)).toBe("");
    for (const name of ["a", "x/b", "x/e"]) expect(yield* call(edit(name, "\n", "!"))).toBe("");
  });

  test("is undone whole, and alone", { files: four, parts: ["snapshots"] }, function* ({ call, run, disk, root }) {
    const before = disk.tree(root);
    yield* call(all, { ...result, d: "the user's" });
    expect((yield* undo(run)).status).toBe("done");
    disk.write(`${root}/d`, `${disk.text(`${root}/d`)}`.replace("the user's", "d\n"));
    expect(disk.tree(root)).toEqual(before);
  });

  const rules = {
    ".pi/rules/held.md": markdown("globs: '*.ts'\nbeforeWrite: true", "Count cents."),
    ".pi/rules/late.md": markdown("globs: '*.css'", "Use rem."),
  };
  test("is held for rules once, and brings those of each file", { files: rules }, function* ({ call }) {
    const three = patch("*** Add File: a.css", "*** Add File: a.ts", "*** Add File: b.ts");
    const held = yield* call(three);
    expect([held.match(/rules: |Count cents/g), held.startsWith("refused")]).toEqual([
      ["rules: ", "Count cents"],
      true,
    ]);
    expect(yield* call(three, { "a.css": "", "a.ts": "", "b.ts": "" })).toMatch(/^rules: .*Use rem/s);
  });

  test(
    "that keeps failing is stopped, until a file changes",
    { files: four, parts: ["loop"] },
    function* ({ call, change }) {
      for (let times = 0; times < 3; times++) yield* call(all, {}, { isError: true });
      expect(yield* call(all)).toMatch(/^refused: edit-guard: this Own call is identical/);
      change({ b: "other\n" });
      expect(yield* call(all)).not.toContain("refused");
    },
  );
});

describe("a subagent", () => {
  const files = { a: "a\n", b: "b\n", ".pi/rules/a.md": markdown("globs: a", "Mind a.") };

  test("has a context of its own, and works for the run", { files }, function* ({ call, run, text }) {
    expect(yield* call(read("a"))).toContain("Mind a.");
    const belay = yield* Belay;
    expect((yield* as("one")(belay.beginRun("task"))).id).toBe(run);
    expect(yield* as("one")(call(write("a")))).toContain("was not read");
    expect(yield* as("one")(call(read("a")))).toContain("Mind a.");
    expect(yield* as("two")(call(write("a")))).toContain("was not read");
    expect(yield* as("one")(call(write("a"), { a: "new\n" }))).toBe("");
    yield* as("one")(belay.endRun);
    expect(yield* call(write("a"))).toContain("changed since you read it");
    yield* as("two")(belay.beforeCall({ id: "open", tool: "Own", input: {}, does: write("c") }));
    expect([(yield* undo(run)).status, text("a")]).toEqual(["done", "a\n"]);
  });

  test("loops alone, until the next prompt", { files }, function* ({ call }) {
    const belay = yield* Belay;
    for (let times = 0; times < 6; times++) yield* as("one")(call(write("b")));
    expect([yield* as("one")(belay.isLooping), yield* belay.isLooping]).toEqual([true, false]);
    yield* belay.beginRun("next");
    expect(yield* as("one")(belay.isLooping)).toBe(false);
  });
});

describe("the option host", () => {
  const files = {
    ".claude/rules/a.md": markdown("paths: ['**/*.ts']", "Of the host."),
    ".cursor/rules/b.mdc": markdown("globs: '*.ts'", "Of Cursor."),
    ".agents/rules/copy.md": markdown("paths: ['**/*.ts']", "Of the host."),
    ".claude/rules/plain.md": "First.",
    ".cursor/rules/plain.mdc": markdown("globs: '*.ts'", "First."),
    "both/a.ts": "",
    "both/CLAUDE.md": "First.",
    "both/AGENTS.md": "Second.",
    "twins/CLAUDE.md": "@AGENTS.md",
    "twins/AGENTS.md": "Imported.",
    "one/AGENTS.md": "Alone.",
    "one/RULES.md": "Ours.",
  };
  const loads = { ruleFolders: [".claude/rules"], contextFiles: ["CLAUDE.md", "AGENTS.md"] };
  for (const hasTurns of [true, false]) {
    test(
      `leaves out what the host loads (hasTurns: ${hasTurns})`,
      { files, host: { ...loads, hasTurns } },
      function* ({ call }) {
        const told = [yield* call(read("both/a.ts"))];
        for (const path of ["twins", "one"]) told.push(yield* call({ _tag: "Search", path }));
        expect(told.join().match(/Of the host|Of Cursor|First|Second|Imported|Alone|Ours/g)).toEqual([
          "Of Cursor",
          "Second",
          "Ours",
        ]);
        expect(yield* call(write("both/a.ts"))).toBe("");
      },
    );
  }

  test(
    "leaves stale files to the host",
    { files: { a: "a" }, host: { refusesStaleFiles: true } },
    function* ({ call, change }) {
      expect(yield* call(write("a"))).toContain("was not read");
      yield* call(read("a"));
      change({ a: "b" });
      expect(yield* call(write("a"))).toBe("");
      yield* (yield* Belay).beginTurn([]);
      expect(yield* call(write("a"))).toContain("was not read");
    },
  );

  const reverting = {
    files: PAY,
    settings: { gates: { shell: "revert" } },
    host: { commands: { undo: "/back" } },
  } as const;
  test("gives messages the host's commands", reverting, function* ({ call, run, warnings }) {
    yield* call({ _tag: "Other" }, { "src/pay/rates.txt": "2\n", a: "" });
    const told = [...warnings, yield* call({ _tag: "Shell" }), ...(yield* undo(run)).lines];
    told.push(...(yield* (yield* Undo).diff([run], "9")));
    expect(told.join("\n")).toMatch(/"\/back pre-undo-1".*belay.gates.enabled.*belay redo.*belay checkpoints/s);
    expect(told.join("\n")).not.toMatch(/\/(undo|guard|checkpoints)/);
  });
});
