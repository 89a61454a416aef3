// What the commands show of the store. They change nothing.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { counted, formatSize, oneLine } from "../../../domain/text/text.ts";
import { changeLines } from "../../../domain/checkpoints/review/diff.ts";
import type { Entry } from "../../../domain/checkpoints/entry.ts";
import { readHistory } from "../../../domain/checkpoints/store/history.ts";
import { listLines, namesIn } from "../../../domain/checkpoints/review/listing.ts";
import { troubleLines } from "../../../domain/checkpoints/undo/report.ts";
import { segmentsByPath } from "../../../domain/checkpoints/store/segments.ts";
import { lookUp, numbered } from "../../../domain/checkpoints/undo/select.ts";
import type { Fault } from "../../ports/fault.ts";
import type { ObjectStore } from "../../ports/object-store.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import { Journals } from "../store/journals.ts";
import { Observer } from "../record/observer.ts";
import { Store } from "../store/store.ts";
import { stored } from "../store/stored.ts";

const MOST_DIFF_LINES = 5000;

export type ReportNeeds = Journals | ObjectStore | Observer | Project | Settings | Store;

const history = Effect.map(
  Journals.use(({ readAll }) => readAll),
  readHistory,
);

const bytesOf = (entry: Entry | undefined): Effect.Effect<Uint8Array | undefined, never, ObjectStore | Store> =>
  entry?.kind === "file" ? stored(entry.id) : Effect.succeed(new Uint8Array());

export const list = Effect.fnUntraced(function* (
  runs: ReadonlyArray<string>,
  all: boolean,
): Effect.fn.Return<ReadonlyArray<string>, Fault, ReportNeeds> {
  const known = yield* history;
  return [
    ...listLines(known, runs, all),
    ...troubleLines(known, (yield* Store).trouble(), (yield* Settings).isOn("snapshots")),
  ];
});

export function wasRemovedByUndo(path: string): Effect.Effect<boolean, Fault, ReportNeeds> {
  return Effect.map(history, ({ runs, undos }) => {
    const entries = [...runs.values(), ...undos.values()].sort((a, b) => a.at - b.at);
    const last = entries.findLast(({ changes }) => changes.some((change) => change.path === path));
    return last?._tag === "Undo" && last.changes.some((change) => change.path === path && change.after === undefined);
  });
}

export function names(runs: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>, Fault, ReportNeeds> {
  return Effect.map(history, (known) => namesIn(known, runs));
}

export const diff = Effect.fnUntraced(function* (
  runs: ReadonlyArray<string>,
  name: string,
): Effect.fn.Return<ReadonlyArray<string>, Fault, ReportNeeds> {
  const project = yield* Project;
  const found = lookUp(yield* history, runs, name);
  if (Result.isFailure(found)) return [found.failure];
  const { entry, what } = found.success;
  let lines = [
    `Changes of ${what}: ${oneLine((entry._tag === "Run" ? entry.prompt : entry.what).replace(/\s+/g, " "))}`,
  ];
  if (entry._tag === "Run" && entry.unended.length > 0)
    lines.push("A call never ended. /undo previews what it may have changed.");
  const chains = [...segmentsByPath(entry.changes)].sort(([a], [b]) => (a < b ? -1 : 1));
  for (const [index, [path, segments]] of chains.entries()) {
    for (const segment of segments) {
      const sides = [yield* bytesOf(segment.before), yield* bytesOf(segment.after)];
      lines = lines.concat(changeLines(project.show(path), segment, sides));
    }
    if (lines.length <= MOST_DIFF_LINES) continue;
    const rest = counted(chains.length - index - 1, "more path");
    return [...lines.slice(0, MOST_DIFF_LINES), `Cut at ${MOST_DIFF_LINES} lines, with ${rest} not shown.`];
  }
  return lines;
});

export const summary = Effect.fnUntraced(function* (
  runs: ReadonlyArray<string>,
): Effect.fn.Return<ReadonlyArray<string>, Fault, ReportNeeds> {
  const store = yield* Store;
  const { exclude, maxFileMB, rescueMB } = (yield* Settings).config.snapshots;
  const known = yield* history;
  const kept = numbered(known, runs).filter(({ run }) => run !== undefined);
  const gap = (yield* Observer).gap();
  const gaps = ["ignored directories", ".git", `files over ${maxFileMB} MB`, "paths outside the project"];
  if (exclude.length > 0) gaps.push("snapshots.exclude");
  const spared = ["caches", "build output", "temporary files", "single paths in .git"];
  if (exclude.length > 0) spared.push("snapshots.exclude");
  return [
    counted(kept.length, "checkpoint"),
    `store: ${oneLine(store.directory)} (${formatSize(yield* store.size)})`,
    gap === undefined ? `not covered for shell commands: ${gaps.join(", ")}` : `shell commands are not covered: ${gap}`,
    `rescued even so: up to ${rescueMB} MB that a command plainly overwrites, moves or removes, but not ${spared.join(", ")}`,
    ...troubleLines(known, store.trouble()),
  ];
});
