// The steps after a call.
import * as Effect from "effect/Effect";
import { type ContentChange, evidentChanges, type ToolResult } from "../../domain/call/tool-call.ts";
import type { Knowledge } from "../../domain/freshness/knowledge.ts";
import { printable } from "../../domain/text/text.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import { Freshness } from "../freshness/freshness.ts";
import { Gates } from "../gates/gates.ts";
import { LoopBreaker } from "../loop/loop-breaker.ts";
import { User } from "../ports/user.ts";
import type { ChangedFile } from "../project/changed-file.ts";
import { Settings } from "../project/settings.ts";
import { Rtk } from "../rtk/rtk.ts";
import type { Delivery } from "../rules/due.ts";
import { Rules } from "../rules/rules.ts";
import type { CallStepNeeds } from "./before-call.ts";
import { GuardLog } from "./guard-log.ts";
import type { OpenCall } from "./open-call.ts";
import { Policy, whenOn } from "./policy.ts";
import { Project } from "../project/project.ts";

interface AfterCallResult {
  readonly deliveries: ReadonlyArray<Delivery>;
  readonly knowledge: ReadonlyArray<Knowledge>;
}

const countFound = ({ length }: ReadonlyArray<unknown>): string => `${length} found`;

/** Ends the record of changes even if the call did not finish, since a cancelled command may have changed files. */
export const closeRecord = Effect.fnUntraced(function* (
  call: OpenCall,
): Effect.fn.Return<ReadonlyArray<ChangedFile>, never, Checkpoints | Policy> {
  if (!call.isRecorded) return [];
  const end = (yield* Checkpoints).endCall(call);
  const step = { part: "checkpoints", step: "record of changes", call, outcome: countFound } as const;
  return (yield* (yield* Policy).orWarn(step, end)) ?? [];
}, Effect.uninterruptible);

const audit = Effect.fnUntraced(function* (call: OpenCall, changes: ReadonlyArray<ChangedFile>) {
  const policy = yield* Policy;
  const mode = (yield* Settings).config.gates.shell;
  if (mode === "off") return undefined;
  const judge = (yield* Gates).audit(call, changes, call.yes?.violations);
  const found = yield* whenOn({ part: "gates", step: "audit", call, outcome: "breach" }, judge);
  if (found?.summary === undefined) return found?.notice(undefined);
  const inBreach = new Set(found.paths);
  const putBack = (yield* Checkpoints).revert(changes.filter(({ path }) => inBreach.has(path)));
  const reverted =
    mode === "revert" ? yield* policy.orWarn({ part: "gates", step: "revert", call }, putBack) : undefined;
  const outcome =
    reverted === undefined
      ? ""
      : ` Put back; "${(yield* Project).commands.undo} ${reverted.savedAs}" restores what was overwritten.`;
  yield* (yield* User).warn(printable(found.summary + outcome));
  return found.notice(reverted);
});

const learn = Effect.fnUntraced(function* (call: OpenCall, result: ToolResult, recorded: ReadonlyArray<ContentChange>) {
  const freshness = yield* Freshness;
  const policy = yield* Policy;
  return yield* Effect.forEach(
    call.files,
    Effect.fnUntraced(function* ({ action, baseline }) {
      const learning = freshness.learn({ ...call, action }, baseline, result, recorded);
      const { knowledge = [], isNews = false } =
        (yield* policy.orWarn({ part: "freshness", step: "ledger", call }, learning)) ?? {};
      return { knowledge, isNews, evident: evidentChanges(action, baseline.content?.id, knowledge) };
    }),
  );
});

/** Records, audits and learns from a call that ran, and gathers what the model is to be told. */
export const afterCall = Effect.fnUntraced(function* (
  call: OpenCall,
  result: ToolResult,
): Effect.fn.Return<AfterCallResult, never, CallStepNeeds> {
  const changes = yield* closeRecord(call);
  const breach = yield* audit(call, changes);
  const recorded = changes.map(({ path, before, after }) => ({ path, before: before?.blobId, after: after?.blobId }));
  // What the user may have saved meanwhile is no change that the agent knows of.
  const own = recorded.filter((_, index) => changes[index]?.isUnsure !== true);
  const learned = yield* learn(call, result, own);
  const knowledge = learned.flatMap((one) => one.knowledge);
  const changed = call.isRecorded ? recorded : learned.flatMap((one) => one.evident);
  // Rules are chosen before the loop breaker speaks, since a delivered rule is a change, but they are shown last.
  const choosing = (yield* Rules).afterCall(call, { ...result, changed: changed.map(({ path }) => path) });
  const due = yield* whenOn({ part: "rules", step: "delivery", call, outcome: "text" }, choosing);
  const isNews =
    learned.some((one) => one.isNews) || due !== undefined || call.carried.some(({ keys }) => keys.length > 0);
  const counting = (yield* LoopBreaker).ran(call, result, { changed, isNews });
  const ofLoop = (yield* whenOn({ part: "loop", step: "count", call, outcome: countFound }, counting)) ?? [];
  const ofRtk =
    call.rewritten === undefined || result.isUnreplaced
      ? undefined
      : yield* (yield* Rtk).noteOn(call, call.rewritten, result);
  const notes: Array<Delivery> = [];
  const ofParts = [["rtk", ofRtk], ["gates", breach], ...ofLoop.map((text) => ["loop", text] as const)] as const;
  for (const [part, text] of ofParts) {
    if (text === undefined) continue;
    notes.push({ text, keys: [] });
    yield* (yield* GuardLog).note(part, "notice", call, text);
  }
  return { deliveries: [...notes, ...call.carried, ...(due === undefined ? [] : [due])], knowledge };
});
