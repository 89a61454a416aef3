// `init` and `check`, for the belay command and for /gates alike.
import * as Effect from "effect/Effect";
import { asText, type CheckResult } from "../../../domain/gates/check-output.ts";
import { draftReport, type Drafts } from "../../../domain/gates/draft.ts";
import type { Finding } from "../../../domain/gates/report.ts";
import { resolve } from "../../../domain/paths/paths.ts";
import { describeProblem } from "../../../domain/text/problem.ts";
import { Environment } from "../../ports/environment.ts";
import type { Fault } from "../../ports/fault.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import type { DraftRequest } from "../drafts/draft.ts";
import { Inspector } from "./inspector.ts";
import type { Progress } from "./walk.ts";

interface CheckRequest {
  readonly base: string | undefined;
  readonly allowContractChanges: boolean;
}

export const settingsErrors: Effect.Effect<Array<Finding>, never, Settings> = Settings.useSync(({ problems }) =>
  problems.map((problem) => ({ ...problem, isError: true })),
);

export const checkAsTyped = Effect.fnUntraced(function* (
  { base, allowContractChanges }: CheckRequest,
  progress?: Progress,
): Effect.fn.Return<CheckResult, Fault, Inspector | Settings> {
  const inspector = yield* Inspector;
  const found = yield* base === undefined
    ? inspector.check(progress)
    : inspector.checkSince(base, allowContractChanges, progress);
  return { ...found, findings: [...(yield* settingsErrors), ...found.findings] };
});

/** The directories start at the launch directory. */
export const draftAsTyped = Effect.fnUntraced(function* (
  request: DraftRequest,
  progress?: Progress,
): Effect.fn.Return<Drafts, Fault, Environment | Inspector | Settings> {
  const { launchDirectory } = yield* Environment;
  // A mistyped setting could put the drafts in the wrong place, or under the wrong name.
  const findings = yield* settingsErrors;
  if (findings.length > 0) return { written: [], kept: [], findings };
  const directories = request.directories.map((path) => resolve(launchDirectory, path));
  return yield* (yield* Inspector).draft({ ...request, directories }, progress);
});

/** The lines of `/gates check`. */
export const checkLines = Effect.fnUntraced(function* (
  request: CheckRequest,
  progress: Progress,
): Effect.fn.Return<Array<string>, Fault, Inspector | Project | Settings> {
  return asText(yield* checkAsTyped(request, progress), (yield* Project).show, (_, text) => text).split("\n");
});

/** The lines of `/gates init`. */
export const draftLines = Effect.fnUntraced(function* (
  request: DraftRequest,
  progress: Progress,
): Effect.fn.Return<Array<string>, Fault, Environment | Inspector | Project | Settings> {
  const drafts = yield* draftAsTyped(request, progress);
  const refused = drafts.written.length === 0 && drafts.findings.some(({ isError }) => isError);
  return [
    ...drafts.findings.map(describeProblem),
    ...(refused ? ["Nothing was drafted."] : draftReport(drafts, "/gates", (yield* Project).show)),
  ];
});
