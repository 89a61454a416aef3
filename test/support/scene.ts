// A test in which an agent works in a project in memory, under all six parts.
import { it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import type { NodeFoundation } from "../../src/layers/node/foundation.ts";
import { testServices } from "../../src/layers/testing/test-belay.ts";
import type { TestOptions } from "../../src/layers/testing/foundation.ts";
import type { AllParts } from "../../src/services/layer.ts";
import { makeAgent } from "./agent.ts";
import type { Outcome, ScriptedCall } from "./calls.ts";

type Scene = ReturnType<typeof testServices> & Effect.Success<ReturnType<typeof makeAgent>>;
type Options = TestOptions & { readonly others?: (call: ScriptedCall) => Outcome };

export function play(
  options: Options,
  body: (scene: Scene) => Generator<Effect.Effect<unknown, unknown, AllParts | NodeFoundation>>,
) {
  const project = testServices(options);
  return Effect.flatMap(makeAgent(project, options.others), (agent) =>
    Effect.gen(() => body({ ...project, ...agent })),
  ).pipe(Effect.provide(project.layer));
}

export const scene = (name: string, ...rest: Parameters<typeof play>) => it.effect(name, () => play(...rest));

export const errors = (outcomes: ReadonlyArray<Outcome>) => outcomes.map(({ isError }) => isError);
