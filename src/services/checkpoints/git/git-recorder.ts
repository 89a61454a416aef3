// Records what a call does to git. A command that runs git is read before and after. For any other, a few stats tell
// whether git has moved, so it costs no process.
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import type * as Scope from "effect/Scope";
import { changingCommands } from "../../../domain/checkpoints/git/commands.ts";
import { droppedStashes, type GitRefs, type GitState, sameCheckout } from "../../../domain/checkpoints/git/state.ts";
import { stepsOf, type UntimedStep } from "../../../domain/checkpoints/git/steps.ts";
import { child, isWithin } from "../../../domain/paths/paths.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { gitDirectories } from "../../project/git-directories.ts";
import { peek } from "../../project/peek.ts";
import { Project } from "../../project/project.ts";
import type { Settings } from "../../project/settings.ts";
import { savePack, type GitStateNeeds, readRefs } from "./read-state.ts";
import { repositoryAround } from "./repositories.ts";
import { type GitCall, watchCommands } from "./watch-commands.ts";
import { providerOf } from "../../ports/provider.ts";

const MOST_REPOSITORIES = 8;
/** The first five change with HEAD or the stash. The others change with any branch or tag in their directory. */
const WATCHED = {
  own: ["HEAD", "logs/HEAD", "reftable/tables.list"],
  common: ["logs/refs/stash", "reftable/tables.list", "packed-refs", "refs/heads", "refs/tags"],
};
const OF_HEAD_AND_STASH = 5;

export interface GitFindings {
  readonly steps: ReadonlyArray<UntimedStep>;
  readonly hasMovedUnasked: boolean;
  /** The files that git wrote. */
  readonly changedFiles: ReadonlySet<string>;
  /** The files that had uncommitted changes, and have none now. */
  readonly setBack: ReadonlySet<string>;
}

export interface GitRecorder {
  /** Reads the project's refs in the background if they have changed, for the sake of a script that then moves them. */
  readonly refresh: Effect.Effect<void>;
  /** Run this before a call, and the effect that it gives after the call. */
  watch(call: GitCall): Effect.Effect<Effect.Effect<GitFindings>>;
}

type Needs = GitStateNeeds | Project | Settings;
const NOTHING: GitFindings = { steps: [], hasMovedUnasked: false, changedFiles: new Set(), setBack: new Set() };

const stampsOf = Effect.fnUntraced(function* (repository: string) {
  const files = yield* Files;
  const { own, common } = yield* gitDirectories(repository);
  const paths = [...WATCHED.own.map((name) => child(own, name)), ...WATCHED.common.map((name) => child(common, name))];
  const stamps = Effect.forEach(paths, (path) =>
    Effect.map(peek(files, path), (info) => `${info?.inode} ${info?.size} ${info?.modifiedAt}`),
  );
  const identity = Effect.map(peek(files, child(common, "objects")), (info) => info && `${info.inode} ${info.bornAt}`);
  return { stamps, identity };
});

const movesHeadOrStash = ({ unsure, head, stash }: UntimedStep): boolean =>
  unsure === true && (!sameCheckout(head.before, head.after) || stash !== undefined);

export const makeGitRecorder: Effect.Effect<GitRecorder, never, Needs | Scope.Scope> = Effect.gen(function* () {
  const provided = yield* providerOf<Needs>();
  const scope = yield* Effect.scope;
  const project = yield* Project;
  const home = project.repository ?? project.root;
  /** The refs of the project's own repository as they were last read, and the stamps from then. */
  let known: { readonly stamps: string; readonly refs: Effect.Effect<GitRefs | undefined> } | undefined;

  const refresh = Effect.gen(function* () {
    const { stamps, identity } = yield* stampsOf(home);
    const now = (yield* stamps).join();
    if (now === known?.stamps || (yield* identity) === undefined) return;
    const reading = yield* Effect.forkIn(
      Effect.orElseSucceed(readRefs(home), () => undefined),
      scope,
    );
    known = { stamps: now, refs: Fiber.join(reading) };
  });

  /** For a call that runs no git by its text. Whatever moved is unsure. */
  const watchStamps = Effect.fnUntraced(function* (caption: string) {
    const { stamps } = yield* stampsOf(home);
    const earlier = yield* stamps;
    return Effect.gen(function* () {
      const later = yield* stamps;
      if (later.join() === earlier.join()) return NOTHING;
      const isCurrent = known?.stamps === earlier.join();
      const before = yield* known?.refs ?? Effect.undefined;
      yield* refresh;
      const after = yield* known?.refs ?? Effect.undefined;
      if (before === undefined || after === undefined) return NOTHING;
      const asState = (refs: GitRefs): GitState => ({ ...refs, staged: [], operation: new Map() });
      const states = { before: asState(before), after: asState(after) };
      const found = stepsOf({ repository: home, command: caption, commands: [], ...states });
      // If the user moved git between calls, `before` is older than this call, and the stamps must confirm the move.
      const hasMoved =
        isCurrent || later.slice(0, OF_HEAD_AND_STASH).join() !== earlier.slice(0, OF_HEAD_AND_STASH).join();
      const steps = yield* Effect.forEach(hasMoved ? found : [], (step) => {
        const dropped = droppedStashes(step).map(({ id }) => id);
        return Effect.map(savePack(home, dropped, "refs"), (pack) => ({ ...step, pack }));
      });
      return { ...NOTHING, steps, hasMovedUnasked: steps.some(movesHeadOrStash) };
    });
  });

  const watchOne = Effect.fnUntraced(function* (repository: string, call: GitCall) {
    const { stamps, identity } = yield* stampsOf(repository);
    const was = yield* identity;
    const finish = yield* watchCommands(repository, call);
    return Effect.gen(function* () {
      // After `rm -rf .git && git init` it is another repository, and rescue holds the old one.
      if ((yield* identity) !== was) return { steps: [], written: [], setBack: [] };
      const now = (yield* stamps).join();
      const found = yield* finish;
      const refs = { ...found.state, head: { ...found.state.head, operation: undefined } };
      if (repository === home) known = { stamps: now, refs: Effect.succeed(refs) };
      else yield* refresh;
      return found;
    });
  });

  const watch = Effect.fnUntraced(function* (
    call: GitCall,
  ): Effect.fn.Return<Effect.Effect<GitFindings, Fault, Needs>, Fault, Needs> {
    const placed = yield* Effect.forEach(changingCommands(call.commands).length === 0 ? [] : call.commands, (command) =>
      Effect.map(repositoryAround(command.directory ?? home), (repository) => ({ command, repository })),
    );
    const groups = [...Map.groupBy(placed, ({ repository }) => repository)].flatMap(([repository, group]) =>
      repository !== undefined && (repository === home || isWithin(project.root, repository))
        ? [[repository, { ...call, commands: group.map(({ command }) => command) }] as const]
        : [],
    );
    if (groups.length === 0) return yield* watchStamps(call.caption);
    const ends = yield* Effect.forEach(groups.slice(0, MOST_REPOSITORIES), ([repository, own]) =>
      watchOne(repository, own),
    );
    return Effect.map(Effect.all(ends), (found) => {
      const steps = found.flatMap((one) => one.steps);
      return {
        steps,
        hasMovedUnasked: steps.some(movesHeadOrStash),
        changedFiles: new Set(found.flatMap(({ written }) => written)),
        setBack: new Set(found.flatMap(({ setBack }) => setBack)),
      };
    });
  });

  return {
    refresh: provided(refresh),
    watch: (call) =>
      provided(Effect.catch(watch(call), () => watchStamps(call.caption))).pipe(
        // If git cannot say what it did, no change of the files can be told from what it brought.
        Effect.map((end) => Effect.orElseSucceed(provided(end), () => ({ ...NOTHING, hasMovedUnasked: true }))),
      ),
  };
});
