import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { asAnnotations, asJson, asText } from "../../domain/gates/check-output.ts";
import type { Finding } from "../../domain/gates/report.ts";
import { relative, resolve, shortPath } from "../../domain/paths/paths.ts";
import { describeProblem } from "../../domain/text/problem.ts";
import { counted } from "../../domain/text/text.ts";
import type { Fault } from "../../services/ports/fault.ts";
import { Gates } from "../../services/gates/gates.ts";
import { Inspector } from "../../services/gates/tree/inspector.ts";
import type { Progress } from "../../services/gates/tree/walk.ts";
import { Environment } from "../../services/ports/environment.ts";
import { Files } from "../../services/ports/files.ts";
import { Project } from "../../services/project/project.ts";
import { Rules } from "../../services/rules/rules.ts";
import { Settings } from "../../services/project/settings.ts";
import { ReadAhead } from "../../services/source/read-ahead.ts";
import type { CheckCommand, ProjectCommand } from "./arguments.ts";
import { secondThread } from "../../layers/node/parse/outline-pool.ts";
import { rulesCommand } from "./rules.ts";
import { servicesIn } from "./services.ts";
import { EXIT, type Outcome, paint, progressLine } from "./terminal.ts";

type Services = Environment | Files | Gates | Inspector | Project | Rules | Settings;

const settingsErrors: Effect.Effect<Array<Finding>, never, Settings> = Settings.useSync(({ problems }) =>
  problems.map((problem) => ({ ...problem, isError: true })),
);

const hasErrors = (findings: ReadonlyArray<Finding>): boolean => findings.some(({ isError }) => isError);

/** Findings go to standard error, so that the output can be piped. */
function outcome(lines: ReadonlyArray<string>, findings: ReadonlyArray<Finding>): Outcome {
  const told = findings.map((one) => `belay: ${one.isError ? "" : "warning: "}${describeProblem(one)}`);
  return { code: hasErrors(findings) ? EXIT.broken : EXIT.clean, stdout: lines.join("\n"), stderr: told.join("\n") };
}

const check = Effect.fnUntraced(function* ({ format, base, allowContractChanges }: CheckCommand, progress: Progress) {
  const inspector = yield* Inspector;
  const project = yield* Project;
  const found = yield* base === undefined
    ? inspector.check(progress)
    : inspector.checkSince(base, allowContractChanges, progress);
  const result = { ...found, findings: [...(yield* settingsErrors), ...found.findings] };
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

const init = Effect.fnUntraced(function* (typed: ReadonlyArray<string>, progress: Progress) {
  const { launchDirectory } = yield* Environment;
  const project = yield* Project;
  // A mistyped setting could put the drafts in the wrong place, or under the wrong name.
  const errors = yield* settingsErrors;
  if (errors.length > 0) return outcome([], errors);
  const directories = typed.map((path) => resolve(launchDirectory, path));
  const { written, kept, findings } = yield* (yield* Inspector).draft(directories, progress);
  const lines = [
    ...written.map(({ file, names }) => `Wrote ${project.show(file)}, with ${counted(names, "visible name")}.`),
    ...kept.map((file) => `Kept ${project.show(file)}, which was there already.`),
  ];
  if (written.length > 0) lines.push("Next: say below the frontmatter what each module is for, and run belay check.");
  if (lines.length + findings.length === 0)
    lines.push("No folder of the source root holds source. Try: belay init DIR");
  return outcome(lines, findings);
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
      return yield* init(command.directories, progress);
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

/** Runs a command in the project around the working directory. `entry` is the executable. A fault rejects. */
export function runInProject(command: ProjectCommand, entry: URL): Promise<Outcome> {
  const layer = Layer.provideMerge(Layer.mergeAll(Gates.layer, Inspector.layer, Rules.layer), servicesIn("."));
  const progress = progressLine();
  const work = Effect.provideService(perform(command, progress.update), ReadAhead, secondThread(entry));
  return Effect.runPromise(Effect.provide(work, layer)).finally(progress.clear);
}
