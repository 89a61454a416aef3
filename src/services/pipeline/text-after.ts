// What calls that have not run yet will make of a file.
import * as Effect from "effect/Effect";
import type { Action, FileStep } from "../../domain/call/tool-call.ts";
import type { Fault } from "../ports/fault.ts";
import type { ApplyEdit } from "./open-call.ts";

interface PendingCall {
  readonly action: Action;
  /** For an `Edit`. A missing file is an empty text. */
  readonly applyEdit: ApplyEdit;
}

/** `null` is a missing file, and `undefined` a text that cannot be told. */
type Text = Effect.Effect<string | null | undefined, Fault>;
type ReadText = (path: string) => Text;
type TextStep =
  | Exclude<FileStep, { _tag: "Edit" }>
  | { readonly _tag: "Edit"; readonly path: string; readonly apply: ApplyEdit };

function stepsOf({ action, applyEdit }: PendingCall): ReadonlyArray<TextStep> {
  if (action._tag === "Write") return [action];
  if (action._tag === "Edit") return [{ ...action, apply: applyEdit }];
  if (action._tag !== "Patch") return [];
  return action.steps.map((step) =>
    step._tag === "Edit" ? { ...step, apply: (text) => Effect.sync(() => step.apply(text)) } : step,
  );
}

/** An edit that does not fit makes the text unknown, or with `mayFail` leaves it as it is. */
function textAfterSteps(disk: ReadText, steps: ReadonlyArray<TextStep>, path: string, mayFail: boolean): Text {
  const last = steps.findLastIndex((step) => step.path === path || (step._tag === "Move" && step.to.path === path));
  const step = steps[last];
  if (step === undefined) return disk(path);
  const before = Effect.suspend(() => textAfterSteps(disk, steps.slice(0, last), step.path, mayFail));
  if (step._tag === "Write") return Effect.succeed(step.content);
  if (step._tag !== "Edit") return step._tag === "Move" && step.to.path === path ? before : Effect.succeed(null);
  return Effect.flatMap(before, (text) =>
    text === undefined
      ? Effect.undefined
      : Effect.map(step.apply(text ?? ""), (edited) => edited ?? (mayFail ? text : undefined)),
  );
}

/**
 * The text that `call` leaves at a path, or `undefined` if that cannot be told. A host may ask about all calls of a
 * message before it runs any, so the `earlier` ones are applied first.
 */
export function textAfter(
  disk: ReadText,
  earlier: ReadonlyArray<PendingCall>,
  call: PendingCall,
): (path: string) => Effect.Effect<string | undefined, Fault> {
  const afterEarlier: ReadText = (path) => textAfterSteps(disk, earlier.flatMap(stepsOf), path, true);
  return (path) => Effect.map(textAfterSteps(afterEarlier, stepsOf(call), path, false), (text) => text ?? undefined);
}
