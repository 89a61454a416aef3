// The steps before a call.
import * as Effect from "effect/Effect";
import { type FileAction, fileActions } from "../../domain/call/patch.ts";
import { mustKnowFile, writtenTarget } from "../../domain/call/tool-call.ts";
import { fromBytes } from "../../domain/text/text.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import { Freshness } from "../freshness/freshness.ts";
import type { Learned } from "../freshness/ledger.ts";
import { objectionTo } from "../gates/check-gates.ts";
import type { FileAtCallStart } from "../freshness/observe.ts";
import { Gates } from "../gates/gates.ts";
import { LoopBreaker } from "../loop/loop-breaker.ts";
import { Files } from "../ports/files.ts";
import { Settings } from "../project/settings.ts";
import { Rtk } from "../rtk/rtk.ts";
import { Rules } from "../rules/rules.ts";
import { GuardLog } from "./guard-log.ts";
import type { OpenCall } from "./open-call.ts";
import { Policy, whenOn } from "./policy.ts";
import { withUsersSay, type YesNeeds } from "./users-yes.ts";
import { textAfter } from "./text-after.ts";

export interface CallRefusal extends Partial<Learned> {
  readonly reason: string;
  /** The rules that the reason carries. */
  readonly keys?: ReadonlyArray<string>;
}

/** What the steps before and after a call need. */
export type CallStepNeeds = Freshness | Gates | GuardLog | LoopBreaker | Rtk | Rules | YesNeeds;
/** `earlier` are the calls under way that came before this one. */
type CallCheck = (
  call: OpenCall,
  earlier: ReadonlyArray<OpenCall>,
) => Effect.Effect<CallRefusal | undefined, never, CallStepNeeds>;
type BeforeCallResult = CallRefusal | { readonly replace: Record<string, string> };

const refusalOf = (reason: string | undefined): CallRefusal | undefined =>
  reason === undefined ? undefined : { reason };

const loop: CallCheck = Effect.fnUntraced(function* (call) {
  if (call.isRemote) return undefined;
  const check = Effect.map((yield* LoopBreaker).check(call), refusalOf);
  return yield* whenOn({ part: "loop", step: "check", call, outcome: "block" }, check);
});

const gates: CallCheck = Effect.fnUntraced(function* (call, earlier) {
  if (call.isRemote) return undefined;
  const files = yield* Files;
  const onDisk = Effect.fnUntraced(function* (path: string) {
    return (yield* files.stat(path)) === undefined ? null : fromBytes(yield* files.read(path));
  });
  return yield* withUsersSay(call, objectionTo(call.action, textAfter(onDisk, earlier, call), call));
});

/** One verdict for all files of a patch, so that the model need not try once for each. */
function together(found: ReadonlyArray<CallRefusal | undefined>): CallRefusal | undefined {
  const refusals = found.filter((refusal) => refusal !== undefined);
  if (refusals.length === 0) return undefined;
  return {
    reason: [...new Set(refusals.map(({ reason }) => reason))].join("\n\n"),
    knowledge: refusals.flatMap(({ knowledge = [] }) => knowledge),
    keys: refusals.flatMap(({ keys = [] }) => keys),
    isNews: refusals.some(({ isNews }) => isNews === true),
  };
}

const freshnessOf = Effect.fnUntraced(function* (whole: OpenCall, { checked, learned }: FileAction) {
  const files = yield* Files;
  const service = yield* Freshness;
  const settings = yield* Settings;
  const call = { ...whole, action: checked };
  const isGuarded = settings.isOn("freshness") && !call.isRemote && mustKnowFile(settings.config.freshness.tools, call);
  const path = isGuarded ? writtenTarget(checked)?.path : undefined;
  let baseline: FileAtCallStart = {};
  const check = Effect.flatMap(service.baseline(call), (found) => {
    baseline = found;
    return isGuarded ? service.check(call, baseline) : Effect.undefined;
  });
  const exists =
    path === undefined ? Effect.succeed(false) : Effect.map(files.lstat(path), (info) => info !== undefined);
  const step = { part: "freshness", step: "check", call, outcome: "block" } as const;
  const refusal = yield* (yield* Policy).orRefuse(step, check, exists);
  if (learned !== undefined) whole.files.push({ action: learned, baseline });
  return refusal;
});

const freshness: CallCheck = (call) =>
  Effect.forEach(fileActions(call.action), (file) => freshnessOf(call, file)).pipe(Effect.map(together));

const rules: CallCheck = Effect.fnUntraced(function* (call) {
  const service = yield* Rules;
  const written = fileActions(call.action).flatMap(({ learned }) =>
    learned && writtenTarget(learned) ? [learned] : [],
  );
  if (written.length === 0) return undefined;
  const check = Effect.gen(function* () {
    const all = yield* Effect.forEach(written, (action) => service.holdWrite({ ...call, action }));
    const held = all.flatMap((one) => (one ? [{ reason: one.text, keys: one.keys, isNews: one.keys.length > 0 }] : []));
    // The first file that a rule matches carries its text for the others.
    return together(held.some(({ isNews }) => isNews) ? held.filter(({ isNews }) => isNews) : held.slice(0, 1));
  });
  return yield* whenOn({ part: "rules", step: "check", call, outcome: "block" }, check);
});

/** The contract audit needs the record of changes too. */
const needsRecord = Effect.fnUntraced(function* (call: OpenCall) {
  if ((yield* Settings).isOn("checkpoints")) return true;
  return yield* whenOn({ part: "gates", step: "search for contracts", call }, (yield* Gates).needsAudit);
});

const isInert = ({ action: { _tag } }: OpenCall): boolean => _tag === "Read" || _tag === "Search" || _tag === "Script";

const checkpoint: CallCheck = Effect.fnUntraced(function* (call) {
  call.isRecorded = !isInert(call) && (yield* needsRecord(call)) === true;
  if (!call.isRecorded && !isInert(call)) return undefined;
  const begin = Effect.map((yield* Checkpoints).beginCall(call), refusalOf);
  return yield* (yield* Policy).orWarn({ part: "checkpoints", step: "checkpoint", call, outcome: "block" }, begin);
});

/** Comes after every step that may wait for the user, since the user can use git meanwhile. */
const gitState: CallCheck = Effect.fnUntraced(function* (call) {
  if (isInert(call)) return undefined;
  const note = (yield* Gates).prepareAudit(call.action);
  yield* whenOn({ part: "gates", step: "look at git and the contracts", call }, note);
  return undefined;
});

const rtk = Effect.fnUntraced(function* (call: OpenCall): Effect.fn.Return<BeforeCallResult, never, CallStepNeeds> {
  if (isInert(call)) return { replace: {} };
  const decision = yield* (yield* Policy).orWarn(
    { part: "rtk", step: "rewrite", call, outcome: ({ _tag }) => _tag.toLowerCase() },
    (yield* Rtk).decide(call),
  );
  if (decision?._tag === "Block") return { reason: decision.reason };
  if (decision?._tag !== "Rewrite") return { replace: {} };
  call.rewritten = decision.command;
  return { replace: { [decision.field]: decision.command } };
});

const CHECKS = [
  ["loop", loop],
  ["gates", gates],
  ["freshness", freshness],
  ["rules", rules],
  ["checkpoints", checkpoint],
  ["gates", gitState],
] as const;

/** Asks each part in the order of `CHECKS`, and then rtk. The first refusal wins. */
export const beforeCall = Effect.fnUntraced(function* (
  call: OpenCall,
  earlier: ReadonlyArray<OpenCall>,
): Effect.fn.Return<BeforeCallResult, never, CallStepNeeds> {
  const log = yield* GuardLog;
  for (const [part, check] of CHECKS) {
    const refusal = yield* check(call, earlier);
    if (refusal !== undefined) return yield* Effect.as(log.note(part, "refused", call, refusal.reason), refusal);
  }
  const outcome = yield* rtk(call);
  if ("reason" in outcome) yield* log.note("rtk", "refused", call, outcome.reason);
  return outcome;
});
