// An agent that is not pi, on the test layers: just enough tools to drive the pipeline.
import * as Effect from "effect/Effect";
import { applyExactEdits } from "../../src/domain/call/exact-edit.ts";
import type { Mark } from "../../src/domain/call/mark.ts";
import type { MemoryDisk } from "../../src/layers/testing/memory-disk.ts";
import { Belay } from "../../src/services/pipeline/belay.ts";
import type { Outcome, ScriptedCall, Step } from "./calls.ts";

type Project = { readonly disk: MemoryDisk; readonly path: (relative: string) => string };

/** Every tool but `read`, `write` and `edit` is acted out by `others`. `onCall` comes just before each call is judged. */
export const makeAgent = Effect.fnUntraced(function* (
  { disk, path }: Project,
  others: (call: ScriptedCall) => Outcome = () => ({ text: "", isError: false }),
  onCall?: (call: ScriptedCall) => unknown,
) {
  const belay = yield* Belay;
  const runs: Array<string> = [];
  const marks: Array<Mark> = [];
  let callsSoFar = 0;

  const execute = ({ tool, input }: ScriptedCall): Outcome => {
    if (!["read", "write", "edit"].includes(tool)) return others({ tool, input });
    const file = path(String(input.path));
    const before = disk.text(file);
    if (tool === "read" && before !== undefined) {
      const start = Number(input.offset ?? 1) - 1;
      return {
        text: before
          .split("\n")
          .slice(start, start + Number(input.limit ?? Infinity))
          .join("\n"),
        isError: false,
      };
    }
    const after = tool === "write" ? String(input.content) : before && applyExactEdits(before, input);
    if (after !== undefined) disk.write(file, after);
    return { text: after === undefined ? "Not found." : "Done.", isError: after === undefined };
  };

  const make = Effect.fnUntraced(function* (call: ScriptedCall) {
    onCall?.(call);
    const id = String(++callsSoFar);
    const verdict = yield* belay.beforeCall({ id, ...call });
    if (verdict._tag === "Block") return { outcome: { isError: true, text: verdict.reason }, mark: verdict.mark };
    const result = execute({ tool: call.tool, input: { ...call.input, ...verdict.replace } });
    const { text, mark } = yield* belay.afterCall(id, result);
    return { outcome: { ...result, text: text === undefined ? result.text : `${result.text}\n${text}` }, mark };
  });

  /** One message of the model. */
  const send = Effect.fnUntraced(function* (calls: ReadonlyArray<ScriptedCall>) {
    yield* belay.beginTurn([...marks]);
    const made = yield* Effect.forEach(calls, make);
    marks.push(...made.map(({ mark }) => mark));
    return made.map(({ outcome }): Outcome => outcome);
  });

  const run = Effect.fnUntraced(function* (...steps: Array<Step>) {
    const outcomes: Array<Outcome> = [];
    const { id } = yield* belay.beginRun("Go on.");
    runs.push(id);
    for (const step of steps) {
      if (yield* belay.isLooping) break;
      if (typeof step === "function") step();
      else outcomes.push(...(yield* send([step].flat())));
    }
    yield* belay.endRun;
    return outcomes;
  });

  /** Takes all but the latest `kept` results out of the context. */
  const compact = (kept = 0) => void marks.splice(0, marks.length - kept);
  return { run, send, runs, compact };
});
