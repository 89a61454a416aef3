import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { CheckResult } from "../../../domain/gates/check-output.ts";
import type { Drafts } from "../../../domain/gates/draft.ts";
import type { Finding } from "../../../domain/gates/report.ts";
import { Environment } from "../../ports/environment.ts";
import type { Fault } from "../../ports/fault.ts";
import type { Files } from "../../ports/files.ts";
import { Git } from "../../ports/git.ts";
import { Hasher } from "../../ports/hasher.ts";
import type { ProjectFiles } from "../../project/project-files.ts";
import type { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import type { Warnings } from "../../session/warnings.ts";
import type { Sources } from "../../source/sources.ts";
import { draft, type DraftRequest } from "../drafts/draft.ts";
import { JUDGING, judging } from "../judge/judge.ts";
import { providerOf } from "../provider.ts";
import { checkSince } from "./check-since.ts";
import { check, errorsAround } from "./check.ts";
import { graph, type Graph } from "./graph.ts";
import type { Progress } from "./walk.ts";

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
    check(request?: CheckRequest, progress?: Progress): Effect.Effect<CheckResult, Fault>;
    /** What cannot be read in the descriptors that apply to a path. */
    errorsAround(path: string): Effect.Effect<Array<Finding>, Fault>;
    /** Writes descriptors that today's imports keep. If one of the directories cannot be a module, it writes none. */
    draft(request: DraftRequest, progress?: Progress): Effect.Effect<Drafts, Fault>;
    /** The lines of a Mermaid flowchart. A package appears only where importing it is a violation. */
    graph(progress?: Progress): Effect.Effect<Graph, Fault>;
  }
>()("pi-belay/Inspector") {
  static readonly layer: Layer.Layer<
    Inspector,
    never,
    Environment | Files | Git | Hasher | Project | ProjectFiles | Settings | Sources | Warnings
  > = Layer.effect(
    Inspector,
    Effect.gen(function* () {
      const provide = yield* providerOf(...JUDGING, Environment, Git, Hasher, Settings);
      return Inspector.of({
        check: Effect.fnUntraced(function* ({ base, allowContractChanges = false } = {}, progress) {
          const found = yield* provide(
            base === undefined ? check(progress) : checkSince(base, allowContractChanges, progress),
          );
          return { ...found, findings: [...(yield* provide(settingsErrors)), ...found.findings] };
        }),
        errorsAround: (path) => provide(errorsAround(path)),
        draft: (...args) => provide(draft(...args)),
        graph: (...args) => provide(graph(...args)),
      });
    }),
  ).pipe(Layer.provide(judging));
}
