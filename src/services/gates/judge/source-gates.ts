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
import { LastParsed } from "./last-parsed.ts";
import { mayBePassedOn, passedOnJudge } from "./passed-on.ts";
import { importViolationsIn, placeImports, resolvedExports } from "./source-files.ts";

type JudgeOne = (change: ChangedFile) => Effect.Effect<ReadonlyArray<Violation>, Fault, Files | Sources>;

/** About 2,000 lines. */
const LONG_TEXT = 64_000;

/** Which of the two gates apply to a file. */
interface ApplyingGates {
  readonly path: string;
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

  const gatesAt = Effect.fnUntraced(function* (path: string) {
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
    return limit === undefined && !imports && !isPassedOn ? undefined : { path, limit, imports, isPassedOn };
  });

  const surfaceOf = Effect.fnUntraced(function* (gates: ApplyingGates, outline: Outline, overlay: Overlay) {
    const { path, limit, imports } = gates;
    const exports = limit === undefined ? [] : yield* resolvedExports(path, outline, overlay);
    const placed = imports ? yield* placeImports(view, path, outline, overlay) : [];
    return { exports, violations: yield* importViolationsIn(view, path, placed) };
  });

  /** What the files that this step removes had, each with the module that limited its exports. */
  const removedFiles = yield* Effect.cached(
    Effect.gen(function* () {
      const found: Array<FileSurface & { readonly directory: string | undefined }> = [];
      for (const { path, before, after } of changes) {
        const gates = after === undefined ? yield* gatesAt(path) : undefined;
        const text = gates && (yield* textOf(before));
        if (gates === undefined || text === undefined) continue;
        const surface = yield* surfaceOf(gates, yield* sources.outline(path, text), earlier);
        found.push({ ...surface, directory: gates.limit?.module.directory });
        yield* Effect.yieldNow;
      }
      return found;
    }),
  );

  /** A new file may be a removed one, moved. It keeps that file's exports only under the same `visible` list. */
  const movedInto = Effect.fnUntraced(function* ({ limit }: ApplyingGates) {
    const home = limit?.listed === undefined ? null : limit.module.directory;
    return (yield* removedFiles).map((one) => (one.directory === home ? one : { ...one, exports: [] }));
  });

  /** The first short cut: a formatter or a comment has left the code as it was, so nothing is parsed. */
  const keepsCode = Effect.fnUntraced(function* ({ path, before }: ChangedFile, text: string) {
    // A repair may be one of layout alone. And `export *` takes whatever the other changed files now export.
    if (lastParsed.isBroken(path) || (changes.length > 1 && STAR_EXPORT.test(text))) return false;
    const old = yield* textOf(before);
    return old !== undefined && isSameCode(path, old, text);
  });

  /** The second short cut: where there is much to read, a rough outline without any violation clears the file. */
  const clearingSketch = Effect.fnUntraced(function* (path: string, gates: ApplyingGates, text: string) {
    if (gates.isPassedOn || (changes.length === 1 && text.length < LONG_TEXT)) return undefined;
    const sketch = yield* sources.sketch(path, text);
    const isClear =
      sketch.complete && newViolations(path, gates.limit, [], yield* surfaceOf(gates, sketch, later)).length === 0;
    return isClear ? sketch : undefined;
  });

  /** The third short cut: most edits change no import and no export, so nothing is resolved. */
  const keepsOutline = Effect.fnUntraced(function* ({ path, before }: ChangedFile, outline: Outline) {
    const old = changes.length > 1 ? undefined : yield* lastParsed.outlineOf(path, before);
    return old !== undefined && saySame(old, outline);
  });

  const judgeOutline = Effect.fnUntraced(function* (
    { path, before }: ChangedFile,
    gates: ApplyingGates,
    text: string,
    outline: Outline,
  ) {
    const has = yield* surfaceOf(gates, outline, later);
    // The earlier version is parsed only where the verdict, or a later one, depends on it.
    if (outline.complete && !gates.isPassedOn && newViolations(path, gates.limit, [], has).length === 0) return [];
    const old = before?.kind === "file" ? yield* textOf(before) : "";
    if (old === undefined) return [];
    const baseline = yield* lastParsed.of(path, old);
    const had = yield* Effect.forEach(baseline.outlines, (one) => surfaceOf(gates, one, earlier));
    const added = newViolations(path, gates.limit, before === undefined ? yield* movedInto(gates) : had, has);
    const found = baseline.brokenText === undefined ? added : notShownIn(added, text, baseline.brokenText);
    if (outline.complete) {
      const kept = baseline.outlines.flatMap(({ exports }) => exports);
      return gates.isPassedOn
        ? [...found, ...(yield* judgePassedOn(path, addedExports(kept, outline.exports)))]
        : found;
    }
    // A parse error can make an old line look like an export. The repair will show whether it is one.
    const certain = onNewLines(found, text, old);
    if (certain.length === 0 && !hasConflictMarkers(text)) lastParsed.keepBroken(path, text, baseline);
    return certain;
  });

  const refreshOnce = yield* Effect.cached(sources.refresh);

  return Effect.fnUntraced(function* (change: ChangedFile) {
    const { path, after } = change;
    const gates = after?.kind === "file" ? yield* gatesAt(path) : undefined;
    const bytes = gates === undefined || after === undefined ? undefined : yield* after.bytes;
    if (gates === undefined || bytes === undefined) return [];
    if (bytes.length > LIMITS.sourceBytes) {
      const size = `larger than ${formatSize(LIMITS.sourceBytes)}`;
      yield* warnings.once(`gate: ${project.show(path)} is ${size}, so its exports and imports are not checked`);
      return [];
    }
    const text = decodeSaved(bytes);
    if (yield* keepsCode(change, text)) return [];
    yield* refreshOnce;
    const sketch = yield* clearingSketch(path, gates, text);
    const outline = sketch ?? (yield* sources.outline(path, text));
    const isClear = sketch !== undefined || (yield* keepsOutline(change, outline));
    const found = isClear ? [] : yield* judgeOutline(change, gates, text, outline);
    if (outline.complete && found.length === 0) yield* lastParsed.keepParsed(path, after, outline);
    return found;
  });
});
