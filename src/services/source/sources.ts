import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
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
    /** Of a file for which `isSource` holds. Recent results are remembered. */
    outline(path: string, text: string): Effect.Effect<Outline, Fault>;
    /** The same, but it may be rough, which is much cheaper, and is not remembered. */
    sketch(path: string, text: string): Effect.Effect<Outline, Fault>;
    /** Spares resolution from reading a file whose text on the disk has this outline. */
    learn(path: string, outline: Outline): void;
    /** Of the file as it was on the disk when first asked for since `refresh`. Only its exports and imports, which may be rough. */
    outlineOnDisk(path: string): Effect.Effect<Outline | undefined, Fault>;
    /** Begins to outline these files on a second thread, if that is possible. */
    readAhead(paths: ReadonlyArray<string>, mayBeRough: boolean): Effect.Effect<void>;
    /** What came of that, if anything. The files must be taken in their order. */
    takeReadAhead(path: string): Effect.Effect<Outline | undefined>;
    /** With each `export *` replaced by the names it brings, or by `*` if that cannot be told. */
    exportsOf(path: string, outline: Outline, overlay?: Overlay): Effect.Effect<ReadonlyArray<Export>, Fault>;
    /**
     * With their targets. One import may become several where its names live in different files. A default import
     * takes the name that its target declares, and `export *` takes the names it brings.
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
  return Sources.of({
    isSource: (path) => languageOf(path) !== undefined,
    outline: (path, text) => outliner.outline(path, text, false),
    sketch: outliner.sketch,
    learn: (path, outline) => through(undefined).learn(path, apartFromText({ ...outline, mentions: [] })),
    outlineOnDisk: (path) => Effect.suspend(() => through(undefined).run((disk) => disk.outline(path))),
    readAhead: (paths, mayBeRough) =>
      Effect.map(Effect.service(ReadAhead), (reader) => reader?.begin(paths, mayBeRough)),
    takeReadAhead: Effect.fnUntraced(function* (path) {
      const reader = yield* ReadAhead;
      const outline = reader && (yield* Effect.promise(() => reader.take(path)));
      if (outline !== undefined) through(undefined).learn(path, outline);
      return outline;
    }),
    exportsOf: (path, outline, overlay) =>
      Effect.suspend(() => through(overlay).run((disk) => linkExports(disk, { path, outline }))),
    importsOf: (path, outline, overlay) =>
      Effect.suspend(() => through(overlay).run((disk) => linkImports(disk, { path, outline }))),
    gapsIn: (path, outline, imports) =>
      Effect.suspend(() => through(undefined).run((disk) => gapsIn(disk, { path, outline }, imports))),
    refresh: Effect.sync(() => {
      views = new WeakMap();
      outliner.trim();
    }),
  });
});

export const sourcesLayer = Layer.effect(Sources, make).pipe(Layer.provide(outlinerLayer));
