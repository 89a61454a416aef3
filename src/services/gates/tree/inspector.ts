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

/** Contracts over a whole project: checking it, drafting its descriptors and drawing its modules. */
export class Inspector extends Context.Service<
  Inspector,
  {
    /** Every import violation, old or new. */
    check(progress?: Progress): Effect.Effect<CheckResult, Fault>;
    /**
     * What the gates say of the change from a revision to the working tree. The contracts at the revision judge, unless
     * `allowContractChanges` frees the descriptors and lets the new ones judge.
     */
    checkSince(revision: string, allowContractChanges: boolean, progress?: Progress): Effect.Effect<CheckResult, Fault>;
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
        check: (...args) => provide(check(...args)),
        checkSince: (...args) => provide(checkSince(...args)),
        errorsAround: (path) => provide(errorsAround(path)),
        draft: (...args) => provide(draft(...args)),
        graph: (...args) => provide(graph(...args)),
      });
    }),
  ).pipe(Layer.provide(judging));
}
