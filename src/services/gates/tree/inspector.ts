import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { CheckResult } from "../../../domain/gates/check-output.ts";
import type { Drafts } from "../../../domain/gates/draft.ts";
import type { Finding } from "../../../domain/gates/report.ts";
import type { Fault } from "../../ports/fault.ts";
import { Settings } from "../../project/settings.ts";
import { draft, type DraftRequest } from "../drafts/draft.ts";
import { type Judging, judging } from "../judge/judge.ts";
import { checkSince } from "./check-since.ts";
import { checkProject, errorsAround } from "./check.ts";
import { graph, type Graph } from "./graph.ts";
import type { OnProgress } from "./walk.ts";
import { providerOf } from "../../ports/provider.ts";

/** Without a `base`, a check finds every import violation, old or new. */
export interface CheckRequest {
  /** A git revision. All gates judge the change from it to the working tree, by the contracts at that revision. */
  readonly base?: string | undefined;
  /** With `base`: descriptors may change, and the new ones judge. */
  readonly allowContractChanges?: boolean | undefined;
}

export const settingsErrors: Effect.Effect<Array<Finding>, never, Settings> = Settings.useSync(({ problems }) =>
  problems.map((problem) => ({ ...problem, isError: true })),
);

/** Contracts over a whole project: checking it, drafting its descriptors and drawing its modules. */
export class Inspector extends Context.Service<
  Inspector,
  {
    check(request?: CheckRequest, progress?: OnProgress): Effect.Effect<CheckResult, Fault>;
    /** What cannot be read in the descriptors that apply to a path. */
    errorsAround(path: string): Effect.Effect<Array<Finding>, Fault>;
    /** Writes descriptors that today's imports keep. If one of the directories cannot be a module, it writes none. */
    draft(request: DraftRequest, progress?: OnProgress): Effect.Effect<Drafts, Fault>;
    /** The lines of a Mermaid flowchart. A package appears only where importing it is a violation. */
    graph(progress?: OnProgress): Effect.Effect<Graph, Fault>;
  }
>()("pi-belay/Inspector") {}

const make = Effect.gen(function* () {
  const provided = yield* providerOf<Judging>();
  return Inspector.of({
    check: Effect.fnUntraced(function* ({ base, allowContractChanges = false } = {}, progress) {
      const checking = base === undefined ? checkProject(progress) : checkSince(base, allowContractChanges, progress);
      const found = yield* provided(checking);
      return { ...found, findings: [...(yield* provided(settingsErrors)), ...found.findings] };
    }),
    errorsAround: (path) => provided(errorsAround(path)),
    draft: (...args) => provided(draft(...args)),
    graph: (...args) => provided(graph(...args)),
  });
});

export const inspectorLayer = Layer.effect(Inspector, make).pipe(Layer.provide(judging));
