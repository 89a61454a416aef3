// The steps before a call.
import * as Effect from "effect/Effect";
import { guardedPath, writtenTarget } from "../../domain/call/tool-call.ts";
import { fromBytes } from "../../domain/text/text.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import { Freshness, type Learned } from "../freshness/freshness.ts";
import { objectionTo } from "../gates/check-gates.ts";
import { Gates } from "../gates/gates.ts";
import { LoopBreaker } from "../loop/loop-breaker.ts";
import { type FileError, Files } from "../ports/files.ts";
import { Settings } from "../project/settings.ts";
import { Rtk } from "../rtk/rtk.ts";
import { Rules } from "../rules/rules.ts";
import type { OpenCall } from "./open-call.ts";
import { Policy } from "./policy.ts";
import { withUsersSay, type YesNeeds } from "./users-yes.ts";

export interface Refusal extends Partial<Learned> {
  readonly reason: string;
  /** The rules that the reason carries. */
  readonly keys?: ReadonlyArray<string>;
}

type Needs = Checkpoints | Files | Freshness | Gates | LoopBreaker | Policy | Rtk | Rules | Settings | YesNeeds;
/** `earlier` are the calls under way that came before this one. */
type Check = (call: OpenCall, earlier: ReadonlyArray<OpenCall>) => Effect.Effect<Refusal | undefined, never, Needs>;
type Outcome = Refusal | { readonly replace: Record<string, string> };

const refusalOf = (reason: string | undefined): Refusal | undefined => (reason === undefined ? undefined : { reason });

const loop: Check = Effect.fnUntraced(function* (call) {
  if (!(yield* Settings).isOn("loop")) return undefined;
  const check = Effect.map((yield* LoopBreaker).check(call), refusalOf);
  return yield* (yield* Policy).orWarn({ part: "loop", step: "check", call }, check);
});

const gates: Check = Effect.fnUntraced(function* (call, earlier) {
  const files = yield* Files;
  // A host may ask about all calls of a message before it runs any, so the earlier ones of this file are applied first.
  const editedText = Effect.fnUntraced(function* (path: string): Effect.fn.Return<string | undefined, FileError> {
    let text = (yield* files.stat(path)) === undefined ? undefined : fromBytes(yield* files.read(path));
    for (const { action, applyEdit } of earlier) {
      if (action._tag === "Write" && action.path === path) text = action.content;
      if (action._tag === "Edit" && action.path === path && text !== undefined) text = (yield* applyEdit(text)) ?? text;
    }
    return text === undefined ? undefined : yield* call.applyEdit(text);
  });
  return yield* withUsersSay(call, objectionTo(call.action, editedText, call));
});

const freshness: Check = Effect.fnUntraced(function* (call) {
  const files = yield* Files;
  const service = yield* Freshness;
  const settings = yield* Settings;
  const isGuarded = settings.isOn("freshness") && guardedPath(settings.config.freshness.tools, call) !== undefined;
  const path = isGuarded ? writtenTarget(call.action)?.path : undefined;
  const check = Effect.flatMap(service.baseline(call), (baseline) => {
    call.baseline = baseline;
    return isGuarded ? service.check(call, baseline) : Effect.undefined;
  });
  const exists =
    path === undefined ? Effect.succeed(false) : Effect.map(files.lstat(path), (info) => info !== undefined);
  return yield* (yield* Policy).orRefuse({ part: "freshness", step: "check", call }, check, exists);
});

const rules: Check = Effect.fnUntraced(function* (call) {
  if (!(yield* Settings).isOn("rules") || writtenTarget(call.action) === undefined) return undefined;
  const held = yield* (yield* Policy).orWarn({ part: "rules", step: "check", call }, (yield* Rules).holdWrite(call));
  return held && { reason: held.text, keys: held.keys, isNews: held.keys.length > 0 };
});

/** The contract audit needs the record of changes too. */
const needsRecord = Effect.fnUntraced(function* (call: OpenCall) {
  const settings = yield* Settings;
  if (settings.isOn("snapshots") || !settings.isOn("gates")) return settings.isOn("snapshots");
  return yield* (yield* Policy).orWarn(
    { part: "gates", step: "search for contracts", call },
    (yield* Gates).needsAudit,
  );
});

const isInert = ({ action: { _tag } }: OpenCall): boolean => _tag === "Read" || _tag === "Search" || _tag === "Script";

const checkpoint: Check = Effect.fnUntraced(function* (call) {
  call.isRecorded = !isInert(call) && (yield* needsRecord(call)) === true;
  if (!call.isRecorded && !isInert(call)) return undefined;
  const begin = Effect.map((yield* Checkpoints).beginCall(call), refusalOf);
  return yield* (yield* Policy).orWarn({ part: "snapshots", step: "checkpoint", call }, begin);
});

const rtk = Effect.fnUntraced(function* (call: OpenCall): Effect.fn.Return<Outcome, never, Needs> {
  if (isInert(call)) return { replace: {} };
  const decision = yield* (yield* Policy).orWarn({ part: "rtk", step: "rewrite", call }, (yield* Rtk).decide(call));
  if (decision?._tag === "Block") return { reason: decision.reason };
  if (decision?._tag !== "Rewrite") return { replace: {} };
  call.failureNote = decision.failureNote;
  return { replace: { [decision.field]: decision.command } };
});

/** In their order. The first refusal wins. */
export const beforeCall = Effect.fnUntraced(function* (
  call: OpenCall,
  earlier: ReadonlyArray<OpenCall>,
): Effect.fn.Return<Outcome, never, Needs> {
  for (const check of [loop, gates, freshness, rules, checkpoint]) {
    const refusal = yield* check(call, earlier);
    if (refusal !== undefined) return refusal;
  }
  return yield* rtk(call);
});
