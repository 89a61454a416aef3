import { describe, expect, it } from "@effect/vitest";
import * as Cause from "effect/Cause";
import * as Data from "effect/Data";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Fiber from "effect/Fiber";
import { type TestBelay, testBelay } from "../../src/layers/testing/index.ts";
import { Belay, guardRun, guardTool, guardTurn, Subagent, Undo } from "../../src/services/index.ts";
import { markdown } from "../support/scratch.ts";

const FILES = { "a.txt": "old\n", "keys.txt": "secret\n", "MODULE.md": markdown("readonly: [keys.txt]") };

function toolsOf({ disk, path }: TestBelay) {
  return {
    read: guardTool("read", (input: { path: string }) => Effect.sync(() => disk.text(path(input.path)) ?? "")),
    write: guardTool("write", (input: { path: string; content: string }) =>
      Effect.sync(() => (disk.write(path(input.path), input.content), "Written.")),
    ),
  };
}

/** A `Belay` that notes which of its steps are taken. */
const noting = (steps: Array<string>) =>
  Effect.updateService(Belay, (belay) => ({
    ...belay,
    afterCall: (id, result) => (steps.push(result.isError ? "error" : "result"), belay.afterCall(id, result)),
    skipCall: (call) => (steps.push("skip"), belay.skipCall(call)),
    endRun: Effect.suspend(() => (steps.push("end"), belay.endRun)),
  }));

describe("guardTool", () => {
  it.effect("refuses a write until the file is read, and does not run the handler", () => {
    const project = testBelay({ files: FILES });
    const { read, write } = toolsOf(project);
    return guardRun("Change it", () =>
      Effect.gen(function* () {
        const refusal = yield* Effect.flip(write({ path: "a.txt", content: "new\n" }));
        expect(refusal).toMatchObject({ reason: "Refused", message: expect.stringMatching(/^edit-guard: .*a\.txt/) });
        expect(yield* read({ path: "a.txt" })).toBe("old\n");
        expect(yield* write({ path: "a.txt", content: "new\n" })).toBe("Written.");
      }),
    ).pipe(Effect.provide(project.layer));
  });

  it.effect("adds the rules and the directory's context to a result", () => {
    const files = {
      "src/a.ts": "1\n",
      "src/AGENTS.md": "Use tabs.",
      ".pi/rules/a.md": markdown("globs: src/*", "Cents."),
    };
    const project = testBelay({ files });
    return Effect.gen(function* () {
      const text = yield* guardRun("Look", () => toolsOf(project).read({ path: "src/a.ts" }));
      expect(text).toMatch(/^1\n\n\n.*Cents\..*Use tabs\./s);
    }).pipe(Effect.provide(project.layer));
  });

  it.effect("runs the command that rtk gives, and hands on the handler's other arguments", () => {
    const rtk = ([first]: ReadonlyArray<string>) => ({ stdout: first === "--version" ? "rtk 0.40.0" : "rtk ls src" });
    const bash = guardTool("bash", ({ command }: { command: string }, id: string) =>
      Effect.succeed(`${id} ${command}`),
    );
    return Effect.gen(function* () {
      expect(yield* guardRun("List", () => bash({ command: "ls src" }, "7"))).toBe("7 rtk ls src");
    }).pipe(Effect.provide(testBelay({ programs: { rtk } }).layer));
  });

  it.effect("judges a tool of another name by its description", () => {
    const store = guardTool(
      "store",
      ({ at }: { at: string }) => Effect.succeed(`Stored at ${at}.`),
      ({ at }) => ({ _tag: "Write", path: at, content: "" }),
    );
    return Effect.gen(function* () {
      expect((yield* Effect.flip(store({ at: "keys.txt" }))).message).toMatch(/^gate/);
    }).pipe(Effect.provide(testBelay({ files: FILES }).layer));
  });

  class Silent extends Data.TaggedError("Silent") {}

  it.effect.each([
    { error: "exit 1", told: /^exit 1\n\ngate.*keys\.txt/s },
    { error: new Error("it broke"), told: /^it broke\n\ngate.*keys\.txt/s },
    { error: new Silent(), told: /^Silent\n\ngate.*keys\.txt/s },
  ])("tells the model of a failure, and of the breach that it left: $error", ({ error, told }) => {
    const project = testBelay({ files: FILES });
    const breach = Effect.sync(() => project.disk.write(project.path("keys.txt"), "gone\n"));
    const bash = guardTool("bash", () => Effect.andThen(breach, Effect.fail(error)));
    return Effect.gen(function* () {
      const failure = yield* Effect.flip(guardRun("Build", () => bash({ command: "make" })));
      expect(failure).toMatchObject({ _tag: "ToolError", reason: "Failed", message: expect.stringMatching(told) });
    }).pipe(Effect.provide(project.layer));
  });

  it.effect("lets a subagent that a handler starts take its own turns", () => {
    const project = testBelay({ files: FILES });
    const { read, write } = toolsOf(project);
    const work = Effect.andThen(read({ path: "a.txt" }), write({ path: "a.txt", content: "new\n" }));
    const task = guardTool(
      "task",
      () => Effect.provideService(work, Subagent, "helper"),
      () => ({ _tag: "Nothing" }),
    );
    return Effect.gen(function* () {
      expect(yield* guardRun("Delegate", () => guardTurn(task({})))).toBe("Written.");
    }).pipe(Effect.provide(project.layer));
  });

  it.effect("drops a call that is interrupted while the user is asked", () =>
    Effect.gen(function* () {
      const asked = yield* Deferred.make<void>();
      const wait = () => Effect.andThen(Deferred.succeed(asked, undefined), Effect.never);
      const project = testBelay({ files: FILES, dialogs: { confirm: wait, choose: wait } });
      const steps: Array<string> = [];
      const loosen = guardRun("Loosen", () => toolsOf(project).write({ path: "MODULE.md", content: "" }));
      const fiber = yield* loosen.pipe(noting(steps), Effect.provide(project.layer), Effect.forkChild);
      yield* Deferred.await(asked);
      yield* Fiber.interrupt(fiber);
      expect(steps).toEqual(["skip", "end"]);
      expect(project.disk.text(project.path("MODULE.md"))).toBe(FILES["MODULE.md"]);
    }),
  );
});

it.effect("guardTurn refuses a write in the same answer as the read", () => {
  const project = testBelay({ files: FILES });
  const { read, write } = toolsOf(project);
  const overwrite = write({ path: "a.txt", content: "new\n" });
  return guardRun("Change it", () =>
    Effect.gen(function* () {
      const refusal = yield* Effect.flip(guardTurn(Effect.andThen(read({ path: "a.txt" }), overwrite)));
      expect(refusal.reason).toBe("Refused");
      expect(yield* guardTurn(overwrite)).toBe("Written.");
    }),
  ).pipe(Effect.provide(project.layer));
});

describe("guardRun", () => {
  it.effect.each([
    { how: "fails", ending: Effect.fail("exit 1"), isEndedSo: Cause.hasFails },
    { how: "dies", ending: Effect.die("a bug"), isEndedSo: Cause.hasDies },
    { how: "is interrupted", ending: Effect.never, isEndedSo: Cause.hasInterruptsOnly },
  ])("audits a command that $how, and leaves a run that can be undone", ({ ending, isEndedSo }) => {
    const project = testBelay({ files: FILES });
    const keys = project.path("keys.txt");
    return Effect.gen(function* () {
      const written = yield* Deferred.make<void>();
      const bash = guardTool("bash", () => {
        project.disk.write(keys, "gone\n");
        return Effect.andThen(Deferred.succeed(written, undefined), ending);
      });
      const runs: Array<string> = [];
      const steps: Array<string> = [];
      const run = guardRun("Build", ({ id }) => (runs.push(id), bash({ command: "make" })));
      const fiber = yield* Effect.forkChild(noting(steps)(run));
      yield* Deferred.await(written);
      if (ending === Effect.never) yield* Fiber.interrupt(fiber);
      const exit = yield* Fiber.await(fiber);

      expect(Exit.isFailure(exit) && isEndedSo(exit.cause)).toBe(true);
      expect(steps).toEqual(["error", "end"]);
      expect(project.warnings).toEqual([expect.stringContaining("keys.txt")]);
      expect((yield* Undo.use((undo) => undo.undo(runs, { yes: true }))).status).toBe("done");
      expect(project.disk.text(keys)).toBe("secret\n");
    }).pipe(Effect.provide(project.layer));
  });

  it.effect("gives the sections as one system prompt", () =>
    Effect.gen(function* () {
      const { systemPrompt, sections } = yield* guardRun("Hello", Effect.succeed);
      const [gates, rules] = [sections["belay-gates"], sections["belay-rules"]];
      expect(systemPrompt).toBe(`<belay-gates>\n${gates}\n</belay-gates>\n\n<belay-rules>\n${rules}\n</belay-rules>`);
    }).pipe(Effect.provide(testBelay({ files: FILES }).layer)),
  );

  it.effect("ends an agent that would repeat a call for ever, and the next run starts afresh", () => {
    const project = testBelay({ files: FILES });
    const { read, write } = toolsOf(project);
    const stubborn = Effect.replicateEffect(Effect.ignore(write({ path: "keys.txt", content: "" })), 100);
    return Effect.gen(function* () {
      const ended = guardRun("Insist", () => Effect.as(stubborn, "went on"));
      expect(yield* Effect.catchTag(ended, "LoopError", () => Effect.succeed("ended"))).toBe("ended");
      expect(yield* guardRun("Look", () => read({ path: "a.txt" }))).toBe("old\n");
    }).pipe(Effect.provide(project.layer));
  });
});
