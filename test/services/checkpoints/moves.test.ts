// Runs, the user's edits, moves in the tree, undos and redos, in any order.
import { expect, it } from "@effect/vitest";
import * as Arbitrary from "effect/Arbitrary";
import * as Effect from "effect/Effect";
import type { UndoWish } from "../../../src/domain/checkpoints/undo/select.ts";
import { below, many, pick, runs } from "../../support/arbitrary.ts";
import { program, started } from "../../support/checkpoints.ts";

const LINES = 12;
const START = Array.from({ length: LINES }, (_, line) => `line ${line}\n`).join("");

function conversation() {
  let option = 0;
  const dialogs = {
    confirm: () => Effect.succeed(true),
    choose: (_: unknown, options: ReadonlyArray<string>) => Effect.succeed(options[option]),
  };
  const { project, agent, disk, path } = started({ a: START, b: START }, { dialogs });
  /** Each place in the tree, with the runs that lead to it and the files as they were there. */
  const places = [{ runs: new Array<string>(), tree: project.tree() }];
  const undos = new Array<string>();
  const mine = new Array<string>();
  let [branch, made] = [new Array<string>(), 0];
  const now = () => ({ runs: branch, left: agent.runs, undos });
  const noted = <A extends { id?: string | undefined }>(outcome: A) => (undos.push(outcome.id ?? ""), outcome);
  const setLine = (name: string, line: number, text: string) => {
    const lines = project.text(name)!.split("\n");
    if (lines[line].startsWith("mine")) return false;
    project.write(name, lines.with(line, text).join("\n"));
    return true;
  };
  return {
    project,
    mine,
    places,
    stop: agent.stop,
    count: () => branch.length,
    async run(n: number) {
      const extra = `new${n % 3}`;
      await agent.run(
        program(() => {
          setLine(n % 2 ? "a" : "b", n % LINES, `agent ${++made}`);
          if (n % 4 === 0 || project.text(extra)?.includes("mine")) return;
          if (project.text(extra) === undefined) project.write(extra, `made ${made}\n`);
          else disk.remove(path(extra));
        }),
      );
      branch = [...branch, agent.runs.at(-1)!];
      places.push({ runs: branch, tree: project.tree() });
    },
    edit(n: number) {
      const [text, extra] = [`mine ${++made};`, `new${n % 3}`];
      if (n % 5 === 0 && project.text(extra) !== undefined) project.write(extra, `${project.text(extra)}${text}\n`);
      else if (!setLine(n % 2 ? "b" : "a", n % LINES, text)) return;
      mine.push(text);
    },
    move(n: number, restores: boolean) {
      const from = branch;
      [branch, option] = [places[n % places.length].runs, restores ? 0 : 1];
      return agent.use((c) => c.follow(now(), { from })).then(noted);
    },
    undo: (asked: UndoWish) => agent.use((c) => c.undo(now(), { ...asked, yes: true })).then(noted),
  };
}

const KINDS = [
  "run",
  "run",
  "run",
  "edit",
  "edit",
  "move",
  "move",
  "stay",
  "undo",
  "to",
  "only",
  "path",
  "redo",
] as const;

it.effect.prop(
  "no edit of the user's is lost, and undo then redo gives the same bytes",
  { steps: many(30, Arbitrary.all([pick(KINDS), below(60), pick([false, true])])) },
  ({ steps }) =>
    Effect.promise(async () => {
      const talk = conversation();
      for (const [kind, n, isReversed] of steps) {
        const before = talk.project.tree();
        const target = String((n % Math.max(1, talk.count())) + 1);
        const requests = {
          undo: {},
          to: { target },
          only: { target, only: true },
          path: { target, paths: ["a"] },
          redo: { redo: true },
        };
        if (kind === "run") await talk.run(n);
        else if (kind === "edit") talk.edit(n);
        else {
          const { status } = await (kind === "move" || kind === "stay"
            ? talk.move(n, kind === "move")
            : talk.undo(requests[kind]));
          if (status === "done" && isReversed && kind !== "redo")
            expect((await talk.undo({ redo: true })).status).toBe("done");
          if (status !== "done" || (isReversed && kind !== "redo")) expect(talk.project.tree()).toEqual(before);
        }
        const all = ["a", "b", "new0", "new1", "new2"].map(talk.project.text).join();
        expect(talk.mine.filter((text) => !all.includes(text))).toEqual([]);
      }
      await talk.stop();
    }),
  runs(Number(process.env.SOAK_MOVES ?? 60)),
);

it.effect.prop(
  "files that always follow are at each place as they were there",
  { steps: many(24, Arbitrary.all([pick(["run", "move"]), below(60)])) },
  ({ steps }) =>
    Effect.promise(async () => {
      const talk = conversation();
      for (const [kind, n] of steps) {
        if (kind === "run") await talk.run(n);
        else {
          await talk.move(n, true);
          expect(talk.project.tree()).toEqual(talk.places[n % talk.places.length].tree);
        }
      }
      await talk.stop();
    }),
  runs(Number(process.env.SOAK_MOVES ?? 40)),
);
