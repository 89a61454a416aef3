import * as Effect from "effect/Effect";
import { LIMITS } from "../../domain/limits.ts";
import { Lru } from "../../domain/lru.ts";
import { child } from "../../domain/paths/paths.ts";
import type { SourceDisk, SourceListing, ReadingSource } from "../../domain/source/disk.ts";
import { linkExports } from "../../domain/source/linking.ts";
import { outlineSize, type Export, type Outline, UNREADABLE_OUTLINE } from "../../domain/source/outline.ts";
import { languageOf } from "../../domain/source/registry.ts";
import { decodeSaved, plainText } from "../../domain/text/text.ts";
import type { Fault } from "../ports/fault.ts";
import type { Files } from "../ports/files.ts";
import { ReadAhead } from "../ports/read-ahead.ts";
import type { Project } from "../project/project.ts";
import type { Outliner } from "./outliner.ts";

/** The text of another file as the caller wants it seen: `null` for absent, `undefined` for what is on disk. */
export type Overlay = (path: string) => Effect.Effect<string | null | undefined, Fault>;

/** One unchanging look at the files. */
export interface DiskView {
  /** Runs the domain's resolution. */
  run<A>(read: (disk: SourceDisk) => ReadingSource<A>): Effect.Effect<A, Fault>;
  /** Spares it reading a file that its caller has read. */
  learn(path: string, outline: Outline): void;
}

const MOST_ANSWERS = 200_000;
const MOST_CHARACTERS = 8_000_000;
const MOST_LEARNT_ENTRIES = 500_000;

const peekAhead = Effect.fnUntraced(function* (path: string) {
  const reader = yield* ReadAhead;
  return reader && (yield* Effect.promise(() => reader.peek(path)));
});

export function diskView(
  { root, repository: top = root }: Project["Service"],
  files: Files["Service"],
  outliner: Outliner["Service"],
  overlay?: Overlay,
): DiskView {
  /** What the reading that has just paused is waiting for. */
  let awaited: Effect.Effect<void, Fault> = Effect.void;

  function* wait<A>(effect: Effect.Effect<A, Fault>): ReadingSource<A> {
    let answer: { readonly value: A } | undefined;
    awaited = Effect.map(effect, (value) => void (answer = { value }));
    while (answer === undefined) yield;
    return answer.value;
  }

  /** A full table is emptied. An `Lru` would reorder itself at every hit, which took 7% of a check in Java. */
  function kept<A>(
    find: (path: string) => ReadingSource<A>,
    capacity = MOST_ANSWERS,
    weigh: (value: A) => number = () => 1,
  ): (path: string) => ReadingSource<A> {
    const answers = new Map<string, { readonly value: A }>();
    let weight = 0;
    return function* (path) {
      const known = answers.get(path);
      if (known !== undefined) return known.value;
      const value = yield* find(path);
      if (weight > capacity) answers.clear();
      weight = (answers.size === 0 ? 0 : weight) + weigh(value);
      answers.set(path, { value });
      return value;
    };
  }

  // What we may not read, a compiler may not either.
  const attempt = <A>(effect: Effect.Effect<A, unknown>): ReadingSource<A | undefined> =>
    wait(Effect.orElseSucceed(effect, () => undefined));
  const keptText = (find: (path: string) => ReadingSource<string | null | undefined>): typeof find =>
    kept(find, MOST_CHARACTERS, (text) => (text?.length ?? 0) + 200);
  const stat = kept((path) => attempt(files.stat(path)));
  const overlaid = keptText(function* (path) {
    return overlay === undefined ? undefined : yield* wait(overlay(path));
  });
  const saved = keptText(function* (path) {
    const info = yield* stat(path);
    const bytes =
      info?.kind === "file" && info.size <= LIMITS.sourceBytes ? yield* attempt(files.read(path)) : undefined;
    return bytes === undefined ? undefined : decodeSaved(bytes);
  });

  const learnt = new Lru<string, Outline>(MOST_LEARNT_ENTRIES, outlineSize);
  /** Only a file's own imports are resolved by its mentions, which are most of its outline. */
  const learn = (path: string, whole: Outline): Outline => {
    const outline = { ...whole, mentions: [] };
    learnt.set(path, outline);
    return outline;
  };

  const disk: SourceDisk = {
    root,
    top,
    *kind(path) {
      const kind = (yield* stat(path))?.kind;
      if (kind === "directory") return kind;
      const text = overlay === undefined ? undefined : yield* overlaid(path);
      return (text === undefined ? kind === "file" : text !== null) ? "file" : undefined;
    },
    realPath: kept(function* (path) {
      return (yield* attempt(files.realPath(path))) ?? path;
    }),
    list: kept(function* (directory): ReadingSource<SourceListing> {
      const listing: Record<keyof SourceListing, Array<string>> = { files: [], directories: [] };
      for (const entry of (yield* attempt(files.list(directory))) ?? []) {
        const kind = entry.kind === "link" ? (yield* stat(child(directory, entry.name)))?.kind : entry.kind;
        if (kind === "file") listing.files.push(entry.name);
        else if (kind === "directory") listing.directories.push(entry.name);
      }
      return listing;
    }),
    *text(path) {
      const text = yield* overlaid(path);
      return (text === undefined ? yield* saved(path) : text && plainText(text)) ?? undefined;
    },
    *outline(path) {
      const known = learnt.get(path);
      if (known !== undefined || languageOf(path) === undefined) return known;
      const ahead = overlay === undefined ? yield* wait(peekAhead(path)) : undefined;
      if (ahead !== undefined) return learn(path, ahead);
      const text = yield* disk.text(path);
      if (text === undefined) return (yield* disk.kind(path)) === "file" ? UNREADABLE_OUTLINE : undefined;
      return learn(path, yield* wait(outliner.outline(path, text, true)));
    },
    exports: kept(function* (path): ReadingSource<ReadonlyArray<Export>> {
      const outline = yield* disk.outline(path);
      return outline === undefined ? [] : yield* linkExports(disk, { path, outline });
    }),
  };

  return {
    run: Effect.fnUntraced(function* (read) {
      const reading = read(disk);
      for (let step = reading.next(); ; step = reading.next()) {
        if (step.done === true) return step.value;
        yield* awaited;
      }
    }),
    learn,
  };
}
