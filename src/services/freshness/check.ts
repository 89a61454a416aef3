// Whether a call may change its file, and what it is told if not.
import * as Effect from "effect/Effect";
import { oldTextsOf } from "../../domain/call/exact-edit.ts";
import type { NumberedCall } from "../../domain/call/tool-call.ts";
import { difference } from "../../domain/freshness/difference.ts";
import { linesAimedAt, linesChanged } from "../../domain/freshness/edits.ts";
import { belief, type Change, isAllOpen, judge } from "../../domain/freshness/judge.ts";
import { GONE, type KnownAt } from "../../domain/freshness/knowledge.ts";
import * as Refusals from "../../domain/freshness/refusals.ts";
import { countLines } from "../../domain/freshness/shown.ts";
import { fromBytes } from "../../domain/text/text.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import { Project } from "../project/project.ts";
import type { HostTraits } from "../session/host.ts";
import { type Content, Contents } from "./contents.ts";
import { Ledger, type Observation } from "./ledger.ts";

interface Refusal {
  readonly reason: string;
  /** What the reason itself tells of the file. */
  readonly tells?: Observation;
}

type Verdict = Effect.Effect<Refusal | undefined, never, Checkpoints | Contents | Ledger | Project>;

export interface CheckedCall extends NumberedCall {
  /** The text that the call makes of a file's text, if that can be told. */
  readonly applyEdit: (text: string) => Effect.Effect<string | undefined>;
}

/** An edit aims at its old texts. One that has none, such as a patch, aims at the lines that it changes. */
const changeOf = Effect.fnUntraced(function* (
  call: CheckedCall,
  bytes: Uint8Array | undefined,
): Effect.fn.Return<Change> {
  const { action, does, input } = call;
  if (action._tag === "Write") return { _tag: "Write", lines: bytes === undefined ? Infinity : countLines(bytes) };
  if (action._tag !== "Edit" || bytes === undefined) return { _tag: "Edit", aim: undefined };
  const text = fromBytes(bytes);
  const oldTexts = does?._tag === "Edit" ? does.replacements?.map(({ oldText }) => oldText) : oldTextsOf(input);
  const aim = oldTexts && linesAimedAt(text, oldTexts);
  if (aim !== undefined) return { _tag: "Edit", aim };
  const edited = action.apply === undefined ? yield* call.applyEdit(text) : action.apply(text);
  return { _tag: "Edit", aim: edited === undefined ? undefined : linesChanged(text, edited) };
});

export const checkMissing: (call: NumberedCall, path: string) => Verdict = Effect.fnUntraced(function* (call, path) {
  const ledger = yield* Ledger;
  const known = ledger.known(path, call);
  const believed = belief(known);
  if (believed === undefined || known.slice(-1).some((last) => ledger.wasMissedByScript(last))) return undefined;
  if (yield* (yield* Checkpoints).wasRemovedByUndo(path)) return undefined;
  const reason = Refusals.removedRefusal((yield* Project).show(path), believed.call);
  return { reason, tells: { path, id: GONE, seen: [], isOwn: false } };
});

/** With the diff, where that is small and lets the retry pass. */
const refuseChanged = Effect.fnUntraced(function* (
  call: NumberedCall,
  path: string,
  now: Content,
  last: KnownAt,
  wanted: Change,
) {
  const { id, bytes } = now;
  const file = (yield* Project).show(path);
  const withoutDiff = { reason: Refusals.changedRefusal(file, last.call, undefined) };
  const before = yield* (yield* Contents).recall(last.id);
  const change = before && bytes && difference(fromBytes(before), fromBytes(bytes));
  const diff = change?.small();
  if (change === undefined || diff === undefined) return withoutDiff;

  const known = (yield* Ledger).known(path, call);
  const wasAllOpen = isAllOpen(known.slice(0, known.indexOf(last) + 1), last.id);
  const from = { id: last.id, splices: change.splices };
  const tells = { path, id, seen: change.added, ...(wasAllOpen ? {} : { open: [] }), from, isOwn: false };
  const retry = judge([...known, { ...tells, call: call.number }], id, wanted);
  if (retry._tag === "Unshown" && retry.lines.length > 0) return withoutDiff;
  return { reason: Refusals.changedRefusal(file, last.call, { diff }), tells };
});

export const checkExisting: (call: CheckedCall, path: string, now: Content, host: HostTraits) => Verdict =
  Effect.fnUntraced(function* (call, path, now, { isPi, refusesStaleFiles }) {
    const { id, bytes } = now;
    const ledger = yield* Ledger;
    const file = (yield* Project).show(path);
    if (call.action._tag === "Write" && bytes === undefined) return { reason: Refusals.hugeRefusal(file, isPi) };
    const known = ledger.known(path, call);
    if (call.action._tag !== "Write" && isAllOpen(known, id)) return undefined;
    const change = yield* changeOf(call, bytes);
    const verdict = judge(known, id, change);
    if (verdict._tag === "Fresh") return undefined;

    const coming = ledger.coming(path, call);
    const isOnItsWay = isAllOpen(coming, id) || judge(coming, id, change)._tag === "Fresh";
    switch (verdict._tag) {
      case "Unread":
        return { reason: Refusals.unreadRefusal(file, isOnItsWay) };
      case "Unshown":
        return {
          reason: isOnItsWay ? Refusals.unreadRefusal(file, true) : Refusals.unshownRefusal(file, verdict.lines),
        };
      case "Partial":
        return { reason: Refusals.partialRefusal(file, verdict.unread, isPi) };
      case "Changed":
        if (refusesStaleFiles === true) return undefined;
        if (isOnItsWay) return { reason: Refusals.changedRefusal(file, verdict.known.call, "on its way") };
        return yield* refuseChanged(call, path, now, verdict.known, change);
    }
  });
