// What the library's layers share: their choice of parts, their complaints about options, and how each is built.
import * as Context from "effect/Context";
import * as Data from "effect/Data";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Option from "effect/Option";
import * as Scope from "effect/Scope";
import { type Part, partNamed, PARTS } from "../domain/settings/parts.ts";
import { Commands, commandsLayer } from "./commands/commands.ts";
import { HostEvents, hostEventsLayer } from "./hosting/host-events.ts";
import { Review, reviewLayer } from "./hosting/review.ts";
import type { Foundation } from "./foundation.ts";
import type { AllParts } from "./layer.ts";
import type { Hasher } from "./ports/hasher.ts";
import type { User } from "./ports/user.ts";
import { Undo, undoLayer } from "./checkpoints/undo/undo.ts";
import { Belay } from "./pipeline/belay.ts";
import { Environment } from "./ports/environment.ts";
import { Files } from "./ports/files.ts";
import { Subprocess } from "./ports/subprocess.ts";
import { Settings } from "./project/settings.ts";
import { Warnings } from "./session/warnings.ts";

/** What `nodeBelay` and `testBelay` provide. */
export type BelayServices = Belay | Undo | Files | Subprocess;

/** What every layer of pi-belay provides besides, for a host that wants more than the pipeline. */
export type HostServices = Commands | HostEvents | Review;

export interface EmbeddingOptions {
  /** Only these parts, whatever the settings say. */
  readonly parts?: ReadonlyArray<Part> | undefined;
}

/** The message names each option that is wrong. */
export class OptionsError extends Data.TaggedError("OptionsError")<{ readonly message: string }> {}

const describe = (problem: string): string => `pi-belay options: ${problem}`;

/** @internal */
export function refuseOptions(problems: ReadonlyArray<string>): Effect.Effect<void> {
  return problems.length === 0
    ? Effect.void
    : Effect.die(new OptionsError({ message: problems.map(describe).join("\n") }));
}

/** @internal */
export const directoryProblems: Effect.Effect<ReadonlyArray<string>, never, Environment | Files> = Effect.gen(
  function* () {
    const { launchDirectory } = yield* Environment;
    return yield* Effect.match((yield* Files).stat(launchDirectory), {
      onFailure: ({ message }) => [`directory: ${message}`],
      onSuccess: (info) =>
        info?.kind === "directory"
          ? []
          : [`directory: ${launchDirectory} ${info === undefined ? "does not exist" : "is not a directory"}`],
    });
  },
);

/** @internal */
export function warnOfOptions(
  problems: ReadonlyArray<string>,
): Layer.Layer<never, never, Environment | Files | Warnings> {
  return Layer.effectDiscard(
    Effect.gen(function* () {
      const warnings = yield* Warnings;
      for (const problem of [...problems, ...(yield* directoryProblems)]) yield* warnings.once(describe(problem));
    }),
  );
}

/** @internal The public services alone, so that nothing of one project reaches a layer that is built inside it. */
export function embedded({
  parts,
}: EmbeddingOptions): Layer.Layer<
  BelayServices | HostServices,
  never,
  AllParts | Environment | Files | Foundation | Hasher | Subprocess | User
> {
  const choose = Effect.gen(function* () {
    const settings = yield* Settings;
    if (parts !== undefined) for (const part of PARTS) settings.setOn(part, parts.map(partNamed).includes(part));
    return Context.pick(
      Belay,
      Undo,
      Files,
      Subprocess,
      Commands,
      HostEvents,
      Review,
    )(yield* Effect.context<BelayServices | HostServices>());
  });
  return Layer.provide(Layer.effectContext(choose), [undoLayer, commandsLayer, hostEventsLayer, reviewLayer]);
}

/**
 * @internal Effect would reuse a layer that was built further out, or for another key of a `LayerMap`. Only the uses
 * within one graph of layers, which has one memo map and one scope around it, may share a conversation.
 */
export function oncePerBuild<Services>(layer: Layer.Layer<Services>): Layer.Layer<Services> {
  const builds = new WeakMap<Layer.MemoMap, WeakMap<object, Layer.Layer<Services>>>();
  return Layer.fromBuild((memoMap, scope) =>
    Effect.flatMap(Effect.serviceOption(Scope.Scope), (around) => {
      const key = Option.getOrElse(around, () => memoMap);
      const byScope = builds.get(memoMap) ?? new WeakMap<object, Layer.Layer<Services>>();
      const own = byScope.get(key) ?? Layer.suspend(() => Layer.fresh(layer));
      builds.set(memoMap, byScope.set(key, own));
      return Layer.buildWithMemoMap(own, memoMap, scope);
    }),
  );
}
