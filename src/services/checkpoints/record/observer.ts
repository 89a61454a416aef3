// Looks at the whole project, one look at a time. A look is never abandoned: only the wait for it can be interrupted.
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Layer from "effect/Layer";
import * as Semaphore from "effect/Semaphore";
import { baseName, child, isWithin, parent } from "../../../domain/paths/paths.ts";
import type { LookTimes } from "../../../domain/checkpoints/record/sharing.ts";
import { MB } from "../../../domain/limits.ts";
import { Environment } from "../../ports/environment.ts";
import { Git } from "../../ports/git.ts";
import {
  type Rescued,
  type RescueRequest,
  type ScanError,
  type Scanner,
  TreeScanner,
} from "../../ports/tree-scanner.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import { Journals } from "../store/journals.ts";
import { GitIgnores } from "./git-ignores.ts";
import { Store } from "../store/store.ts";
import { Attribution } from "./attribution.ts";

const RETRY_MS = 5 * 60 * 1000;

export class Observer extends Context.Service<
  Observer,
  {
    readonly scanner: Scanner;
    isReady(): boolean;
    /** Why the project as a whole cannot be covered, if the last attempt showed that. */
    gap(): string | undefined;
    /** Looks under the ignore rules of the moment, and saves the result as the baseline of a run. */
    survey(run: string | undefined): Effect.Effect<void>;
    /** False if it could not, as before the first survey. */
    readonly look: Effect.Effect<boolean>;
    /** The same, but a look that began after `time` will do. */
    lookSince(time: number): Effect.Effect<boolean>;
    /** The last look at the whole project, unless it can no longer be relied on. */
    lastLook(): LookTimes | undefined;
    /** The next looks follow what it saves, until `release`. They do so also where they cannot see the project. */
    rescue(request: RescueRequest): Effect.Effect<Rescued>;
    release(): void;
    /** Covers those of these working trees that lie in ignored places, from now on. */
    cover(workingTrees: ReadonlyArray<string>): Effect.Effect<void>;
    /** Finds what the watcher missed, for the next look. Looks go on meanwhile. */
    readonly audit: Effect.Effect<void>;
    /** Saves the last look, which lets a sweep take what came before it. */
    readonly snapshot: Effect.Effect<void>;
    /** Sees to it that the next look saves every file again. */
    readonly distrust: Effect.Effect<void>;
  }
>()("pi-belay/Observer") {
  static readonly layer: Layer.Layer<
    Observer,
    never,
    Attribution | Environment | Git | GitIgnores | Journals | Project | Settings | Store | TreeScanner
  > = Layer.effect(
    Observer,
    Effect.suspend(() => make),
  );
}

const make = Effect.gen(function* () {
  const attribution = yield* Attribution;
  const journals = yield* Journals;
  const store = yield* Store;
  const { agentDirectory, home, variables } = yield* Environment;
  const { root, repository } = yield* Project;
  const git = yield* Git;
  const gitIgnores = yield* GitIgnores;
  const scope = yield* Effect.scope;
  const { exclude, maxFileMB, maxFiles } = (yield* Settings).config.snapshots;
  const skipped = isWithin(agentDirectory, root)
    ? [parent(store.directory), child(agentDirectory, "sessions")]
    : [agentDirectory];
  const maxWatches = Number(/^\d+$/.exec(variables["PI_BELAY_WATCH"] ?? "")?.[0] ?? Infinity);
  const scanner = yield* (yield* TreeScanner).open({
    root,
    skipped,
    exclude,
    maxFileBytes: maxFileMB * MB,
    maxFiles,
    maxWatches,
  });
  const lock = yield* Semaphore.make(1);
  const isHome = isWithin(root, home) || parent(root) === root;
  let gap = isHome ? "this is your home directory, or holds it" : undefined;
  let isReady = false;
  let isDistrusted = false;
  /** The store that the scanner writes to. A scanner that has failed may be a new one, which knows none. */
  let attachment: { readonly id: string | undefined } | undefined;
  let nested: ReadonlyArray<string> = [];
  let lookedAt = 0;
  let last: LookTimes | undefined;
  let workingTrees: ReadonlyArray<string> = [];
  let isRescuing = false;
  /** Counting a project that was too large takes seconds, which is too much for every prompt. */
  let retryAt = 0;

  const giveUp = (reason: string): false => {
    gap = reason;
    isReady = false;
    attachment = undefined;
    return false;
  };
  const exclusively = <A>(work: Effect.Effect<A, ScanError>): Effect.Effect<A | false> =>
    lock
      .withPermit(Effect.catch(work, ({ message }) => Effect.sync(() => giveUp(`the scan failed: ${message}`))))
      .pipe(Effect.forkIn(scope, { startImmediately: true }), Effect.flatMap(Fiber.join));

  const attachIfDue = Effect.gen(function* () {
    const id = yield* journals.wake;
    if (attachment !== undefined && id === attachment.id) return;
    const tree = id === undefined || isReady ? undefined : yield* journals.lastSnapshot;
    // Named in our journal before it is read, so that no sweep takes it from under us.
    if (tree !== undefined) yield* journals.note({ t: "snapshot", at: journals.now(), tree });
    yield* scanner("attach", id === undefined ? undefined : store.directory, tree);
    attachment = { id };
  });

  const look = Effect.fnUntraced(function* (afresh: boolean): Effect.fn.Return<boolean, ScanError> {
    yield* attachIfDue;
    if (isDistrusted) yield* scanner("distrust");
    isDistrusted = false;
    const from = lookedAt;
    const at = journals.now();
    const seen = yield* scanner("look", afresh, isRescuing);
    const { differences, fault, isTooLarge, repositories: found, written } = seen;
    if (isTooLarge) retryAt = at + RETRY_MS;
    if (isTooLarge) return giveUp(`the project has more than ${maxFiles} files (snapshots.maxFiles)`);
    if (fault !== undefined) yield* store.complain({ message: fault });
    if (differences.some(({ path }) => baseName(path) === ".gitignore")) gitIgnores.invalidate();
    isReady = true;
    gap = undefined;
    nested = found;
    lookedAt = at;
    store.growth.bytes += written;
    last = { at, until: journals.now() };
    yield* attribution.absorb({ from, ...last, differences });
    return true;
  });

  const lookAtRescued = Effect.gen(function* () {
    const from = lookedAt;
    const at = journals.now();
    const { differences, written } = yield* scanner("lookAtRescued");
    lookedAt = at;
    store.growth.bytes += written;
    yield* attribution.absorb({ from, at, until: journals.now(), differences });
    return false;
  });

  const rescue = Effect.fnUntraced(function* (request: RescueRequest) {
    yield* attachIfDue;
    if (!isReady && !isRescuing) lookedAt = journals.now();
    const wasRescuing = isRescuing;
    isRescuing = true;
    const rescued = yield* scanner("rescue", request, wasRescuing);
    if (rescued.fault !== undefined) yield* store.complain({ message: rescued.fault });
    store.growth.bytes += rescued.written;
    return rescued;
  });

  const updateRules = Effect.gen(function* () {
    const rules = yield* gitIgnores.changed([...new Set([...nested, ...workingTrees])], workingTrees);
    if (rules !== undefined) yield* scanner("setRules", rules);
    return rules !== undefined;
  });

  const snapshot = Effect.fnUntraced(function* (run?: string, head?: string) {
    if (!isReady || attachment?.id === undefined) return false;
    const tree = yield* Effect.catch(scanner("snapshot"), (fault) => Effect.as(store.complain(fault), undefined));
    if (tree !== undefined) yield* journals.note({ t: "snapshot", at: journals.now(), tree, run, head });
    return true;
  });

  const cover = Effect.fnUntraced(function* (found: ReadonlyArray<string>) {
    const added = isReady ? found.filter((top) => !nested.includes(top) && !workingTrees.includes(top)) : [];
    if (added.length === 0) return;
    workingTrees = [...workingTrees, ...added];
    if (yield* updateRules) yield* look(false);
  });

  const survey = Effect.fnUntraced(function* (run: string | undefined) {
    if (!isReady) gitIgnores.forget();
    // The scanner starts, and loads the last snapshot, while git answers.
    const attached = yield* Effect.forkChild(attachIfDue);
    yield* updateRules;
    yield* Fiber.join(attached);
    const top = repository ?? (nested.includes(root) ? root : undefined);
    const head = yield* Effect.forkChild(top === undefined ? Effect.undefined : git.head(top));
    // The look may itself find new repositories and ignore files.
    if (!(yield* look(true)) || ((yield* updateRules) && !(yield* look(true)))) return false;
    return yield* snapshot(run, yield* Fiber.join(head));
  });

  const lastLook = (): LookTimes | undefined => (isReady && !isDistrusted ? last : undefined);
  const lookSince = (time: number): Effect.Effect<boolean> =>
    exclusively(
      Effect.suspend(() => {
        if (!isReady) return isRescuing ? lookAtRescued : Effect.succeed(false);
        return (lastLook()?.at ?? time) > time ? Effect.succeed(true) : look(false);
      }),
    );

  return Observer.of({
    scanner,
    isReady: () => isReady,
    gap: () => gap,
    survey: (run) => (isHome || journals.now() < retryAt ? Effect.void : Effect.asVoid(exclusively(survey(run)))),
    look: Effect.suspend(() => lookSince(journals.now())),
    lookSince,
    lastLook,
    rescue: (request) =>
      Effect.map(
        exclusively(rescue(request)),
        (rescued) => rescued || { saved: [], unsaved: [], spared: [], written: 0, fault: gap },
      ),
    release: () => void (isRescuing = false),
    cover: (found) => Effect.asVoid(exclusively(cover(found))),
    audit: Effect.suspend(() => (isReady ? Effect.ignore(scanner("audit")) : Effect.void)),
    snapshot: Effect.asVoid(exclusively(snapshot())),
    distrust: Effect.sync(() => (isDistrusted = true)),
  });
});
