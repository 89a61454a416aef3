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
import {
  type Look,
  type Rescued,
  type RescueRequest,
  type ScanError,
  type Scanner,
  TreeScanner,
} from "../../ports/tree-scanner.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import { Exclusions } from "../store/exclusions.ts";
import { Journals } from "../store/journals.ts";
import { GitIgnores } from "./git-ignores.ts";
import { Store } from "../store/store.ts";
import { Attribution, type LookKind } from "./attribution.ts";
import { MOST_RESCUED_FILES } from "../../../domain/checkpoints/record/rescue.ts";
import {
  firstSight,
  gapOf,
  isRescuing,
  sightAfter,
  type SightEvent,
} from "../../../domain/checkpoints/record/sight.ts";

export class Observer extends Context.Service<
  Observer,
  {
    readonly scanner: Scanner;
    /** Gives the scanner the store, for work on the store that needs no look. */
    readonly attach: Effect.Effect<void>;
    isReady(): boolean;
    /** Why the project as a whole cannot be covered, if the last attempt showed that. */
    gap(): string | undefined;
    /** Looks under the ignore rules of the moment, and saves the result as the baseline of a run. */
    survey(run: string | undefined): Effect.Effect<void>;
    /** Looks at the whole project. It gives false if it could not, as before the first survey. */
    readonly look: Effect.Effect<boolean>;
    /** Like `look`, at these paths alone and with no walk. */
    lookAt(paths: ReadonlyArray<string>): Effect.Effect<boolean>;
    /** Like `look`, but one that began after `time` will do. */
    lookSince(time: number): Effect.Effect<boolean>;
    /** The last look at the whole project, unless it can no longer be relied on. */
    lastLook(): LookTimes | undefined;
    /** Saves what a command endangers. Looks follow those paths until `release`, even in a project they cannot see. */
    rescue(request: RescueRequest): Effect.Effect<Rescued>;
    release(): void;
    /** From now on, looks also cover each git working tree in an ignored place in which a call has named a path. */
    readonly coverNamed: Effect.Effect<void>;
    /** Finds what the watcher missed, for the next look. Looks go on meanwhile. */
    readonly audit: Effect.Effect<void>;
    /** Saves the last look, which lets a sweep take what came before it. */
    readonly snapshot: Effect.Effect<void>;
    /** Sees to it that the next look saves every file again. */
    readonly distrust: Effect.Effect<void>;
  }
>()("pi-belay/Observer") {}

const make = Effect.gen(function* () {
  const attribution = yield* Attribution;
  const journals = yield* Journals;
  const store = yield* Store;
  const { agentDirectory, home, variables } = yield* Environment;
  const { root } = yield* Project;
  const gitIgnores = yield* GitIgnores;
  const scope = yield* Effect.scope;
  const { maxFileMB, maxFiles, rescueMB } = (yield* Settings).config.checkpoints;
  const skipped = isWithin(agentDirectory, root)
    ? [parent(store.directory), child(agentDirectory, "sessions")]
    : [agentDirectory];
  const maxWatches = Number(/^\d+$/.exec(variables["PI_BELAY_WATCH"] ?? "")?.[0] ?? Infinity);
  const scanner = yield* (yield* TreeScanner).open({
    root,
    skipped,
    exclude: (yield* Exclusions).all,
    maxFileBytes: maxFileMB * MB,
    maxFiles,
    ignoredBudget: { bytes: rescueMB * MB, files: MOST_RESCUED_FILES },
    maxWatches,
  });
  const lock = yield* Semaphore.make(1);
  let sight = firstSight(isWithin(root, home) || parent(root) === root);
  /** What the scanner has been told. One that has failed may be a new one, which knows no store. */
  let told: { readonly store?: { readonly id: string | undefined }; readonly mustDistrust?: true } = {};

  const happened = (event: SightEvent): void => void (sight = sightAfter(sight, event));
  const giveUp = (_tag: "Failed" | "FoundTooLarge", why: string): false => {
    happened({ _tag, why, at: journals.now() });
    told = {};
    return false;
  };

  const exclusively = <A>(work: Effect.Effect<A, ScanError>): Effect.Effect<A | false> =>
    lock
      .withPermit(
        Effect.catch(work, ({ message }) => Effect.sync(() => giveUp("Failed", `the scan failed: ${message}`))),
      )
      .pipe(Effect.forkIn(scope, { startImmediately: true }), Effect.flatMap(Fiber.join));

  const attachIfDue = Effect.gen(function* () {
    const id = yield* journals.wake;
    if (told.store !== undefined && id === told.store.id) return;
    const tree = id === undefined || sight._tag === "Ready" ? undefined : yield* journals.lastSnapshot;
    // Named in our journal before it is read, so that no sweep takes it from under us.
    if (tree !== undefined) yield* journals.note({ t: "snapshot", at: journals.now(), tree });
    yield* scanner("attach", id === undefined ? undefined : store.directory, tree);
    told = { ...told, store: { id } };
  });

  const noteWrites = ({ written, fault }: Pick<Look, "written" | "fault">): Effect.Effect<void> => {
    store.growth.bytes += written;
    return fault === undefined ? Effect.void : store.complain({ message: fault });
  };

  const look = Effect.fnUntraced(function* (
    kind: LookKind,
    only?: ReadonlyArray<string>,
  ): Effect.fn.Return<boolean, ScanError> {
    yield* attachIfDue;
    const { mustDistrust, ...rest } = told;
    told = rest;
    if (mustDistrust) yield* scanner("distrust");
    const from = sight._tag === "Ready" ? sight.last.at : 0;
    const at = journals.now();
    const uncopied = attribution.uncopied(kind);
    const seen = yield* scanner("look", { afresh: kind === "survey", keepsRescued: isRescuing(sight), only, uncopied });
    const { differences, repositories } = seen;
    if (seen.isTooLarge)
      return giveUp("FoundTooLarge", `the project has more than ${maxFiles} files (checkpoints.maxFiles)`);
    yield* noteWrites(seen);
    if (differences.some(({ path }) => baseName(path) === ".gitignore")) gitIgnores.invalidate();
    const times = { at, until: journals.now() };
    if (kind !== "part") happened({ _tag: "Looked", times, repositories });
    const rested = yield* attribution.absorb({ kind, from, ...times, differences });
    return rested.length === 0 || (yield* look("part", rested));
  });

  const lookAtRescued = Effect.fnUntraced(function* (from: number) {
    const at = journals.now();
    const seen = yield* scanner("lookAtRescued");
    happened({ _tag: "LookedAtRescued", at });
    yield* noteWrites(seen);
    yield* attribution.absorb({ kind: "part", from, at, until: journals.now(), differences: seen.differences });
    return false;
  });

  const rescue = Effect.fnUntraced(function* (request: RescueRequest) {
    yield* attachIfDue;
    const wasRescuing = isRescuing(sight);
    happened({ _tag: "Rescued", at: journals.now() });
    return yield* Effect.tap(scanner("rescue", request, wasRescuing), noteWrites);
  });

  const repositories = (): ReadonlyArray<string> => (sight._tag === "Ready" ? sight.repositories : []);

  const updateRules = Effect.gen(function* () {
    const rules = yield* gitIgnores.changed(repositories());
    if (rules !== undefined) yield* scanner("setRules", rules);
    return rules !== undefined;
  });

  const snapshot = Effect.fnUntraced(function* (run?: string, ended?: ReadonlyArray<string>) {
    if (sight._tag !== "Ready" || told.store?.id === undefined) return false;
    const tree = yield* Effect.catch(scanner("snapshot"), (fault) => Effect.as(store.complain(fault), undefined));
    if (tree !== undefined) yield* journals.note({ t: "snapshot", at: journals.now(), tree, run, ended });
    return true;
  });

  const cover = Effect.fnUntraced(function* (found: ReadonlyArray<string>) {
    const ignored = sight._tag === "Ready" ? found.filter((top) => !repositories().includes(top)) : [];
    if (gitIgnores.addWorkingTrees(ignored) && (yield* updateRules)) yield* look("whole");
  });

  const survey = Effect.fnUntraced(function* (run: string | undefined) {
    const isFirst = sight._tag !== "Ready";
    if (isFirst) gitIgnores.forget();
    // The scanner starts, and loads the last snapshot, while git answers.
    const attached = yield* Effect.forkChild(attachIfDue);
    yield* updateRules;
    yield* Fiber.join(attached);
    const ended = isFirst ? yield* journals.abandoned : [];
    // The look may itself find new repositories and ignore files.
    if (!(yield* look("survey")) || ((yield* updateRules) && !(yield* look("survey")))) return false;
    return yield* snapshot(run, ended.length === 0 ? undefined : ended);
  });

  const lastLook = (): LookTimes | undefined => (sight._tag === "Ready" && !told.mustDistrust ? sight.last : undefined);
  const ifReady = (work: () => Effect.Effect<boolean, ScanError>): Effect.Effect<boolean> =>
    exclusively(
      Effect.suspend(() => {
        if (sight._tag === "Ready") return work();
        return sight._tag === "RescueOnly" ? lookAtRescued(sight.lookedAt) : Effect.succeed(false);
      }),
    );
  const lookSince = (time: number): Effect.Effect<boolean> =>
    ifReady(() => ((lastLook()?.at ?? time) > time ? Effect.succeed(true) : look("whole")));

  return Observer.of({
    scanner,
    attach: Effect.asVoid(exclusively(attachIfDue)),
    isReady: () => sight._tag === "Ready",
    gap: () => gapOf(sight)?.why,
    survey: (run) =>
      journals.now() < (gapOf(sight)?.retryAt ?? 0) ? Effect.void : Effect.asVoid(exclusively(survey(run))),
    look: Effect.suspend(() => lookSince(journals.now())),
    lookAt: (paths) => ifReady(() => look("part", paths)),
    lookSince,
    lastLook,
    rescue: (request) =>
      Effect.map(
        exclusively(rescue(request)),
        (rescued) => rescued || { saved: [], unsaved: [], spared: [], written: 0, fault: gapOf(sight)?.why },
      ),
    release: () => happened({ _tag: "Released", at: journals.now() }),
    coverNamed: Effect.flatMap(gitIgnores.namedWorkingTrees, (found) =>
      found.length === 0 ? Effect.void : Effect.asVoid(exclusively(cover(found))),
    ),
    audit: Effect.suspend(() => (sight._tag === "Ready" ? Effect.ignore(scanner("audit")) : Effect.void)),
    snapshot: Effect.asVoid(exclusively(snapshot())),
    distrust: Effect.sync(() => void (told = { ...told, mustDistrust: true })),
  });
});

export const observerLayer = Layer.effect(Observer, make);
