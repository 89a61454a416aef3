// What the commands show of the store. They change nothing.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import {
  type Conversation,
  lookUp,
  type NamedEntries,
  timeline,
  numberedIds,
} from "../../../domain/checkpoints/conversation.ts";
import { type PathChange, mayBeAgents } from "../../../domain/checkpoints/entry.ts";
import { type LineCounts, sumOf } from "../../../domain/checkpoints/review/diff.ts";
import { bulkOf, type FileChange, pathsOf } from "../../../domain/checkpoints/review/files.ts";
import {
  captionOf,
  listLines,
  projectSections,
  sectionsOf,
  sizeOf,
} from "../../../domain/checkpoints/review/listing.ts";
import { bulkLine, BoundedLines, unifiedLines } from "../../../domain/checkpoints/review/unified.ts";
import type { HistoryEntry } from "../../../domain/checkpoints/store/history.ts";
import { below } from "../../../domain/paths/path-sets.ts";
import { switchedOffLines, troubleLines } from "../../../domain/checkpoints/undo/report.ts";
import type { DiffRequest, ListRequest } from "../../../domain/checkpoints/undo/request.ts";
import type { HistoryInView } from "../../../domain/checkpoints/undo/select.ts";
import { takenIn } from "../../../domain/checkpoints/undo/taken.ts";
import { type CheckpointRecord, checkpointRecord } from "../../../domain/checkpoints/review/records.ts";
import { counted, formatSize, oneLine, someOf } from "../../../domain/text/text.ts";
import type { Environment } from "../../ports/environment.ts";
import type { Fault } from "../../ports/fault.ts";
import type { Files } from "../../ports/files.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import { Observer } from "../record/observer.ts";
import { type Journals, wholeHistory } from "../store/journals.ts";
import { Exclusions } from "../store/exclusions.ts";
import { Store, type StoreNeeds } from "../store/store.ts";
import { countOf, diffsOf, filesOf } from "./diffs.ts";
import { pathsMeantBy } from "./typed-paths.ts";

/** A list counts the lines of this many changes at most, the newest first. */
const MOST_COUNTED = 2000;
const MOST_LEFT_OUT = 10;

export type ReportNeeds = Exclusions | StoreNeeds | Environment | Files | Journals | Observer | Project | Settings;

function knownOf(conversation: Conversation): Effect.Effect<HistoryInView, Fault, Journals> {
  return Effect.map(wholeHistory, (read) => ({ history: read, taken: takenIn(read), conversation }));
}

/** Tells whether an entry changed one of the paths, as they were typed. Without paths there is no such test. */
const touching = Effect.fnUntraced(function* (paths: ReadonlyArray<string> | undefined, known: HistoryInView) {
  if (paths === undefined) return undefined;
  const isNamed = below(yield* pathsMeantBy(paths, known.history));
  return ({ changes }: HistoryEntry): boolean => changes.some((change) => mayBeAgents(change) && isNamed(change.path));
});

export const list = Effect.fnUntraced(function* (
  conversation: Conversation,
  { all, paths }: ListRequest,
): Effect.fn.Return<ReadonlyArray<string>, Fault, ReportNeeds> {
  const known = yield* knownOf(conversation);
  const { commands } = yield* Project;
  const isWanted = yield* touching(paths, known);
  const sections =
    conversation.left === "all" ? projectSections(known, isWanted) : sectionsOf(known, all, commands, isWanted);
  const entries = sections.flatMap(({ rows }) => rows.map(({ entry }) => entry)).sort((a, b) => b.at - a.at);
  const details = new Map<HistoryEntry, { size: string; counts: LineCounts }>();
  let room = MOST_COUNTED;
  for (const entry of entries) {
    if (entry.changes.length > room) continue;
    room -= entry.changes.length;
    const files = yield* filesOf(entry.changes);
    details.set(entry, { size: sizeOf(files), counts: sumOf(yield* Effect.forEach(files, countOf)) });
  }
  return [
    ...listLines(sections, known.taken, details),
    ...switchedOffLines((yield* Settings).isOn("checkpoints"), commands),
    ...troubleLines(known.history, (yield* Store).trouble()),
  ];
});

/** The conversation's checkpoints, oldest first, or those that `target` names. */
export const checkpointRecords = Effect.fnUntraced(function* (
  conversation: Conversation,
  { target, paths }: Partial<DiffRequest>,
): Effect.fn.Return<Result.Result<ReadonlyArray<CheckpointRecord>, string>, Fault, ReportNeeds> {
  const known = yield* knownOf(conversation);
  const entries: Result.Result<ReadonlyArray<HistoryEntry>, string> = target === undefined
    ? Result.succeed(timeline(known.history, conversation).map(({ run }) => run))
    : Result.map(lookUp(known.history, conversation, target, (yield* Project).commands), (named) => named.entries);
  const isWanted = (yield* touching(paths, known)) ?? (() => true);
  const numbered = numberedIds(known.history, conversation);
  return Result.map(entries, (found) =>
    found.filter(isWanted).map((entry) => checkpointRecord(entry, numbered, known.taken)),
  );
});

export function wasRemovedByUndo(path: string): Effect.Effect<boolean, Fault, ReportNeeds> {
  return Effect.map(wholeHistory, ({ runs, undos }) => {
    const entries = [...runs.values(), ...undos.values()].sort((a, b) => a.at - b.at);
    const last = entries.findLast(({ changes }) => changes.some((change) => change.path === path));
    return last?._tag === "Undo" && last.changes.some((change) => change.path === path && change.after === undefined);
  });
}

interface FilesAsked extends NamedEntries {
  readonly files: ReadonlyArray<FileChange>;
  /** The absolute paths that the user may have meant. */
  readonly named: ReadonlyArray<string>;
}

/** The failure says why the request names nothing. */
export const filesAsked = Effect.fnUntraced(function* (
  conversation: Conversation,
  { target, paths }: DiffRequest,
  isShown: (change: PathChange) => boolean = () => true,
): Effect.fn.Return<Result.Result<FilesAsked, string>, Fault, ReportNeeds> {
  const known = yield* wholeHistory;
  const found = lookUp(known, conversation, target, (yield* Project).commands);
  if (Result.isFailure(found)) return Result.fail(found.failure);
  const named = yield* pathsMeantBy(paths ?? [], known);
  const isWanted = paths === undefined ? () => true : below(named);
  const all = yield* filesOf(found.success.entries.flatMap(({ changes }) => changes.filter(isShown)));
  return Result.succeed({ ...found.success, named, files: all.filter((file) => pathsOf(file).some(isWanted)) });
});

/** The failure says why there is no diff. */
export const diff = Effect.fnUntraced(function* (
  conversation: Conversation,
  request: DiffRequest,
): Effect.fn.Return<Result.Result<ReadonlyArray<string>, string>, Fault, ReportNeeds> {
  const { show, commands } = yield* Project;
  const found = yield* filesAsked(conversation, request);
  if (Result.isFailure(found)) return Result.fail(found.failure);
  const { entries, what, files, named } = found.success;
  const { paths } = request;

  const page = new BoundedLines();
  const [first, second] = entries;
  page.add([first && !second ? `Changes of ${what}: ${captionOf(first)}` : `Net changes of ${what}`]);
  if (entries.some((entry) => entry._tag === "Run" && entry.unended.length > 0))
    page.add([`A call never ended. ${commands.undo} previews what it may have changed.`]);
  else if (files.length === 0) page.add([paths === undefined ? "None are left." : "None at these paths."]);
  for (const [index, file] of files.entries()) {
    const isOpen = bulkOf(file) === undefined || pathsOf(file).some((path) => named.includes(path));
    if (!page.add(isOpen ? unifiedLines(file, yield* diffsOf(file), show) : [bulkLine(file, show)]))
      return Result.succeed(page.cutBefore(files.length - index - 1));
  }
  return Result.succeed(page.lines);
});

export const storeSummary = Effect.fnUntraced(function* (
  conversation: Conversation,
): Effect.fn.Return<ReadonlyArray<string>, Fault, ReportNeeds> {
  const store = yield* Store;
  const hasExclusions = (yield* Exclusions).all.some(({ patterns }) => patterns.length > 0);
  const { maxFileMB, rescueMB } = (yield* Settings).config.checkpoints;
  const known = yield* wholeHistory;
  const kept = timeline(known, conversation).filter(({ isNumbered }) => isNumbered);
  const observer = yield* Observer;
  const { show } = yield* Project;
  const gap = observer.gap();
  const leftOut = observer.isReady() ? yield* Effect.orElseSucceed(observer.scanner("leftOut"), () => []) : [];
  const gaps = [".git", `files over ${maxFileMB} MB`, "paths outside the project"];
  const names = leftOut.map((path) => `${show(path)}/`);
  if (names.length > 0) gaps.unshift(`${someOf(names, MOST_LEFT_OUT)} (ignored, and over checkpoints.rescueMB)`);
  const spared = ["caches", "build output", "temporary files"];
  for (const list of hasExclusions ? [gaps, spared] : []) list.push("checkpoints.exclude");
  return [
    counted(kept.length, "checkpoint"),
    `store: ${oneLine(store.directory)} (${formatSize(yield* store.size)}), for snapshots and saved copies`,
    gap === undefined ? `not covered for shell commands: ${gaps.join(", ")}` : `shell commands are not covered: ${gap}`,
    `rescued even so: up to ${rescueMB} MB that a command plainly overwrites, moves or removes, but not ${spared.join(", ")}`,
    ...troubleLines(known, store.trouble()),
  ];
});
