import * as Effect from "effect/Effect";
import { fromBytes } from "../../domain/text/text.ts";
import { writtenTarget } from "../../domain/call/tool-call.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import type { Fault } from "../ports/fault.ts";
import { Freshness, type Learned } from "../freshness/freshness.ts";
import { Gates } from "../gates/gates.ts";
import { LoopBreaker } from "../loop/loop-breaker.ts";
import { type FileError, Files } from "../ports/files.ts";
import { Rtk } from "../rtk/rtk.ts";
import { Rules } from "../rules/rules.ts";
import { Settings } from "../project/settings.ts";
import type { OpenCall } from "./open-call.ts";
import type { Policy } from "./policy.ts";
import { guardedPath } from "./resolve-call.ts";

export interface Refusal extends Partial<Learned> {
  readonly reason: string;
  /** The rules that the reason carries. */
  readonly keys?: ReadonlyArray<string>;
}

type Check = (call: OpenCall) => Effect.Effect<Refusal | undefined>;
export type BeforeCall = (call: OpenCall) => Effect.Effect<Refusal | { readonly replace: Record<string, string> }>;

const refusalOf = (reason: string | undefined): Refusal | undefined => (reason === undefined ? undefined : { reason });

/** The steps before a call, in their order. The first refusal wins. `open` holds the calls under way, oldest first. */
export const makeBeforeCall: (
  policy: Policy["Service"],
  open: ReadonlyMap<string, OpenCall>,
) => Effect.Effect<BeforeCall, never, Checkpoints | Files | Freshness | Gates | LoopBreaker | Rtk | Rules | Settings> =
  Effect.fnUntraced(function* (policy: Policy["Service"], open: ReadonlyMap<string, OpenCall>) {
    const checkpoints = yield* Checkpoints;
    const files = yield* Files;
    const freshness = yield* Freshness;
    const gates = yield* Gates;
    const loop = yield* LoopBreaker;
    const rtk = yield* Rtk;
    const rules = yield* Rules;
    const settings = yield* Settings;

    /** A host may ask about all calls of a message before it runs any, so the earlier ones of this file are applied first. */
    const editedText = Effect.fnUntraced(function* (
      call: OpenCall,
      path: string,
    ): Effect.fn.Return<string | undefined, FileError> {
      let text = (yield* files.stat(path)) === undefined ? undefined : fromBytes(yield* files.read(path));
      for (const earlier of open.values()) {
        if (earlier === call) break;
        const { action } = earlier;
        if (action._tag === "Write" && action.path === path) text = action.content;
        if (action._tag === "Edit" && action.path === path && text !== undefined)
          text = (yield* earlier.applyEdit(text)) ?? text;
      }
      return text === undefined ? undefined : yield* call.applyEdit(text);
    });

    const checkLoop: Check = (call) =>
      settings.isOn("loop")
        ? policy.orWarn({ part: "loop", step: "check", call }, Effect.map(loop.check(call), refusalOf))
        : Effect.undefined;

    const checkGates: Check = (call) => {
      const { action } = call;
      const judged = (
        verdict: Effect.Effect<string | undefined, Fault>,
        written: ReadonlyArray<{ path: string }>,
      ): ReturnType<Check> =>
        policy.orRefuse(
          { part: "gates", step: "check", call },
          Effect.map(verdict, refusalOf),
          Effect.map(
            Effect.forEach(written, ({ path }) => gates.covers(path)),
            (covered) => covered.includes(true),
          ),
        );
      if (!settings.isOn("gates")) return Effect.undefined;
      if (action._tag === "Shell") return judged(gates.checkShell(action.script), action.script.writes);
      const target = writtenTarget(action);
      if (target === undefined) return Effect.undefined;
      const content = action._tag === "Write" ? action.content : undefined;
      const result = action._tag === "Edit" ? editedText(call, action.path) : Effect.succeed(content);
      return judged(gates.checkWrite(target, result), [target]);
    };

    const checkFreshness: Check = (call) => {
      const isGuarded = settings.isOn("freshness") && guardedPath(settings.config.freshness.tools, call) !== undefined;
      const path = isGuarded ? writtenTarget(call.action)?.path : undefined;
      const work = Effect.flatMap(freshness.baseline(call), (baseline) => {
        call.baseline = baseline;
        return isGuarded ? freshness.check(call, baseline) : Effect.undefined;
      });
      const exists =
        path === undefined ? Effect.succeed(false) : Effect.map(files.lstat(path), (info) => info !== undefined);
      return policy.orRefuse({ part: "freshness", step: "check", call }, work, exists);
    };

    const checkRules: Check = Effect.fnUntraced(function* (call) {
      if (!settings.isOn("rules") || writtenTarget(call.action) === undefined) return undefined;
      const held = yield* policy.orWarn({ part: "rules", step: "check", call }, rules.holdWrite(call));
      return held && { reason: held.text, keys: held.keys, isNews: held.keys.length > 0 };
    });

    const needsRecord = (call: OpenCall): Effect.Effect<boolean | undefined> =>
      settings.isOn("snapshots") || !settings.isOn("gates")
        ? Effect.succeed(settings.isOn("snapshots"))
        : policy.orWarn({ part: "gates", step: "search for contracts", call }, gates.needsAudit);

    return Effect.fnUntraced(function* (call: OpenCall) {
      for (const check of [checkLoop, checkGates, checkFreshness, checkRules]) {
        const refusal = yield* check(call);
        if (refusal !== undefined) return refusal;
      }
      const { _tag } = call.action;
      const isInert = _tag === "Read" || _tag === "Search" || _tag === "Script";
      if (isInert || (yield* needsRecord(call))) {
        call.isRecorded = !isInert;
        const reason = yield* policy.orWarn(
          { part: "snapshots", step: "checkpoint", call },
          checkpoints.beginCall(call),
        );
        if (reason !== undefined) return { reason };
      }
      if (isInert) return { replace: {} };
      const decision = yield* policy.orWarn({ part: "rtk", step: "rewrite", call }, rtk.decide(call));
      if (decision?._tag === "Block") return { reason: decision.reason };
      if (decision?._tag !== "Rewrite") return { replace: {} };
      call.failureNote = decision.failureNote;
      return { replace: { [decision.field]: decision.command } };
    });
  });
