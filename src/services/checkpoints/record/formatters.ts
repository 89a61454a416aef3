// Another extension may tidy the run's files while the host handles a result or the run's end. That is the run's work.
import * as Effect from "effect/Effect";
import { type PathChange, type PathState, LIVE_BYTES } from "../../../domain/checkpoints/entry.ts";
import { contentId } from "../../../domain/checkpoints/store/forgotten.ts";
import type { RecordedStep } from "../../../domain/checkpoints/store/segments.ts";
import { Journals } from "../store/journals.ts";
import { captureTarget, changedTargets, type TargetNeeds } from "./targets.ts";

/** A limit on the files watched for a formatter, since each is hashed before it runs and after. */
const MOST_FILES = 200;

/** The files of one run that a formatter may be about to change. */
export class Formatted {
  /** The files that the run has changed, the latest last. */
  readonly ofRun: Set<string> = new Set();
  ofCall: Map<string, PathState> = new Map();
  expected: { readonly from: number; readonly files: Map<string, PathState | undefined> } | undefined;

  /** The agent has changed these. */
  note(changes: ReadonlyArray<PathChange>): void {
    // Of calls that end on one look, the first notes all.
    if (changes.length > 0) this.ofCall = new Map();
    for (const { path, before, after, hold } of changes.slice(-MOST_FILES)) {
      // A `chmod` gives a formatter nothing to tidy, and must not lead to a copy of a key.
      if (!this.ofRun.has(path) && contentId(before) === contentId(after) && before?.kind === after?.kind) continue;
      this.ofRun.delete(path);
      this.expected?.files.delete(path);
      if (after?.kind !== "file" || after.size > LIVE_BYTES || hold !== undefined) continue;
      this.ofRun.add(path);
      this.ofCall.set(path, after);
    }
  }
}

/** From now on, a change of the files that were last noted, or of all the run's files, is the run's. */
export const expectFormatters = Effect.fnUntraced(function* (
  formatted: Formatted,
  of: "call" | "run",
): Effect.fn.Return<void, never, Journals | TargetNeeds> {
  const from = (yield* Journals).now();
  // Since an earlier call ended, the user may have changed its files.
  const paths = of === "run" ? [...formatted.ofRun].slice(-MOST_FILES) : [];
  const present = (yield* Effect.forEach(paths, (path) => captureTarget(path, true))).flat();
  const files = of === "call" ? [...formatted.ofCall] : present.map(({ path, before }) => [path, before] as const);
  const { expected } = formatted;
  formatted.ofCall = new Map();
  formatted.expected = { from: expected?.from ?? from, files: new Map([...files, ...(expected?.files ?? [])]) };
});

/** Stops expecting formatters, and gives what they changed as a step. */
export const collectFormatted = Effect.fnUntraced(function* (
  formatted: Formatted,
): Effect.fn.Return<RecordedStep | undefined, never, Journals | TargetNeeds> {
  const { expected } = formatted;
  formatted.expected = undefined;
  if (expected === undefined) return undefined;
  const watched = [...expected.files].flatMap(([path, before]) => (before?.kind === "file" ? { path, before } : []));
  const at = (yield* Journals).now();
  const changes = yield* changedTargets(yield* changedTargets(watched, false), true);
  return changes.length === 0 ? undefined : { from: expected.from, at, wide: false, changes };
});
