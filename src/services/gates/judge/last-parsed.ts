import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { hasConflictMarkers } from "../../../domain/gates/broken-text.ts";
import { Lru } from "../../../domain/lru.ts";
import { outlineSize, type Outline } from "../../../domain/source/outline.ts";
import { decodeSaved } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Git } from "../../ports/git.ts";
import { Hasher } from "../../ports/hasher.ts";
import type { FileVersion } from "../../project/changed-file.ts";
import { identify } from "../../project/versions.ts";
import { Sources } from "../../source/sources.ts";
import { bytesAtHead } from "./committed.ts";

/** What a file is taken to have had before a change. */
export interface OutlinesBefore {
  readonly outlines: ReadonlyArray<Outline>;
  /** Set if no earlier version parsed. A name then counts as old if a line of this text seems to declare it. */
  readonly brokenText?: string | undefined;
}

/** The last version of each file that parsed, by which a broken one is judged. */
export class LastParsed extends Context.Service<
  LastParsed,
  {
    /** For a file that holds this text, which may not parse. */
    of(path: string, text: string): Effect.Effect<OutlinesBefore, Fault>;
    /** The outline of that very version, if it is the one that is kept. */
    outlineOf(path: string, version: FileVersion | undefined): Effect.Effect<Outline | undefined, Fault>;
    /** The file now holds a version that parses. */
    keepParsed(path: string, version: FileVersion | undefined, outline: Outline): Effect.Effect<void, Fault>;
    /** The agent has made the file this text, which does not parse. Its repair will be judged against `baseline`. */
    keepBroken(path: string, text: string, baseline: OutlinesBefore): void;
    /** Whether the agent's last version of the file did not parse. */
    isBroken(path: string): boolean;
  }
>()("pi-belay/LastParsed") {}

/** `id` identifies a version that parsed, and `brokenId` one that did not. */
type Kept = OutlinesBefore & { readonly id?: string | undefined; readonly brokenId?: string };

const MOST_WEIGHT = 200_000;

function weigh({ outlines, brokenText = "" }: OutlinesBefore): number {
  return outlines.reduce((sum, outline) => sum + outlineSize(outline), 20 + brokenText.length / 100);
}

const make = Effect.gen(function* () {
  const files = yield* Files;
  const git = yield* Git;
  const hasher = yield* Hasher;
  const sources = yield* Sources;
  const kept = new Lru<string, Kept>(MOST_WEIGHT, weigh);

  const committed = Effect.fnUntraced(function* (path: string) {
    const bytes = yield* bytesAtHead(files, git, path);
    const outline = bytes === undefined ? undefined : yield* sources.outline(path, decodeSaved(bytes));
    return outline?.complete === true ? outline : undefined;
  });

  const of = Effect.fnUntraced(function* (path: string, text: string): Effect.fn.Return<OutlinesBefore, Fault> {
    const outline = yield* sources.outline(path, text);
    if (outline.complete) return { outlines: [outline] };
    const known = kept.get(path);
    if (known?.brokenId === hasher.blobId(text)) return known;
    // Someone else broke the file, so what can still be read of it is theirs.
    const parsed = known?.outlines[0]?.complete === true ? known.outlines[0] : yield* committed(path);
    const isUnknown = parsed === undefined || hasConflictMarkers(text);
    return { outlines: parsed === undefined ? [outline] : [parsed, outline], brokenText: isUnknown ? text : undefined };
  });

  return LastParsed.of({
    of,
    outlineOf: Effect.fnUntraced(function* (path, version) {
      const known = kept.get(path);
      return known?.id !== undefined && known.id === (yield* identify(hasher, version)) ? known.outlines[0] : undefined;
    }),
    keepParsed: (path, version, outline) =>
      Effect.map(identify(hasher, version), (id) => kept.set(path, { outlines: [outline], id })),
    isBroken: (path) => kept.get(path)?.brokenId !== undefined,
    keepBroken: (path, text, { outlines, brokenText }) =>
      kept.set(path, { outlines, brokenText, brokenId: hasher.blobId(text) }),
  });
});

export const lastParsedLayer = Layer.effect(LastParsed, make);
