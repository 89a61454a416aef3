import * as Context from "effect/Context";
import * as Data from "effect/Data";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { PathChange, FoundChange } from "../../domain/checkpoints/entry.ts";
import type { Exclusion } from "../../domain/checkpoints/exclusions.ts";
import type { Endangered } from "../../domain/checkpoints/record/rescue.ts";
import type { Copy } from "../../domain/checkpoints/store/forgotten.ts";
import type { Retained } from "../../domain/checkpoints/store/retention.ts";

export class ScanError extends Data.TaggedError("ScanError")<{ readonly message: string }> {}

export interface TreeOptions {
  readonly root: string;
  /** Directories that are treated as if they were not there. */
  readonly skipped: ReadonlyArray<string>;
  readonly exclude: ReadonlyArray<Exclusion>;
  readonly maxFileBytes: number;
  readonly maxFiles: number;
  /** What the ignored directories may take together. Each is covered whole or not at all, the smallest first. */
  readonly ignoredBudget: { readonly bytes: number; readonly files: number };
  /** Past this many directories, changes are found by walking alone. */
  readonly maxWatches: number;
}

/** What the `.gitignore` files inside the root do not say. */
export interface OuterRules {
  /** More ignore rules, weakest first, each with the directory that it is relative to. */
  readonly ignores: ReadonlyArray<{ readonly directory: string; readonly text: string }>;
  /** Files that are covered even if ignored. */
  readonly tracked: ReadonlyArray<string>;
  /** Working trees in ignored places. They are covered, and only their own ignore rules count in them. */
  readonly workingTrees?: ReadonlyArray<string> | undefined;
}

export interface RescueRequest {
  readonly endangered: ReadonlyArray<Endangered>;
  /** Nothing in these directories is saved. */
  readonly spared: ReadonlyArray<string>;
  readonly maxBytes: number;
  readonly maxFiles: number;
  /** How long ago the run began. What was made since is not missed, however large it is. */
  readonly runAgeMs: number;
}

export interface LookRequest {
  /** What is covered stays covered, whatever the ignore rules come to say, until a look with this. */
  readonly afresh?: boolean | undefined;
  readonly keepsRescued?: boolean | undefined;
  /** Look at nothing but these paths and what lies below them. */
  readonly only?: ReadonlyArray<string> | undefined;
  /** Live data. If one of these is large and has changed, its earlier copy must do. */
  readonly uncopied?: ReadonlyArray<string> | undefined;
}

export interface Rescued {
  /** The paths that were saved. Each change has only a `before`. */
  readonly saved: ReadonlyArray<PathChange>;
  /** What is about to be destroyed, and did not fit. */
  readonly unsaved: ReadonlyArray<string>;
  /** The endangered paths that nobody would miss. */
  readonly spared: ReadonlyArray<string>;
  readonly written: number;
  readonly fault: string | undefined;
}

export interface Look {
  /** What changed since the look before. The first look has none. */
  readonly differences: ReadonlyArray<FoundChange>;
  /** There are more than `maxFiles`: nothing is known, and the next look is a first one. */
  readonly isTooLarge: boolean;
  /** The directories that hold a `.git`, but for ignored ones. */
  readonly repositories: ReadonlyArray<string>;
  /** Bytes that it added to the store. */
  readonly written: number;
  /** Why some content could not be saved. */
  readonly fault: string | undefined;
}

export interface TreeOperations {
  /** Saves into `store` from now on, also what it lacks of the tree. `snapshot` spares a first look its hashing. */
  attach(store: string | undefined, snapshot: string | undefined): void;
  /** The next look saves every file again. */
  distrust(): void;
  setRules(rules: OuterRules): void;
  look(request: LookRequest): Look;
  /** The ignored directories that are over the budget. */
  leftOut(): ReadonlyArray<string>;
  /**
   * Saves what the last look does not hold of these paths. Each look then follows them too, until a look or a rescue
   * comes without `keepsRescued`.
   */
  rescue(request: RescueRequest, keepsRescued: boolean): Rescued;
  /** Where the project cannot be looked at: a look at the rescued paths alone. */
  lookAtRescued(): Look;
  /** Seeks what a watcher or the store has lost, for the next look to mend. Other operations need not wait for it. */
  audit(): void;
  /** Whether the last look would have seen a change at `path`. */
  covers(path: string): boolean;
  /** Saves the last look, and gives its id. */
  snapshot(): string;
  /**
   * From a snapshot to the last look, or to the snapshot `until`, with `paths` too wherever the snapshot shows their state.
   * `undefined` if the snapshot cannot be read.
   */
  compare(snapshot: string, paths: ReadonlyArray<string>, until?: string): ReadonlyArray<FoundChange> | undefined;
  /** The bytes that each retained set adds to those before it. */
  weigh(retainedSets: ReadonlyArray<Retained>): ReadonlyArray<number>;
  /** Drops the objects that no retained set needs and that were last written before `horizon`. */
  sweep(retainedSets: ReadonlyArray<Retained>, horizon: number): void;
  copiesIn(snapshots: ReadonlyArray<string>): ReadonlyArray<Copy>;
  /** Drops these objects, whatever needs them. The next look saves again what it still covers. */
  remove(ids: ReadonlyArray<string>): void;
}

export type Scanner = <Name extends keyof TreeOperations>(
  name: Name,
  ...args: Parameters<TreeOperations[Name]>
) => Effect.Effect<ReturnType<TreeOperations[Name]>, ScanError>;

/** Keeps the state of a whole project, and does the store's long jobs, away from the caller's thread. */
export class TreeScanner extends Context.Service<
  TreeScanner,
  {
    /** It does nothing until it is first asked. After a fault it may have forgotten everything. */
    open(options: TreeOptions): Effect.Effect<Scanner, never, Scope.Scope>;
  }
>()("pi-belay/TreeScanner") {}
