import * as Effect from "effect/Effect";
import { patchedFiles } from "../../domain/call/patch.ts";
import { type Action, type NumberedCall, writtenTarget } from "../../domain/call/tool-call.ts";
import { Policy } from "../pipeline/policy.ts";
import type { Fault } from "../ports/fault.ts";
import { Settings } from "../project/settings.ts";
import type { Objection, PlannedWrite } from "./calls/enforcement.ts";
import { Gates } from "./gates.ts";

type Refusal = { readonly reason: string };

/**
 * Judges a write, a patch or a command before it runs, for every host. A fault refuses it where a contract covers a path that
 * it writes, and warns elsewhere. `editedText` gives the text that an edit will leave; `call` is for the debug log.
 */
export const objectionTo = Effect.fnUntraced(function* (
  action: Action,
  editedText: (path: string) => Effect.Effect<string | undefined, Fault>,
  call?: NumberedCall,
): Effect.fn.Return<Objection | Refusal | undefined, never, Gates | Policy | Settings> {
  if (!(yield* Settings).isOn("gates")) return undefined;
  const gates = yield* Gates;
  const policy = yield* Policy;
  const judged = (
    verdict: Effect.Effect<Objection | undefined, Fault>,
    written: ReadonlyArray<{ readonly path: string }>,
  ): Effect.Effect<Objection | Refusal | undefined> =>
    policy.orRefuse({ part: "gates", step: "check", call, outcome: "block" }, verdict, gates.covers(written));

  if (action._tag === "Shell")
    return yield* judged(gates.checkShell(action.command, action.script), action.script.writes);
  if (action._tag === "Patch") {
    const files = patchedFiles(action.steps);
    const writes = files.map((target): PlannedWrite => ({
      target,
      result: target.isRemoved ? "removed" : editedText(target.path),
    }));
    return yield* judged(gates.checkWrites(writes), files);
  }
  const target = writtenTarget(action);
  if (target === undefined) return undefined;
  const content = action._tag === "Write" ? action.content : undefined;
  const result = action._tag === "Edit" ? editedText(action.path) : Effect.succeed(content);
  return yield* judged(gates.checkWrites([{ target, result }]), [target]);
});

/** `objectionTo` for a host through which the user cannot say yes: every objection is a refusal. */
export const checkGates = Effect.fnUntraced(function* (
  ...call: Parameters<typeof objectionTo>
): Effect.fn.Return<Refusal | undefined, never, Gates | Policy | Settings> {
  const found = yield* objectionTo(...call);
  return found === undefined || "reason" in found ? found : { reason: yield* found.refuse() };
});
