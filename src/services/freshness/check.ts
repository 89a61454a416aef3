// Whether a call may change its file, and what it is told if not.
import * as Effect from "effect/Effect";
import { replacementsIn } from "../../domain/call/shape.ts";
import type { NumberedCall, Target } from "../../domain/call/tool-call.ts";
import { difference } from "../../domain/freshness/difference.ts";
import { isUtf8, linesAimedAt, linesChanged, losesBytes } from "../../domain/freshness/edits.ts";
import { belief, type FreshnessVerdict, type IntendedChange, isAllOpen, judge } from "../../domain/freshness/judge.ts";
import { GONE, type KnownAt } from "../../domain/freshness/knowledge.ts";
import * as Refusals from "../../domain/freshness/refusals.ts";
import { countLines } from "../../domain/freshness/shown.ts";
import { isWithin } from "../../domain/paths/paths.ts";
import { isInGitDirectory, isNamedLikeSecret } from "../../domain/paths/secrets.ts";
import { fromBytes } from "../../domain/text/text.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import { type FileError, Files } from "../ports/files.ts";
import { Git } from "../ports/git.ts";
import { ProjectFiles } from "../project/project-files.ts";
import { Project } from "../project/project.ts";
import { Host } from "../session/host.ts";
import { Contents, type FileContent } from "./contents.ts";
import { Ledger, type Observation } from "./ledger.ts";

interface FreshnessRefusal {
  readonly reason: string;
  /** What the reason itself tells of the file. */
  readonly tells?: Observation;
}

export type CheckNeeds = Checkpoints | Contents | Files | Git | Ledger | Project | ProjectFiles;
type Checking = Effect.Effect<FreshnessRefusal | undefined, FileError, CheckNeeds>;

export interface CheckedCall extends NumberedCall {
  /** The text that the call makes of a file's text, if that can be told. */
  readonly applyEdit: (text: string) => Effect.Effect<string | undefined>;
}

const editedText = ({ action, applyEdit }: CheckedCall, text: string): Effect.Effect<string | undefined> =>
  action._tag === "Edit" && action.apply !== undefined ? Effect.succeed(action.apply(text)) : applyEdit(text);

/** Tools read and write UTF-8, so an edit of one line destroys the accents of a Latin-1 file on all of them. */
const destroysBytes = Effect.fnUntraced(function* (call: CheckedCall, path: string, now: FileContent) {
  const { action } = call;
  if (action._tag === "Write" ? !losesBytes(action.content) : action._tag !== "Edit") return false;
  const bytes = now.bytes ?? (yield* (yield* Files).read(path));
  // Claude Code keeps a file that starts with the mark of UTF-16 as it is.
  const isKept = action._tag === "Edit" && bytes[0] === 0xff && bytes[1] === 0xfe && (yield* Host).hasPiTools !== true;
  if (isKept || isUtf8(bytes)) return false;
  return action._tag === "Write" || losesBytes(yield* editedText(call, fromBytes(bytes)));
});

/** The user may have just typed a key into a file that is not the project's to share, such as an ignored `.env`. */
const mayBeQuoted = Effect.fnUntraced(function* ({ path, named }: Target) {
  const { root, repository } = yield* Project;
  const top = repository ?? root;
  if (!isWithin(top, path) || isInGitDirectory(top, path) || [path, named].some(isNamedLikeSecret)) return false;
  if (yield* (yield* ProjectFiles).isIgnoredFile(path)) return false;
  // Only git knows the user's global ignore file.
  const git = yield* Git;
  return repository === undefined || git.isIgnored === undefined || !(yield* git.isIgnored(repository, path));
});

/** An edit aims at its old texts. One that has none, such as a patch, aims at the lines that it changes. */
const changeOf = Effect.fnUntraced(function* (
  call: CheckedCall,
  bytes: Uint8Array | undefined,
): Effect.fn.Return<IntendedChange> {
  const { action, does, input } = call;
  if (action._tag === "Write") return { _tag: "Write", lines: bytes === undefined ? Infinity : countLines(bytes) };
  if (action._tag !== "Edit" || bytes === undefined) return { _tag: "Edit", aim: undefined };
  const text = fromBytes(bytes);
  const replacements = does?._tag === "Edit" ? does.replacements : replacementsIn(input);
  const oldTexts = replacements?.map(({ oldText }) => oldText);
  const aim = oldTexts && linesAimedAt(text, oldTexts);
  if (aim !== undefined) return { _tag: "Edit", aim };
  const edited = yield* editedText(call, text);
  return { _tag: "Edit", aim: edited === undefined ? undefined : linesChanged(text, edited) };
});

export const checkMissing: (call: NumberedCall, path: string) => Checking = Effect.fnUntraced(function* (call, path) {
  const ledger = yield* Ledger;
  const known = ledger.known(path, call);
  const believed = belief(known);
  if (believed === undefined || known.slice(-1).some((last) => ledger.wasMissedByScript(last))) return undefined;
  if (yield* (yield* Checkpoints).wasRemovedByUndo(path)) return undefined;
  const reason = Refusals.removedRefusal((yield* Project).show(path), believed.call);
  return { reason, tells: { path, id: GONE, seen: [], isOwn: false } };
});

/** The refusal of a changed file. It has the diff if that is small and the model had seen all of the old content. */
const refuseChanged = Effect.fnUntraced(function* (
  call: NumberedCall,
  target: Target,
  now: FileContent,
  last: KnownAt,
) {
  const { path } = target;
  const { id, bytes } = now;
  const file = (yield* Project).show(path);
  const withoutDiff = { reason: Refusals.changedRefusal(file, last.call, undefined) };
  const before = yield* (yield* Contents).recall(last.id);
  if (before === undefined || bytes === undefined) return withoutDiff;
  const known = (yield* Ledger).known(path, call);
  const wholeBefore = { _tag: "Write", lines: countLines(before) } as const;
  if (judge(known.slice(0, known.indexOf(last) + 1), last.id, wholeBefore)._tag !== "Fresh") return withoutDiff;
  const change = difference(fromBytes(before), fromBytes(bytes));
  const diff = change.small();
  if (diff === undefined || !(yield* mayBeQuoted(target))) return withoutDiff;
  const tells = { path, id, seen: change.added, from: { id: last.id, splices: change.splices }, isOwn: false };
  return { reason: Refusals.changedRefusal(file, last.call, { diff }), tells };
});

export const checkExisting: (call: CheckedCall, target: Target, now: FileContent) => Checking = Effect.fnUntraced(
  function* (call, target, now) {
    const { path } = target;
    const { hasPiTools = false, refusesStaleFiles } = yield* Host;
    const { id, bytes } = now;
    const ledger = yield* Ledger;
    const file = (yield* Project).show(path);
    if (call.action._tag === "Write" && bytes === undefined) return { reason: Refusals.hugeRefusal(file, hasPiTools) };
    if (yield* destroysBytes(call, path, now)) return { reason: Refusals.encodingRefusal(file) };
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
        return { reason: Refusals.partialRefusal(file, verdict.unread, hasPiTools) };
      case "Changed":
        if (refusesStaleFiles === true) return undefined;
        if (isOnItsWay) return { reason: Refusals.changedRefusal(file, verdict.known.call, "on its way") };
        return yield* refuseChanged(call, target, now, verdict.known);
    }
  },
);

/**
 * A file is known through any other with the same bytes, such as its copy or its twin in a new worktree. This ties the
 * file at `path` to a twin that the model knows better, as if that had been moved there.
 */
export const knowledgeOfTwin = Effect.fnUntraced(function* (
  call: NumberedCall,
  path: string,
  { id, bytes }: FileContent,
): Effect.fn.Return<ReadonlyArray<Observation>, never, Contents | Ledger> {
  const ledger = yield* Ledger;
  if (bytes === undefined) return [];
  const lines = countLines(bytes);
  const verdictOn = (file: string): FreshnessVerdict["_tag"] =>
    judge(ledger.known(file, call), id, { _tag: "Write", lines })._tag;
  const own = verdictOn(path);
  // If the user has copied a known file over this one, the model must still hear of the change.
  if (own === "Fresh" || own === "Changed") return [];
  const alike = ledger.paths().filter((other) => other !== path && ledger.latestId(other, call) === id);
  const idsNow = yield* (yield* Contents).ids(alike);
  const twins = alike.filter((_, index) => idsNow[index] === id);
  const twin =
    twins.find((other) => verdictOn(other) === "Fresh") ??
    (own === "Unread" ? twins.find((other) => verdictOn(other) === "Partial") : undefined);
  if (twin === undefined) return [];
  return [{ path, id, seen: [], open: [], from: { id, splices: [], unseen: true, path: twin }, isOwn: true }];
});
