import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { ReadingSource, SourceDisk } from "../../domain/source/disk.ts";
import type { ImportGap } from "../../domain/source/gaps.ts";
import { gapsIn, linkExports, linkImports } from "../../domain/source/linking.ts";
import { apartFromText, type Export, type Outline, type ResolvedImport } from "../../domain/source/outline.ts";
import { languageOf } from "../../domain/source/registry.ts";
import type { Fault } from "../ports/fault.ts";
import { Files } from "../ports/files.ts";
import { ReadAhead } from "../ports/read-ahead.ts";
import { Project } from "../project/project.ts";
import { type DiskView, diskView, type Overlay } from "./disk-view.ts";
import { Outliner, outlinerLayer } from "./outliner.ts";

export type { Overlay };

/** Exports and imports of source files, in every language that we read. */
export class Sources extends Context.Service<
  Sources,
  {
    isSource(path: string): boolean;
    /** The exact outline of a file for which `isSource` holds. Recent results are remembered. */
    outline(path: string, text: string): Effect.Effect<Outline, Fault>;
    /** An outline that may be rough, which is much cheaper. It is not remembered. */
    sketch(path: string, text: string): Effect.Effect<Outline, Fault>;
    /** Spares resolution from reading a file whose text on the disk has this outline. */
    learn(path: string, outline: Outline): void;
    /** The outline of a file on the disk, read once between two calls of `refresh`. It may be rough, and has no mentions. */
    outlineOnDisk(path: string): Effect.Effect<Outline | undefined, Fault>;
    /** Begins to outline these files on a second thread, if that is possible. */
    readAhead(paths: ReadonlyArray<string>, mayBeRough: boolean): Effect.Effect<void>;
    /** The outline that `readAhead` has made of a file, if any. The files must be taken in their order. */
    takeReadAhead(path: string): Effect.Effect<Outline | undefined>;
    /** A file's exports, with each `export *` replaced by the names it brings, or by `*` if that cannot be told. */
    exportsOf(path: string, outline: Outline, overlay?: Overlay): Effect.Effect<ReadonlyArray<Export>, Fault>;
    /**
     * A file's imports with their targets. One becomes several where its names live in different files. A default
     * import takes the name that its target declares, and `export *` takes the names it brings.
     */
    importsOf(path: string, outline: Outline, overlay?: Overlay): Effect.Effect<ReadonlyArray<ResolvedImport>, Fault>;
    /** What kept these imports of a file from being followed. */
    gapsIn(
      path: string,
      outline: Outline,
      imports: ReadonlyArray<ResolvedImport>,
    ): Effect.Effect<ReadonlyArray<ImportGap>, Fault>;
    /** Drops what is remembered of the disk. Call it before each judgement, not between the files of one. */
    readonly refresh: Effect.Effect<void>;
  }
>()("pi-belay/Sources") {}

const make = Effect.gen(function* () {
  const files = yield* Files;
  const project = yield* Project;
  const outliner = yield* Outliner;
  // Calls that pass the same overlay share what they learn of the disk.
  let views = new WeakMap<object, DiskView>();
  const through = (overlay: Overlay | undefined): DiskView => {
    const view = views.get(overlay ?? files) ?? diskView(project, files, outliner, overlay);
    views.set(overlay ?? files, view);
    return view;
  };
  const run = <A>(read: (disk: SourceDisk) => ReadingSource<A>, overlay?: Overlay): Effect.Effect<A, Fault> =>
    Effect.suspend(() => through(overlay).run(read));
  return Sources.of({
    isSource: (path) => languageOf(path) !== undefined,
    outline: (path, text) => outliner.outline(path, text, false),
    sketch: outliner.sketch,
    learn: (path, outline) => through(undefined).learn(path, apartFromText({ ...outline, mentions: [] })),
    outlineOnDisk: (path) => run((disk) => disk.outline(path)),
    readAhead: (paths, mayBeRough) =>
      Effect.map(Effect.service(ReadAhead), (reader) => reader?.begin(paths, mayBeRough)),
    takeReadAhead: Effect.fnUntraced(function* (path) {
      const reader = yield* ReadAhead;
      const outline = reader && (yield* Effect.promise(() => reader.take(path)));
      if (outline !== undefined) through(undefined).learn(path, outline);
      return outline;
    }),
    exportsOf: (path, outline, overlay) => run((disk) => linkExports(disk, { path, outline }), overlay),
    importsOf: (path, outline, overlay) => run((disk) => linkImports(disk, { path, outline }), overlay),
    gapsIn: (path, outline, imports) => run((disk) => gapsIn(disk, { path, outline }, imports)),
    refresh: Effect.sync(() => {
      views = new WeakMap();
      outliner.trim();
    }),
  });
});

export const sourcesLayer = Layer.effect(Sources, make).pipe(Layer.provide(outlinerLayer));
