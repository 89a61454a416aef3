// Any conversation, under all six parts at once. No two lines of the project are alike, so a line tells who has seen it.
import { afterAll, expect, it } from "@effect/vitest";
import * as Arbitrary from "effect/Arbitrary";
import * as Effect from "effect/Effect";
import { testServices } from "../../../src/layers/testing/test-belay.ts";
import { Checkpoints } from "../../../src/services/checkpoints/checkpoints.ts";
import { Belay } from "../../../src/services/pipeline/belay.ts";
import { makeAgent } from "../../support/agent.ts";
import { many, pick, runs } from "../../support/arbitrary.ts";
import { bash, edit, read, type ScriptedCall, write } from "../../support/calls.ts";
import { markdown } from "../../support/scratch.ts";

const LOCKED = "src/locked.ts";
const FILES = ["notes.txt", "src/free.ts", "src/free.ts", "src/new.ts", LOCKED];
const RULE = "Use tabs.";
const CALLS = ["read", "read", "peek", "write", "edit", "edit", "cat", "append", "remove", "status", "push"] as const;

const anyStep = Arbitrary.all({
  kind: pick(["call", "call", "call", "two calls", "insist", "user edits", "compact", "keep one", "prompt"]),
  file: pick(FILES),
  first: pick(CALLS),
  second: pick(CALLS),
});

const linesOf = (text = "") => text.split("\n").filter(Boolean);

function makeProject(beforeWrite: boolean) {
  let serial = 0;
  const lines = (count: number) => Array.from({ length: count }, () => `// <${serial++}>\n`).join("");
  const project = testServices({
    files: {
      "src/MODULE.md": markdown("readonly: [locked.ts]"),
      ".pi/rules/ts.md": markdown(`globs: "**/*.ts"\nbeforeWrite: ${beforeWrite}`, RULE),
      [LOCKED]: lines(4),
      "src/free.ts": lines(4),
      "notes.txt": lines(50),
    },
    programs: {
      rtk: ([flag, , command]) => {
        if (flag === "--version") return { stdout: "rtk 0.31.2\n" };
        if (command === "git push") return { code: 2, stderr: "no pushing" };
        return command === "git status" ? { stdout: "rtk git status" } : { code: 1 };
      },
    },
  });
  const { disk, path } = project;
  const text = (file: string) => disk.text(path(file));

  const shell = ({ input }: ScriptedCall) => {
    const command = String(input.command);
    const file = command.split(" ").at(-1)!;
    expect(["git status", "git push"], "rtk is asked first").not.toContain(command);
    if (command.startsWith("echo")) disk.write(path(file), `${text(file) ?? ""}${command.split("'")[1]}\n`);
    if (command.startsWith("rm") && text(file) !== undefined) disk.remove(path(file));
    return command.startsWith("cat")
      ? { text: text(file) ?? "", isError: text(file) === undefined }
      : { text: "", isError: false };
  };

  const callOf = (name: (typeof CALLS)[number], file: string) =>
    ({
      read: read(file),
      peek: read(file, { limit: 2 }),
      write: write(file, lines(4)),
      edit: edit(file, linesOf(text(file))[0] ?? "nothing", lines(1).trim()),
      cat: bash(`cat ${file}`),
      append: bash(`echo '${lines(1).trim()}' >> ${file}`),
      remove: bash(`rm -f ${file}`),
      status: bash("git status"),
      push: bash("git push"),
    })[name];

  return { ...project, lines, text, shell, callOf };
}

/** What the histories came to, so that no check below passes for want of a case. */
const met = new Set<string>();

/** Plays the model, and checks each of its messages against what it had before it. */
const converse = Effect.fnUntraced(function* (project: ReturnType<typeof makeProject>, beforeWrite: boolean) {
  const { text } = project;
  const changedByAgent = new Set<string>();
  let context: Array<{ readonly input: string; readonly result: string }> = [];
  let found: Array<string | undefined> = [];
  const agent = yield* makeAgent(project, project.shell, ({ input }) =>
    found.push(typeof input.path === "string" ? text(input.path) : undefined),
  );
  const timesRuleCame = () => context.flatMap(({ result }) => result.split(RULE).slice(1)).length;

  const send = Effect.fnUntraced(function* (...calls: Array<ScriptedCall>) {
    const before = new Map(FILES.map((file) => [file, text(file)]));
    const hadRule = timesRuleCame() > 0;
    let known = context.map(({ input, result }) => input + result).join();
    found = [];
    const outcomes = yield* agent.send(calls);
    for (const [index, { tool, input }] of calls.entries()) {
      const { isError, text: result } = outcomes[index];
      const own = isError ? "" : JSON.stringify(input);
      context.push({ input: own, result });
      if (isError) met.add(result.split(":")[0]);
      if (!isError && tool === "write") {
        const replaced = linesOf(found[index]);
        expect(
          replaced.filter((line) => !known.includes(line)),
          "no blind write",
        ).toEqual([]);
        if (replaced.length > 0) met.add("rewrite");
      }
      if (!isError && String(input.path).endsWith(".ts")) {
        expect(timesRuleCame(), "a touch brings its rule").toBeGreaterThan(0);
        if (beforeWrite && tool !== "read") expect(hadRule, "the rule comes before the write").toBe(true);
      }
      known += own;
    }
    expect(timesRuleCame(), "a rule comes once").toBeLessThanOrEqual(1);
    expect(text(LOCKED), "a readonly file stays").toBe(before.get(LOCKED));
    for (const file of FILES) if (text(file) !== before.get(file)) changedByAgent.add(file);
    return outcomes;
  });

  /** Does what each refusal asks for. The longest way is a diff, then the unread lines, then the rule. */
  const insist = Effect.fnUntraced(function* (file: string) {
    const content = project.lines(4);
    for (let refusals = 0; refusals <= 3; refusals++) {
      const [{ isError, text: reason }] = yield* send(write(file, content));
      if (!isError) break;
      if (file === LOCKED) return expect(reason).toMatch(/^gate:/);
      if (/try again\.|make the call again/.test(reason)) continue;
      expect(reason).toMatch(/Read (it|them)/);
      const [answer] = yield* send(read(file, { offset: Number(/offset=(\d+)/.exec(reason)?.[1] ?? 1) }));
      expect(answer.isError, answer.text).toBe(false);
    }
    expect(text(file), "doing what a refusal asks works").toBe(content);
  });

  const compact = (kept: number) => {
    agent.compact(kept);
    context = kept === 0 ? [] : context.slice(-kept);
  };
  return { send, insist, compact, changedByAgent };
});

afterAll(() => {
  expect([...met]).toEqual(
    expect.arrayContaining(["gate", "edit-guard", "rules", "rtk", "rewrite", "merge", "conflict"]),
  );
});

it.effect.prop(
  "every part keeps its promise in any conversation, and undo leaves only the user's edits",
  { beforeWrite: pick([false, true]), steps: many(16, anyStep) },
  ({ beforeWrite, steps }) => {
    const project = makeProject(beforeWrite);
    const { disk, path, text, lines, callOf } = project;
    return Effect.gen(function* () {
      const belay = yield* Belay;
      const checkpoints = yield* Checkpoints;
      const { send, insist, compact, changedByAgent } = yield* converse(project, beforeWrite);
      const withoutAgent = new Map(FILES.map((file) => [file, text(file)]));
      const changedByUser = new Set<string>();
      const ids = [(yield* belay.beginRun("Go on.")).id];

      for (const { kind, file, first, second } of steps) {
        if (kind === "prompt" || (yield* belay.isLooping)) {
          yield* belay.endRun;
          ids.push((yield* belay.beginRun("Go on.")).id);
        }
        if (kind === "call") yield* send(callOf(first, file));
        if (kind === "two calls") yield* send(callOf(first, file), callOf(second, file));
        if (kind === "insist") yield* insist(file);
        if (kind === "compact" || kind === "keep one") compact(kind === "compact" ? 0 : 1);
        if (kind === "user edits" && text(file) !== undefined) {
          const line = lines(1);
          disk.write(path(file), text(file) + line);
          withoutAgent.set(file, (withoutAgent.get(file) ?? "") + line);
          changedByUser.add(file);
        }
      }
      yield* belay.endRun;
      yield* checkpoints.idle;

      const shared = new Set([...changedByAgent].filter((file) => changedByUser.has(file)));
      let isForced = false;
      for (let left = ids.length; left > 0; left--) {
        const before = FILES.map(text);
        let outcome = yield* checkpoints.undo({ runs: ids }, { yes: true });
        if (outcome.status === "conflict") {
          expect(shared.size, outcome.lines.join("\n")).toBeGreaterThan(0);
          expect(FILES.map(text), "a conflict changes nothing").toEqual(before);
          isForced = true;
          outcome = yield* checkpoints.undo({ runs: ids }, { yes: true, force: true });
        }
        expect(["done", "nothing"], outcome.lines.join("\n")).toContain(outcome.status);
      }
      if (shared.size > 0) met.add(isForced ? "conflict" : "merge");
      for (const [file, content] of withoutAgent) {
        if (!isForced || !shared.has(file)) expect(text(file), `${file} after undo`).toBe(content);
      }
      expect(project.warnings.filter((warning) => !warning.includes("in a loop"))).toEqual([]);
    }).pipe(Effect.provide(project.layer));
  },
  runs(100),
);
