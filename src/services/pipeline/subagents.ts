// A subagent shares the project, the contracts and the run. What it has seen and repeated is its own.
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as ScopedCache from "effect/ScopedCache";
import { freshnessLayer } from "../freshness/freshness.ts";
import { LoopBreaker, loopBreakerLayer } from "../loop/loop-breaker.ts";
import { rulesLayer } from "../rules/rules.ts";
import { Host } from "../session/host.ts";
import { modelContextLayer } from "../session/model-context.ts";
import { afterCallAndTurn, Belay, pipelineOf, Subagent } from "./belay.ts";

/** So many subagents keep their context. One that is forgotten must read its files again. */
const MOST_REMEMBERED = 64;

/** Folds the steps that a host cannot take into `beforeCall` and `afterCall`. */
const forHost = Effect.fnUntraced(function* (belay: Belay["Service"]) {
  const { hasTurns = true, addsOnlyToResults = false } = yield* Host;
  if (hasTurns && !addsOnlyToResults) return belay;
  return Belay.of({
    ...belay,
    // A host without turns cannot tell when a request goes to the model, so each call is a turn of its own.
    beforeCall: (call, applyEdit) => {
      const beginTurn = !hasTurns && call.parentId === undefined ? belay.beginTurn() : Effect.void;
      return Effect.andThen(beginTurn, belay.beforeCall(call, applyEdit));
    },
    afterCall: (id, result) => afterCallAndTurn(belay, id, result),
  });
});

const ofSubagent = Layer.effect(
  Belay,
  Effect.acquireRelease(Effect.flatMap(pipelineOf("subagent"), forHost), (belay) => belay.endRun),
).pipe(
  Layer.provideMerge(loopBreakerLayer),
  Layer.provide([freshnessLayer, rulesLayer]),
  Layer.provide(modelContextLayer),
  Layer.fresh,
);

const make = Effect.gen(function* () {
  const main = yield* Effect.flatMap(pipelineOf("main"), forHost);
  const subagents = yield* ScopedCache.make({
    capacity: MOST_REMEMBERED,
    lookup: (_name: string) => Layer.build(ofSubagent),
  });
  let runId = "";

  const asCaller = <A>(use: (belay: Belay["Service"], isMain: boolean) => Effect.Effect<A>): Effect.Effect<A> =>
    Effect.flatMap(Effect.service(Subagent), (name) =>
      name === undefined
        ? use(main, true)
        : Effect.flatMap(ScopedCache.get(subagents, name), (own) => use(Context.get(own, Belay), false)),
    );

  return Belay.of({
    beginRun: (prompt) =>
      asCaller(
        Effect.fnUntraced(function* (belay, isMain) {
          const run = yield* belay.beginRun(prompt);
          if (!isMain) return { ...run, id: runId };
          runId = run.id;
          for (const own of yield* ScopedCache.values(subagents)) Context.get(own, LoopBreaker).reset();
          return run;
        }),
      ),
    beginTurn: (marks) => asCaller((belay) => belay.beginTurn(marks)),
    beforeCall: (call, applyEdit) => asCaller((belay) => belay.beforeCall(call, applyEdit)),
    afterCall: (id, result) => asCaller((belay) => belay.afterCall(id, result)),
    skipCall: (call) => asCaller((belay) => belay.skipCall(call)),
    endTurn: asCaller((belay) => belay.endTurn),
    isLooping: asCaller((belay) => belay.isLooping),
    reminder: asCaller((belay, isMain) => (isMain ? belay.reminder : Effect.undefined)),
    endRun: asCaller(
      Effect.fnUntraced(function* (belay, isMain) {
        // A call that is left open would keep undo waiting.
        for (const own of isMain ? yield* ScopedCache.values(subagents) : []) yield* Context.get(own, Belay).endRun;
        yield* belay.endRun;
      }),
    ),
  });
});

/** The pipeline of the main agent, and one for each subagent that is named. */
export const pipeline = Layer.effect(Belay, make);
