import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type Drafting, makeDrafting } from "./draft.ts";
import { type JudgeNeeds, makeJudge } from "../judge/judge.ts";
import { makeModuleGraph, type ModuleGraph } from "./graph.ts";
import { makeTreeCheck, type TreeCheck } from "./check.ts";

/** Contracts over a whole project: checking it, drafting its descriptors and drawing its modules. */
export class Inspector extends Context.Service<Inspector, TreeCheck & Drafting & ModuleGraph>()("pi-belay/Inspector") {
  static readonly layer: Layer.Layer<Inspector, never, JudgeNeeds> = Layer.effect(
    Inspector,
    Effect.gen(function* () {
      const judge = yield* makeJudge;
      return Inspector.of({
        ...(yield* makeTreeCheck(judge)),
        ...(yield* makeDrafting(judge.modules)),
        ...(yield* makeModuleGraph(judge.modules)),
      });
    }),
  );
}
