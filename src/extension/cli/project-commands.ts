import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { asAnnotations, asJson, asText } from "../../domain/gates/check-output.ts";
import { draftReport } from "../../domain/gates/draft.ts";
import type { Finding } from "../../domain/gates/report.ts";
import { relative, resolve, shortPath } from "../../domain/paths/paths.ts";
import { describeProblem } from "../../domain/text/problem.ts";
import type { Fault } from "../../services/ports/fault.ts";
import { checkAsTyped, draftAsTyped, settingsErrors } from "../../services/gates/tree/commands.ts";
import type { DraftRequest } from "../../services/gates/drafts/draft.ts";
import { Gates } from "../../services/gates/gates.ts";
import { Inspector } from "../../services/gates/tree/inspector.ts";
import type { Progress } from "../../services/gates/tree/walk.ts";
import { Environment } from "../../services/ports/environment.ts";
import { Files } from "../../services/ports/files.ts";
import { ReadAhead, type OutlineReader } from "../../services/ports/read-ahead.ts";
import { Project } from "../../services/project/project.ts";
import { Rules } from "../../services/rules/rules.ts";
import type { Settings } from "../../services/project/settings.ts";
import type { CheckCommand, ProjectCommand } from "./arguments.ts";
import { rulesCommand } from "./rules.ts";
import { servicesIn } from "./services.ts";
import { EXIT, type Outcome, paint, progressLine } from "./terminal.ts";

type Services = Environment | Files | Gates | Inspector | Project | Rules | Settings;

const hasErrors = (findings: ReadonlyArray<Finding>): boolean => findings.some(({ isError }) => isError);

/** Findings go to standard error, so that the output can be piped. */
function outcome(lines: ReadonlyArray<string>, findings: ReadonlyArray<Finding>): Outcome {
  const told = findings.map((one) => `belay: ${one.isError ? "" : "warning: "}${describeProblem(one)}`);
  return { code: hasErrors(findings) ? EXIT.broken : EXIT.clean, stdout: lines.join("\n"), stderr: told.join("\n") };
}

const check = Effect.fnUntraced(function* ({ format, base, allowContractChanges }: CheckCommand, progress: Progress) {
  const project = yield* Project;
  const result = yield* checkAsTyped({ base, allowContractChanges }, progress);
  const code = hasErrors(result.findings) ? EXIT.broken : result.violations.length > 0 ? EXIT.violations : EXIT.clean;
  const name = (path: string): string => shortPath(project.root, path);
  switch (format) {
    case "text":
      return { code, stdout: asText(result, name, paint) };
    case "json":
      return {
        ...outcome(
          [asJson(result, name)],
          result.findings.filter(({ isError }) => isError),
        ),
        code,
      };
    case "github": {
      const below = relative(project.repository ?? project.root, project.root);
      return { code, stdout: asAnnotations(result, name, below ? `${below}/` : "") };
    }
  }
});

const init = Effect.fnUntraced(function* (request: DraftRequest, progress: Progress) {
  const drafts = yield* draftAsTyped(request, progress);
  return outcome(draftReport(drafts, "belay", (yield* Project).show), drafts.findings);
});

const explain = Effect.fnUntraced(function* (typed: string) {
  const path = resolve((yield* Environment).launchDirectory, typed);
  const contracts = yield* (yield* Gates).report(path);
  const rules = yield* (yield* Rules).explain(yield* (yield* Files).realPath(path));
  const errors = [...(yield* settingsErrors), ...(yield* (yield* Inspector).errorsAround(path))];
  return outcome([...contracts, "", ...rules], errors);
});

const perform = Effect.fnUntraced(function* (
  command: ProjectCommand,
  progress: Progress,
): Effect.fn.Return<Outcome, Fault, Services> {
  switch (command.name) {
    case "check":
      return yield* check(command, progress);
    case "init":
      return yield* init(command, progress);
    case "explain":
      return yield* explain(command.path);
    case "graph": {
      const { lines, findings } = yield* (yield* Inspector).graph(progress);
      return outcome(lines, [...(yield* settingsErrors), ...findings]);
    }
    case "rules":
      return outcome([yield* rulesCommand(command.format)], yield* settingsErrors);
  }
});

/** Runs a command in the project around the working directory. A fault rejects. */
export function runInProject(command: ProjectCommand, reader?: OutlineReader): Promise<Outcome> {
  const layer = Layer.provideMerge(Layer.mergeAll(Gates.layer, Inspector.layer, Rules.layer), servicesIn("."));
  const progress = progressLine();
  const work = perform(command, progress.update).pipe(Effect.provideService(ReadAhead, reader), Effect.provide(layer));
  return Effect.runPromise(work).finally(progress.clear);
}
