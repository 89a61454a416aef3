// A host of one's own, built from the package's entries alone.
import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import type { ConversationMove } from "../../src/domain/index.ts";
import { testBelay, type TestBelayOptions } from "../../src/layers/testing/index.ts";
import { Belay, type CommandHost, Commands, HostEvents, Review } from "../../src/services/index.ts";

const numbered = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");

function agent(options: TestBelayOptions = {}) {
  const project = testBelay({ parts: ["checkpoints"], ...options });
  const [runs, undos, notes] = [new Array<string>(), new Array<string>(), new Array<string | undefined>()];
  const host: CommandHost = {
    conversation: () => ({ runs, undos }),
    keepUndo: (id, note) => void (undos.push(id), notes.push(note)),
  };
  const run = Effect.fnUntraced(function* (prompt: string, files: Record<string, string>) {
    const belay = yield* Belay;
    runs.push((yield* belay.beginRun(prompt)).id);
    for (const [path, content] of Object.entries(files)) {
      yield* belay.beforeCall({ id: path, tool: "write", input: { path, content } });
      project.disk.write(project.path(path), content);
      yield* belay.afterCall(path, { text: "", isError: false });
    }
    yield* belay.endRun;
  });
  const type = (name: string, text: string, more: Partial<CommandHost> = {}) =>
    Commands.use((commands) => commands.run(name, text, { ...host, ...more }));
  return { ...project, host, runs, notes, run, type, text: (name: string) => project.disk.text(project.path(name)) };
}

it.effect("gives checkpoints, hunks and a plan as data, and changes nothing", () => {
  const own = agent({ files: { a: numbered(9), b: "old\n" } });
  return Effect.gen(function* () {
    yield* own.run("Add the /rules page", { a: numbered(9).replace("line 9", "ninth"), b: "new\n", c: "c\n" });
    own.disk.write(own.path("b"), "mine\n");
    const [review, conversation] = [yield* Review, own.host.conversation()];
    const [a, b, c] = ["a", "b", "c"].map(own.path);

    expect(yield* review.checkpoints(conversation)).toEqual([
      {
        id: own.runs[0],
        number: 1,
        at: expect.any(Number),
        prompt: "Add the /rules page",
        paths: [a, b, c],
        status: "standing",
      },
    ]);
    const context = [6, 7, 8].map((line) => ({ sign: " ", text: `line ${line}` }));
    const lines = [...context, { sign: "-", text: "line 9" }, { sign: "+", text: "ninth" }];
    expect(yield* review.files(conversation, "1", ["a"])).toEqual([
      { path: a, change: "modified", from: undefined, remarks: [], hunks: [{ oldStart: 6, newStart: 6, lines }] },
    ]);
    expect(new TextDecoder().decode(yield* review.contentBefore(own.runs[0]!, "b"))).toBe("old\n");
    expect((yield* review.plan(conversation)).conflicts).toEqual([{ path: b, why: expect.any(String) }]);
    expect((yield* review.plan(conversation, { force: true, yes: true })).steps).toEqual([
      { path: a, action: "restore" },
      { path: b, action: "overwrite" },
      { path: c, action: "remove" },
    ]);
    expect([own.text("b"), own.text("c")]).toEqual(["mine\n", "c\n"]);

    const unknown = Effect.catchTag(review.plan(conversation, { target: "7" }), "ReviewError", ({ message }) =>
      Effect.succeed(message),
    );
    expect(yield* unknown).toBe("There is no checkpoint 7. belay checkpoints lists them.");
  }).pipe(Effect.provide(own.layer));
});

it.effect("a plan that finds nothing to take back does not make the next undo pass that run over", () => {
  const own = agent({ files: { a: "0", b: "0" } });
  return Effect.gen(function* () {
    yield* own.run("First", { a: "1" });
    yield* own.run("Second", { b: "1" });
    own.disk.write(own.path("b"), "0");
    expect((yield* (yield* Review).plan(own.host.conversation())).steps).toEqual([]);
    expect((yield* own.type("undo", "--yes")).lines[0]).toMatch(/^No file was changed/);
    expect(own.text("a")).toBe("1");
  }).pipe(Effect.provide(own.layer));
});

it.effect("gives what a check finds as data", () => {
  const files = {
    "src/bank/MODULE.md": "---\nvisible: []\n---\n",
    "src/bank/a.ts": "export const x = 1;",
    "src/b.ts": 'import { x } from "./bank/a.ts";',
  };
  return Effect.gen(function* () {
    expect(yield* (yield* Review).check()).toMatchObject({
      violations: [{ gate: "import", file: "src/b.ts", line: 1, name: "x", descriptor: "src/bank/MODULE.md" }],
      findings: [{ file: "src/bank/a.ts", isError: false }],
      contracts: 1,
    });
  }).pipe(Effect.provide(testBelay({ files }).layer));
});

it.effect(
  "runs the commands under the host's names, keeps prompts as typed, and lets no control character through",
  () => {
    const own = agent({ files: { a: "0" }, host: { commands: { redo: "!again" } } });
    return Effect.gen(function* () {
      yield* own.run("Fix /undo and /redo", { a: "\u001B[2J" });
      expect((yield* own.type("checkpoints", "")).lines[1]).toContain("Fix /undo and /redo");
      expect(yield* own.type("checkpoints", "1")).toMatchObject({
        form: "diff",
        lines: expect.arrayContaining([String.raw`+\u001b[2J`]),
      });
      expect((yield* own.type("undo", "")).lines.at(-1)).toBe("Add --yes to do it.");
      expect((yield* own.type("undo", "", { confirm: () => Effect.succeed(true) })).lines.at(-1)).toBe(
        "!again reverses this.",
      );
      expect([own.text("a"), own.notes]).toEqual(["0", [expect.stringContaining("The user undid checkpoint 1")]]);
      expect((yield* own.type("guard", "off checkpoints")).lines).toEqual(["checkpoints: off for this session."]);
      expect(yield* (yield* HostEvents).status(own.host.conversation())).toMatch(/^0 checkpoints · .*checkpoints/);
    }).pipe(Effect.provide(own.layer));
  },
);

it.effect("moves the host's conversation with --rewind, and back with the redo", () => {
  const own = agent({ files: { a: "0" } });
  const moves: Array<ConversationMove> = [];
  const move = (one: ConversationMove) => Effect.sync(() => moves.push(one) > 0);
  return Effect.gen(function* () {
    yield* own.run("Work", { a: "1" });
    expect((yield* own.type("undo", "--rewind --yes")).status).toBe("failed");
    expect((yield* own.type("undo", "--rewind --yes", { move })).lines.at(-1)).toBe(
      "The conversation is back before that prompt.",
    );
    expect((yield* own.type("redo", "--yes", { move })).lines.at(-1)).toBe("The conversation is back where it was.");
    const undo = own.host.conversation().undos?.[0];
    expect(moves).toEqual([
      { _tag: "Rewind", run: own.runs[0], undo },
      { _tag: "Return", undo },
    ]);
  }).pipe(Effect.provide(own.layer));
});

it.effect("completes a number with its prompt, the paths that changed, and a directory's entries", () => {
  const own = agent({ files: { unchanged: "" } });
  return Effect.gen(function* () {
    yield* own.run("First", { "my notes": "1" });
    yield* own.run("Second", { "src/b": "2" });
    const commands = yield* Commands;
    const offers = (text: string, name = "undo") =>
      Effect.map(commands.complete(name, text, own.host), (all) =>
        all.map(({ value, description }) => [value, description].join("|")),
      );
    expect(yield* offers("")).toEqual(["2|Second", "1|First"]);
    expect(yield* offers("1..")).toEqual(["1..2|Second", "1..1|First"]);
    expect(yield* offers("1 -- ")).toEqual([String.raw`1 -- my\ notes|`]);
    expect(yield* offers("-- s")).toEqual(["-- src/b|"]);
    expect(yield* offers("forget m", "guard")).toEqual([String.raw`forget my\ notes|`]);
    expect([yield* offers("1"), yield* offers("1 "), yield* offers("1 --yes")]).toEqual([[], [], []]);
  }).pipe(Effect.provide(own.layer));
});
