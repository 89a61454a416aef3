// The commands that read the project's contracts and rule files.
import * as Effect from "effect/Effect";
import { type Reply, report } from "../../domain/commands/reply.ts";
import type { Given } from "../../domain/commands/verbs.ts";
import { asAnnotations, asJson, asText, checkRecord } from "../../domain/gates/check-output.ts";
import { draftReport } from "../../domain/gates/draft.ts";
import type { Finding } from "../../domain/gates/report.ts";
import { relative, resolve } from "../../domain/paths/paths.ts";
import { rulesAsJson, rulesReport } from "../../domain/rules/report.ts";
import { describeProblem } from "../../domain/text/problem.ts";
import { Gates } from "../gates/gates.ts";
import { Inspector, settingsErrors } from "../gates/tree/inspector.ts";
import { Environment } from "../ports/environment.ts";
import type { Fault } from "../ports/fault.ts";
import { Files } from "../ports/files.ts";
import { Project } from "../project/project.ts";
import type { Settings } from "../project/settings.ts";
import { Rules } from "../rules/rules.ts";
import type { CommandHost } from "./command-host.ts";

export type ProjectVerb = "check" | "init" | "explain" | "graph" | "ruleFiles";
type Needs = Environment | Files | Gates | Inspector | Project | Rules | Settings;
type Replying = Effect.fn.Return<Reply, Fault, Needs>;

const errorsIn = (findings: ReadonlyArray<Finding>): ReadonlyArray<Finding> =>
  findings.filter(({ isError }) => isError);

/** The findings stand apart from the lines, so that those can be piped. */
function withFindings(lines: ReadonlyArray<string>, findings: ReadonlyArray<Finding>): Reply {
  const problems = findings.map((one) => `${one.isError ? "" : "warning: "}${describeProblem(one)}`);
  return { ...report(lines), problems, status: errorsIn(findings).length > 0 ? "failed" : "done" };
}

const check = Effect.fnUntraced(function* (
  { flags }: Given,
  { progress, paint = (_, text) => text }: CommandHost,
): Replying {
  const project = yield* Project;
  const request = { base: flags.get("base"), allowContractChanges: flags.has("allow-contract-changes") };
  const record = checkRecord(yield* (yield* Inspector).check(request, progress), project);
  const errors = errorsIn(record.findings);
  const status = errors.length > 0 ? "failed" : record.violations.length > 0 ? "objection" : "done";
  if (flags.get("format") === "json") return { ...withFindings([asJson(record)], errors), status };
  if (flags.get("format") !== "github") return { status, lines: asText(record, paint) };
  const below = relative(project.repository ?? project.root, project.root);
  return { status, lines: asAnnotations(record, below ? `${below}/` : "") };
});

const init = Effect.fnUntraced(function* ({ operands, flags }: Given, { progress }: CommandHost): Replying {
  const [{ launchDirectory }, { commands, show }] = [yield* Environment, yield* Project];
  // A mistyped setting could put the drafts in the wrong place, or under the wrong name.
  const wrongSettings = yield* settingsErrors;
  const request = { directories: operands.map((path) => resolve(launchDirectory, path)), strict: flags.has("strict") };
  const drafts =
    wrongSettings.length > 0
      ? { written: [], kept: [], findings: wrongSettings }
      : yield* (yield* Inspector).draft(request, progress);
  const isRefused = drafts.written.length === 0 && errorsIn(drafts.findings).length > 0;
  return withFindings(isRefused ? ["Nothing was drafted."] : draftReport(drafts, commands, show), drafts.findings);
});

const explain = Effect.fnUntraced(function* ({ operands: [typed = "."] }: Given): Replying {
  const path = resolve((yield* Environment).launchDirectory, typed);
  const contracts = yield* (yield* Gates).report(path);
  const rules = yield* (yield* Rules).explain(yield* (yield* Files).realPath(path));
  const errors = [...(yield* settingsErrors), ...(yield* (yield* Inspector).errorsAround(path))];
  return withFindings([...contracts, "", ...rules], errors);
});

const graph = Effect.fnUntraced(function* (_: Given, { progress }: CommandHost): Replying {
  const { lines, findings } = yield* (yield* Inspector).graph(progress);
  return withFindings(lines, [...(yield* settingsErrors), ...findings]);
});

const ruleFiles = Effect.fnUntraced(function* ({ flags }: Given): Replying {
  const survey = yield* (yield* Rules).survey;
  const lines = flags.get("format") === "json" ? [rulesAsJson(survey)] : rulesReport(survey, () => false);
  return withFindings(lines, yield* settingsErrors);
});

export const PROJECT_VERBS: Readonly<
  Record<ProjectVerb, (given: Given, host: CommandHost) => Effect.Effect<Reply, Fault, Needs>>
> = { check, init, explain, graph, ruleFiles };
