// The export and import gates.
import * as Effect from "effect/Effect";
import { hasConflictMarkers, notShownIn, onNewLines } from "../../../domain/gates/broken-text.ts";
import { limitsDependencies } from "../../../domain/gates/contract.ts";
import {
  addedExports,
  exportLimit,
  type ExportLimit,
  type FileSurface,
  newViolations,
} from "../../../domain/gates/exports.ts";
import type { Violation } from "../../../domain/gates/violation.ts";
import { LIMITS } from "../../../domain/limits.ts";
import { isWithin, parent } from "../../../domain/paths/paths.ts";
import { type Outline, saySame, STAR_EXPORT } from "../../../domain/source/outline.ts";
import { isSameCode } from "../../../domain/source/same-code.ts";
import { decodeSaved, formatSize } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import type { Files } from "../../ports/files.ts";
import type { ChangedFile, FileVersion } from "../../project/changed-file.ts";
import { Project } from "../../project/project.ts";
import { Warnings } from "../../session/warnings.ts";
import { type Overlay, Sources } from "../../source/sources.ts";
import { AnyContract } from "../contracts/any-contract.ts";
import { Modules, type ContractView } from "../contracts/modules.ts";
import { type OutlinesBefore, LastParsed } from "./last-parsed.ts";
import { mayBePassedOn, passedOnJudge } from "./passed-on.ts";
import { importViolationsIn, placeImports, resolvedExports } from "./source-files.ts";

type JudgeOne = (change: ChangedFile) => Effect.Effect<ReadonlyArray<Violation>, Fault, Files | Sources>;

/** About 2,000 lines. */
const LONG_TEXT = 64_000;

/** Which of the two gates apply to a file. */
interface ApplyingGates {
  readonly limit: ExportLimit | undefined;
  readonly imports: boolean;
  /** A sealed file or an interface file may pass its exports on. */
  readonly isPassedOn: boolean;
}

function textOf(version: FileVersion | undefined): Effect.Effect<string | undefined, Fault> {
  if (version?.kind !== "file") return Effect.undefined;
  return Effect.map(version.bytes, (bytes) =>
    bytes && bytes.length <= LIMITS.sourceBytes ? decodeSaved(bytes) : undefined,
  );
}

function overlayOf(changes: ReadonlyArray<ChangedFile>, side: "before" | "after"): Overlay {
  const versions = new Map(changes.map((change) => [change.path, change[side]]));
  return (path) => (versions.has(path) && !versions.get(path) ? Effect.succeed(null) : textOf(versions.get(path)));
}

/** Gives the judge of any one of these changes. They are one step, so each is read in the light of the others. */
export const sourceGatesFor = Effect.fnUntraced(function* (
  view: ContractView,
  changes: ReadonlyArray<ChangedFile>,
): Effect.fn.Return<JudgeOne, never, AnyContract | LastParsed | Modules | Project | Sources | Warnings> {
  const anyContract = yield* AnyContract;
  const lastParsed = yield* LastParsed;
  const modules = yield* Modules;
  const project = yield* Project;
  const sources = yield* Sources;
  const warnings = yield* Warnings;
  const earlier = overlayOf(changes, "before");
  const later = overlayOf(changes, "after");
  const judgePassedOn = passedOnJudge(view, earlier, later);
  let hasContracts: boolean | undefined;
  let removed: Array<FileSurface & { readonly directory: string | undefined }> | undefined;

  const reachOf = Effect.fnUntraced(function* (path: string) {
    if (!sources.isSource(path)) return undefined;
    const tree = yield* view.treeAt(parent(path));
    if (modules.isExempt(path, tree)) return undefined;
    const chain = yield* view.chainAt(parent(path));
    const limit = exportLimit(chain, path);
    const isOurs = isWithin(project.root, path) || isWithin(view.gateSettings.sourceRoot, path);
    const imports =
      isOurs &&
      view.gateSettings.imports === "check" &&
      (tree !== undefined ||
        chain.some(limitsDependencies) ||
        (hasContracts ??= yield* anyContract.hasContracts(view, "call")));
    const isPassedOn = mayBePassedOn(chain, path);
    return limit === undefined && !imports && !isPassedOn ? undefined : { limit, imports, isPassedOn };
  });

  const holdingsOf = Effect.fnUntraced(function* (
    path: string,
    reach: ApplyingGates,
    outline: Outline,
    overlay: Overlay,
  ) {
    return {
      exports: reach.limit === undefined ? [] : yield* resolvedExports(path, outline, overlay),
      violations: reach.imports
        ? yield* importViolationsIn(view, path, yield* placeImports(view, path, outline, overlay))
        : [],
    };
  });

  /** What the files that this step removes had. A new file may be one of them, moved. */
  const movedInto = Effect.fnUntraced(function* ({ limit }: ApplyingGates) {
    const found = removed ?? [];
    for (const { path, before, after } of removed === undefined ? changes : []) {
      const reach = after === undefined ? yield* reachOf(path) : undefined;
      const text = reach === undefined ? undefined : yield* textOf(before);
      if (reach === undefined || text === undefined) continue;
      const holdings = yield* holdingsOf(path, reach, yield* sources.outline(path, text), earlier);
      found.push({ ...holdings, directory: reach.limit?.module.directory });
      yield* Effect.yieldNow;
    }
    removed = found;
    const home = limit?.listed === undefined ? null : limit.module.directory;
    return found.map((one) => (one.directory === home ? one : { ...one, exports: [] }));
  });

  /** The violations in what a file `has` now that it did not have before, nor any file that it may have been moved from. */
  const addedViolations = Effect.fnUntraced(function* (
    change: ChangedFile,
    reach: ApplyingGates,
    baseline: OutlinesBefore,
    has: FileSurface,
  ) {
    const { path, before } = change;
    const had = yield* Effect.forEach(baseline.outlines, (outline) => holdingsOf(path, reach, outline, earlier));
    return newViolations(path, reach.limit, before === undefined ? yield* movedInto(reach) : had, has);
  });

  /** The first short cut: a formatter or a comment has left the code as it was, so nothing is parsed. */
  const keepsCode = Effect.fnUntraced(function* ({ path, before }: ChangedFile, text: string) {
    // A repair may be one of layout alone. And `export *` takes whatever the other changed files now export.
    if (lastParsed.isBroken(path) || (changes.length > 1 && STAR_EXPORT.test(text))) return false;
    const old = yield* textOf(before);
    return old !== undefined && isSameCode(path, old, text);
  });

  /** The second: where there is much to read, a rough outline without any violation clears the file. */
  const clearingSketch = Effect.fnUntraced(function* (path: string, reach: ApplyingGates, text: string) {
    if (reach.isPassedOn || (changes.length === 1 && text.length < LONG_TEXT)) return undefined;
    const sketch = yield* sources.sketch(path, text);
    const isClear =
      sketch.complete &&
      newViolations(path, reach.limit, [], yield* holdingsOf(path, reach, sketch, later)).length === 0;
    return isClear ? sketch : undefined;
  });

  /** The third: most edits change no import and no export, so nothing is resolved. */
  const keepsOutline = Effect.fnUntraced(function* ({ path, before }: ChangedFile, outline: Outline) {
    const old = changes.length > 1 ? undefined : yield* lastParsed.outlineOf(path, before);
    return old !== undefined && saySame(old, outline);
  });

  const judgeOutline = Effect.fnUntraced(function* (
    change: ChangedFile,
    reach: ApplyingGates,
    text: string,
    outline: Outline,
  ) {
    const { path, before } = change;
    const has = yield* holdingsOf(path, reach, outline, later);
    // The earlier version is parsed only where the verdict, or a later one, depends on it.
    if (outline.complete && !reach.isPassedOn && newViolations(path, reach.limit, [], has).length === 0) return [];
    const old = before?.kind === "file" ? yield* textOf(before) : "";
    if (old === undefined) return [];
    const baseline = yield* lastParsed.of(path, old);
    const added = yield* addedViolations(change, reach, baseline, has);
    const found = baseline.brokenText === undefined ? added : notShownIn(added, text, baseline.brokenText);
    if (outline.complete) {
      const had = baseline.outlines.flatMap(({ exports }) => exports);
      return reach.isPassedOn ? [...found, ...(yield* judgePassedOn(path, addedExports(had, outline.exports)))] : found;
    }
    // A parse error can make an old line look like an export. The repair will show whether it is one.
    const certain = onNewLines(found, text, old);
    if (certain.length === 0 && !hasConflictMarkers(text)) lastParsed.keepBroken(path, text, baseline);
    return certain;
  });

  const refreshOnce = yield* Effect.cached(sources.refresh);

  return Effect.fnUntraced(function* (change: ChangedFile) {
    const { path, after } = change;
    const reach = after?.kind === "file" ? yield* reachOf(path) : undefined;
    const bytes = reach === undefined || after === undefined ? undefined : yield* after.bytes;
    if (reach === undefined || bytes === undefined) return [];
    if (bytes.length > LIMITS.sourceBytes) {
      const size = `larger than ${formatSize(LIMITS.sourceBytes)}`;
      yield* warnings.once(`gate: ${project.show(path)} is ${size}, so its exports and imports are not checked`);
      return [];
    }
    const text = decodeSaved(bytes);
    if (yield* keepsCode(change, text)) return [];
    yield* refreshOnce;
    const sketch = yield* clearingSketch(path, reach, text);
    const outline = sketch ?? (yield* sources.outline(path, text));
    const isClear = sketch !== undefined || (yield* keepsOutline(change, outline));
    const found = isClear ? [] : yield* judgeOutline(change, reach, text, outline);
    if (outline.complete && found.length === 0) yield* lastParsed.keepParsed(path, after, outline);
    return found;
  });
});
