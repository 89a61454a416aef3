// What the commands show of the store. They change nothing.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { counted, formatSize, oneLine } from "../../../domain/text/text.ts";
import { changeLines } from "../../../domain/checkpoints/review/diff.ts";
import type { Entry } from "../../../domain/checkpoints/entry.ts";
import { readHistory } from "../../../domain/checkpoints/store/history.ts";
import { listLines } from "../../../domain/checkpoints/review/listing.ts";
import { troubleLines } from "../../../domain/checkpoints/undo/report.ts";
import { segmentsByPath } from "../../../domain/checkpoints/store/segments.ts";
import { lookUp, numbered } from "../../../domain/checkpoints/undo/select.ts";
import { ObjectStore } from "../../ports/object-store.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import type { Checkpoints } from "../checkpoints.ts";
import type { Journals } from "../store/journals.ts";
import type { Observer } from "../record/observer.ts";
import type { Store } from "../store/store.ts";

const MOST_DIFF_LINES = 5000;

export const makeReports = Effect.fnUntraced(function* (
  store: Store,
  journals: Journals,
  observer: Observer,
): Effect.fn.Return<
  Pick<Checkpoints["Service"], "list" | "diff" | "summary">,
  never,
  ObjectStore | Project | Settings
> {
  const settings = yield* Settings;
  const objects = yield* ObjectStore;
  const project = yield* Project;
  const { exclude, maxFileMB, rescueMB } = settings.config.snapshots;
  const history = Effect.map(journals.readAll, readHistory);
  const bytesOf = (entry: Entry | undefined): Effect.Effect<Uint8Array | undefined> =>
    entry?.kind === "file" ? objects.get(store.directory, entry.id) : Effect.succeed(new Uint8Array());

  return {
    list: (runs, all) =>
      Effect.map(history, (known) => [
        ...listLines(known, runs, all),
        ...troubleLines(known, store.trouble(), settings.isOn("snapshots")),
      ]),
    diff: Effect.fnUntraced(function* (runs, name) {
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
    }),
    summary: Effect.fnUntraced(function* (runs) {
      const known = yield* history;
      const kept = numbered(known, runs).filter(({ run }) => run !== undefined);
      const gap = observer.gap();
      const gaps = ["ignored directories", ".git", `files over ${maxFileMB} MB`, "paths outside the project"];
      if (exclude.length > 0) gaps.push("snapshots.exclude");
      const spared = ["caches", "build output", "temporary files", "single paths in .git"];
      if (exclude.length > 0) spared.push("snapshots.exclude");
      return [
        counted(kept.length, "checkpoint"),
        `store: ${oneLine(store.directory)} (${formatSize(yield* store.size)})`,
        gap === undefined
          ? `not covered for shell commands: ${gaps.join(", ")}`
          : `shell commands are not covered: ${gap}`,
        `rescued even so: up to ${rescueMB} MB that a command plainly overwrites, moves or removes, but not ${spared.join(", ")}`,
        ...troubleLines(known, store.trouble()),
      ];
    }),
  };
});
