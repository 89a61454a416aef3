// Reads what the browser wants: a run's files, their counts, a diff, and its colours.
import * as Effect from "effect/Effect";
import { type Highlight, inkedLines, pieceAround } from "../../../domain/checkpoints/browser/ink.ts";
import { pageOf } from "../../../domain/checkpoints/browser/page.ts";
import {
  type Overview,
  type StandingChange,
  standingChanges,
  uncommitted,
} from "../../../domain/checkpoints/browser/rows.ts";
import type { Loaded, BrowserScene } from "../../../domain/checkpoints/browser/state.ts";
import type { Want } from "../../../domain/checkpoints/browser/wants.ts";
import { sumOf } from "../../../domain/checkpoints/review/diff.ts";
import { bulkLast, type FileChange } from "../../../domain/checkpoints/review/files.ts";
import { isWithin } from "../../../domain/paths/paths.ts";
import { Git, type GitError } from "../../ports/git.ts";
import { Project } from "../../project/project.ts";
import { countOf, diffsOf, filesOf } from "./diffs.ts";
import type { StoreNeeds } from "../store/store.ts";

export type LoaderNeeds = StoreNeeds | Git | Project;

const notCommitted = Effect.fnUntraced(function* (
  all: ReadonlyArray<StandingChange>,
): Effect.fn.Return<ReadonlyArray<StandingChange>, GitError, Git | Project> {
  const [git, { root, repository = root }] = [yield* Git, yield* Project];
  const [head] = all.length === 0 ? [] : yield* git.commits(repository, ["HEAD"]);
  if (head === undefined) return all;
  const asked = [git.files(repository, head, [root]), git.changedSince(repository, head)] as const;
  const [files, changed] = yield* Effect.all(asked, { concurrency: 2 });
  const dirty = new Set(changed);
  return uncommitted(all, (path) => ({
    id: files.get(path)?.id,
    isClean: isWithin(repository, path) && !dirty.has(path),
  }));
});

const netOf = (overview: Overview): Effect.Effect<ReadonlyArray<StandingChange>, never, Git | Project> =>
  Effect.orElseSucceed(notCommitted(standingChanges(overview)), () => standingChanges(overview));

export const loadWanted = Effect.fnUntraced(function* (
  want: Want,
  loaded: Loaded,
  { browser, screen }: BrowserScene,
  highlight: Highlight,
): Effect.fn.Return<void, never, LoaderNeeds> {
  const count = Effect.fnUntraced(function* (file: FileChange) {
    const found = loaded.counts.get(file) ?? (yield* countOf(file));
    loaded.counts.set(file, found);
    return found;
  });
  switch (want._tag) {
    case "Files": {
      const { key, checkpoint } = want.row;
      const changes =
        checkpoint?.run.changes ?? (loaded.net ??= yield* netOf(browser.overview)).map(({ change }) => change);
      return void loaded.files.set(key, bulkLast(yield* filesOf(changes)));
    }
    case "Total": {
      const counts = yield* Effect.forEach(loaded.files.get(want.row.key) ?? [], count);
      return void loaded.totals.set(want.row.key, sumOf(counts));
    }
    case "Count":
      return yield* Effect.asVoid(count(want.file));
    case "Page":
      loaded.open = { file: want.file, width: screen.width, page: pageOf(yield* diffsOf(want.file), screen) };
      return;
    case "Ink": {
      const { diff, line } = want;
      const { first, lines } = pieceAround(diff.bytes?.now ?? new Uint8Array(), line);
      const inked = inkedLines(highlight(lines.join("\n"), diff.path) ?? []);
      const inks = (loaded.inks.get(diff) ?? new Map()).set(line, undefined);
      for (const index of lines.keys()) inks.set(first + index, inked[index]);
      loaded.inks.set(diff, inks);
    }
  }
});
