import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { isReadonly, violationKey, type Violation } from "../../../domain/gates/violation.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Hasher } from "../../ports/hasher.ts";
import type { ChangedFile, FileVersion } from "../../project/changed-file.ts";
import { identify, versionOnDisk } from "../../project/versions.ts";
import { judgeChanges, type Judging } from "../judge/judge.ts";
import { HeldContracts, judgeInEach } from "./held-contracts.ts";
import { providerOf } from "../../ports/provider.ts";

const MOST_BREACHES = 5000;

interface Breach {
  /** The file before the agent first broke its contract. */
  readonly original: FileVersion | undefined;
  /** The identity of what the agent last left there. */
  left: string | undefined;
  readonly keys: Set<string>;
  reminded: boolean;
}

/** The breaches that were reported and may still stand. */
export class Breaches extends Context.Service<
  Breaches,
  {
    /** Whether the path is in breach, and nobody but the agent has changed it since. */
    stands(path: string): Effect.Effect<boolean, Fault>;
    /** Whether giving the path this content, or removing it, puts back what a standing breach replaced. */
    wouldRestore(path: string, after: FileVersion | undefined): Effect.Effect<boolean, Fault>;
    /** Takes note of changes that were made, and gives the paths that they put back. */
    follow(changes: ReadonlyArray<ChangedFile>): Effect.Effect<Set<string>, Fault>;
    record(changes: ReadonlyArray<ChangedFile>, violations: ReadonlyArray<Violation>): Effect.Effect<void, Fault>;
    /** The user has allowed these, so they are no longer to be mended. */
    forgive(violations: ReadonlyArray<Violation>): void;
    /** The violations that still stand and that were not given before. */
    readonly takeUnreminded: Effect.Effect<Array<Violation>, Fault>;
  }
>()("pi-belay/Breaches") {}

const make = Effect.gen(function* () {
  const provided = yield* providerOf<Judging>();
  const held = yield* HeldContracts;
  const files = yield* Files;
  const hasher = yield* Hasher;
  const breaches = new Map<string, Breach>();

  const isSame = Effect.fnUntraced(function* (version: FileVersion | undefined, id: string | undefined) {
    return id !== undefined && id === (yield* identify(hasher, version));
  });

  const stands = Effect.fnUntraced(function* (path: string) {
    const breach = breaches.get(path);
    return breach !== undefined && (yield* isSame(yield* versionOnDisk(files, path), breach.left));
  });

  const wouldRestore = Effect.fnUntraced(function* (path: string, after: FileVersion | undefined) {
    if (!(yield* stands(path))) return false;
    return yield* isSame(after, yield* identify(hasher, breaches.get(path)?.original));
  });

  const follow = Effect.fnUntraced(function* (changes: ReadonlyArray<ChangedFile>) {
    const restored = new Set<string>();
    for (const { path, before, after } of changes) {
      const breach = breaches.get(path);
      if (breach === undefined) continue;
      // What the user made of the file since is theirs, and no longer a breach to put back.
      const isUntouched = yield* isSame(before, breach.left);
      breach.left = yield* identify(hasher, after);
      if (isUntouched && (yield* isSame(breach.original, breach.left))) restored.add(path);
      if (!isUntouched || restored.has(path)) breaches.delete(path);
    }
    return restored;
  });

  const record = Effect.fnUntraced(function* (
    changes: ReadonlyArray<ChangedFile>,
    violations: ReadonlyArray<Violation>,
  ) {
    const byPath = Map.groupBy(violations, ({ path }) => path);
    for (const { path, before, after } of changes) {
      const own = byPath.get(path);
      if (own === undefined) continue;
      const left = yield* identify(hasher, after);
      const breach = breaches.get(path) ?? { original: before, left, keys: new Set(), reminded: false };
      for (const violation of own) breach.keys.add(violationKey(violation));
      breaches.set(path, breach);
    }
    for (const oldest of [...breaches.keys()].slice(0, -MOST_BREACHES)) breaches.delete(oldest);
  });

  const forgive = (violations: ReadonlyArray<Violation>): void => {
    for (const violation of violations) breaches.get(violation.path)?.keys.delete(violationKey(violation));
  };

  const takeUnreminded = Effect.gen(function* () {
    if ([...breaches.values()].every(({ reminded }) => reminded)) return [];
    const changes: Array<ChangedFile> = [];
    const untouched = new Set<string>();
    for (const [path, { original, left }] of breaches) {
      const after = yield* versionOnDisk(files, path);
      const now = yield* identify(hasher, after);
      if (yield* isSame(original, now)) breaches.delete(path);
      else changes.push({ path, before: original, after });
      if (now === left) untouched.add(path);
    }
    // Judged afresh, since the user may have accepted a breach by changing the contract.
    const views = yield* held.views({ undone: changes.filter(({ path }) => untouched.has(path)) });
    const due = changes.filter(({ path }) => breaches.get(path)?.reminded === false);
    const standing = (yield* judgeInEach(views, (view) => judgeChanges(view, due))).filter(
      (violation) =>
        breaches.get(violation.path)?.keys.has(violationKey(violation)) === true &&
        (untouched.has(violation.path) || !isReadonly(violation)),
    );
    const inBreach = new Set(standing.map(({ path }) => path));
    for (const [path, breach] of breaches) {
      if (!breach.reminded && !inBreach.has(path)) breaches.delete(path);
      breach.reminded = true;
    }
    return standing;
  });

  return Breaches.of({ stands, wouldRestore, follow, record, forgive, takeUnreminded: provided(takeUnreminded) });
});

export const breachesLayer = Layer.effect(Breaches, make);
