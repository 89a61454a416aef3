import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Export, Outline, ResolvedImport } from "../../domain/source/outline.ts";
import type { Fault } from "../fault.ts";

/** The text of another file as the caller wants it seen: `null` for absent, `undefined` for what is on disk. */
export type Overlay = (path: string) => Effect.Effect<string | null | undefined, Fault>;

/** Exports and imports of source files, in every language that we read. */
export class Sources extends Context.Service<
  Sources,
  {
    isSource(path: string): boolean;
    /** Of a file for which `isSource` holds. Recent results are remembered. */
    outline(path: string, text: string): Effect.Effect<Outline, Fault>;
    /** With each `export *` replaced by the names it brings, or by `*` if that cannot be told. */
    exportsOf(path: string, outline: Outline, overlay?: Overlay): Effect.Effect<ReadonlyArray<Export>, Fault>;
    /**
     * With their targets. One import may become several where its names live in different files. A default import
     * takes the name that its target declares, and `export *` takes the names it brings.
     */
    importsOf(path: string, outline: Outline, overlay?: Overlay): Effect.Effect<ReadonlyArray<ResolvedImport>, Fault>;
    /** Drops what is remembered of the disk. Call it before each judgement, not between the files of one. */
    readonly refresh: Effect.Effect<void>;
  }
>()("pi-belay/Sources") {}
