import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Tracer from "effect/Tracer";
import { testBelay } from "../../../src/layers/testing/index.ts";
import { Undo } from "../../../src/services/index.ts";
import { makeAgent } from "../../support/agent.ts";
import { write } from "../../support/calls.ts";

it.effect("an embedder's tracer sees each part's step, under the call that it belongs to", () => {
  const project = testBelay();
  const seen = new Set<string>();
  const tracer = Tracer.make({
    span: (options) => {
      const parent = Option.getOrUndefined(options.parent);
      seen.add(`${parent?._tag === "Span" ? parent.name : ""} > ${options.name}`);
      return new Tracer.NativeSpan(options);
    },
  });
  return Effect.gen(function* () {
    const agent = yield* makeAgent(project);
    yield* agent.run(write("a", "1"));
    yield* (yield* Undo).undo(agent.runs, { yes: true });
    expect([...seen]).toEqual(
      expect.arrayContaining([
        ...["loop.check", "gates.check", "freshness.check", "rules.check", "checkpoints.checkpoint", "rtk.rewrite"].map(
          (step) => `Belay.beforeCall > ${step}`,
        ),
        "Belay.afterCall > rules.delivery",
        "agent > Undo.undo",
      ]),
    );
  }).pipe(Effect.withSpan("agent"), Effect.withTracer(tracer), Effect.provide(project.layer), Effect.withSpan("build"));
});
