// Another extension may tidy the run's files while the host handles a result or the run's end. That is the run's work.
import * as Effect from "effect/Effect";
import { type Change, type Entry, LIVE_BYTES } from "../../../domain/checkpoints/entry.ts";
import type { Step } from "../../../domain/checkpoints/store/segments.ts";
import type { Journals } from "../store/journals.ts";
import type { Targets } from "./targets.ts";

/** Each is hashed twice. */
const MOST_FILES = 200;

export interface Formatters {
  /** The agent has changed these. */
  note(changes: ReadonlyArray<Change>): void;
  /** From now on, a change of the files that were last noted, or of all the run's files, is the run's. */
  expect(of: "call" | "run"): Effect.Effect<void>;
  /** Ends that time, and gives what changed in it. */
  readonly collect: Effect.Effect<Step | undefined>;
}

/** For one run. */
export function makeFormatters(targets: Targets, journals: Journals): Formatters {
  /** The latest last. */
  const ofRun = new Set<string>();
  let ofCall = new Map<string, Entry>();
  let expected: { readonly from: number; readonly files: Map<string, Entry | undefined> } | undefined;

  return {
    note: (changes) => {
      ofCall = new Map();
      for (const { path, after, hold } of changes.slice(-MOST_FILES)) {
        ofRun.delete(path);
        expected?.files.delete(path);
        if (after?.kind !== "file" || after.size > LIVE_BYTES || hold !== undefined) continue;
        ofRun.add(path);
        ofCall.set(path, after);
      }
    },
    expect: Effect.fnUntraced(function* (of) {
      const from = journals.now();
      // Since an earlier call ended, the user may have changed its files.
      const present =
        of === "run" ? yield* Effect.forEach([...ofRun].slice(-MOST_FILES), (path) => targets.before(path, true)) : [];
      const files = of === "call" ? [...ofCall] : present.flat().map(({ path, before }) => [path, before] as const);
      ofCall = new Map();
      expected = { from: expected?.from ?? from, files: new Map([...files, ...(expected?.files ?? [])]) };
    }),
    collect: Effect.gen(function* () {
      const { from, files } = expected ?? {};
      expected = undefined;
      if (from === undefined || files === undefined) return undefined;
      const watched = [...files].flatMap(([path, before]) => (before?.kind === "file" ? { path, before } : []));
      const at = journals.now();
      const changes = yield* targets.after(yield* targets.after(watched, false), true);
      return changes.length === 0 ? undefined : { from, at, wide: false, changes };
    }),
  };
}
