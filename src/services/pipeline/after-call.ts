import * as Effect from "effect/Effect";
import type { Knowledge } from "../../domain/freshness/knowledge.ts";
import { printable } from "../../domain/text/text.ts";
import type { ToolResult } from "../../domain/call/tool-call.ts";
import type { ChangedFile } from "../project/changed-file.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import { Freshness } from "../freshness/freshness.ts";
import { Gates } from "../gates/gates.ts";
import { LoopBreaker, type Progress } from "../loop/loop-breaker.ts";
import { User } from "../ports/user.ts";
import { type Delivery, Rules } from "../rules/rules.ts";
import { Settings } from "../project/settings.ts";
import type { OpenCall } from "./open-call.ts";
import type { Policy } from "./policy.ts";

export interface AfterCall {
  /** Closes the change record of a call, whether or not it ran. */
  close(call: OpenCall): Effect.Effect<ReadonlyArray<ChangedFile>>;
  /** The steps after a call that ran, in their order. */
  finish(
    call: OpenCall,
    result: ToolResult,
  ): Effect.Effect<{ readonly deliveries: ReadonlyArray<Delivery>; readonly knowledge: ReadonlyArray<Knowledge> }>;
}

/** With no change record, what the call's own input and the ledger show. */
function evidentChanges({ action, baseline }: OpenCall, knowledge: ReadonlyArray<Knowledge>): Progress["changed"] {
  if (action._tag === "Shell")
    return action.script.writes.map(({ path }) => ({ path, before: undefined, after: undefined }));
  if (action._tag === "Read") return [];
  const before = baseline.content?.id;
  return knowledge.filter(({ id }) => id !== before).map(({ path, id }) => ({ path, before, after: id }));
}

export const makeAfterCall: (
  policy: Policy["Service"],
) => Effect.Effect<AfterCall, never, Checkpoints | Freshness | Gates | LoopBreaker | Rules | Settings | User> =
  Effect.fnUntraced(function* (policy: Policy["Service"]) {
    const checkpoints = yield* Checkpoints;
    const freshness = yield* Freshness;
    const gates = yield* Gates;
    const loop = yield* LoopBreaker;
    const rules = yield* Rules;
    const settings = yield* Settings;
    const user = yield* User;

    // What a cancelled command has changed must be on record too.
    const close = Effect.fnUntraced(function* (call: OpenCall) {
      if (!call.isRecorded) return [];
      return (
        (yield* policy.orWarn({ part: "snapshots", step: "record of changes", call }, checkpoints.endCall(call))) ?? []
      );
    }, Effect.uninterruptible);

    const audit = Effect.fnUntraced(function* (call: OpenCall, changes: ReadonlyArray<ChangedFile>) {
      const mode = settings.config.gates.shell;
      if (!settings.isOn("gates") || mode === "off" || changes.length === 0) return undefined;
      const found = yield* policy.orWarn({ part: "gates", step: "audit", call }, gates.audit(call, changes));
      if (found === undefined) return undefined;
      const inBreach = new Set(found.paths);
      const putBack = checkpoints.revert(changes.filter(({ path }) => inBreach.has(path)));
      const reverted =
        mode === "revert" ? yield* policy.orWarn({ part: "gates", step: "revert", call }, putBack) : undefined;
      const outcome =
        reverted === undefined ? "" : ` Put back; "/undo ${reverted.savedAs}" restores what was overwritten.`;
      yield* user.warn(printable(found.summary + outcome));
      return found.notice(reverted);
    });

    const finish = Effect.fnUntraced(function* (call: OpenCall, result: ToolResult) {
      const changes = yield* close(call);
      const breach = yield* audit(call, changes);
      const learned = yield* policy.orWarn(
        { part: "freshness", step: "ledger", call },
        freshness.learn(call, call.baseline, result),
      );
      const knowledge = learned?.knowledge ?? [];
      const changed = call.isRecorded
        ? changes.map(({ path, before, after }) => ({ path, before: before?.blobId, after: after?.blobId }))
        : evidentChanges(call, knowledge);
      // Rules are chosen before the loop breaker speaks, since a delivered rule is a change, but they are shown last.
      const due = settings.isOn("rules")
        ? yield* policy.orWarn(
            { part: "rules", step: "delivery", call },
            rules.afterCall(call, { ...result, changed: changed.map(({ path }) => path) }),
          )
        : undefined;
      const isNews = learned?.isNews === true || due !== undefined || call.carried.some(({ keys }) => keys.length > 0);
      const notices = settings.isOn("loop")
        ? yield* policy.orWarn({ part: "loop", step: "count", call }, loop.ran(call, result, { changed, isNews }))
        : undefined;
      const texts = [result.isError ? call.failureNote : undefined, breach, ...(notices ?? [])];
      const notes = texts.flatMap((text) => (text === undefined ? [] : [{ text, keys: [] }]));
      return { deliveries: [...notes, ...call.carried, ...(due === undefined ? [] : [due])], knowledge };
    });

    return { close, finish };
  });
