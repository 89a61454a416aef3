// What the user and the system prompt are told about contracts.
import * as Effect from "effect/Effect";
import { promptText } from "../../domain/gates/messages.ts";
import { readonlyViolation } from "../../domain/gates/readonly.ts";
import {
  type Counts,
  explainPath,
  type Finding,
  flawsOf,
  listContracts,
  problemNotice,
  summarise,
} from "../../domain/gates/report.ts";
import { parent, resolve } from "../../domain/paths/paths.ts";
import { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";
import { Project } from "../project/project.ts";
import { Settings } from "../project/settings.ts";
import { Sources } from "../source/sources.ts";
import { Warnings } from "../session/warnings.ts";
import type { Gates } from "./gates.ts";
import type { Judge, JudgeNeeds } from "./judge/judge.ts";
import type { View } from "./contracts/modules.ts";
import { makeDescriptorLint } from "./contracts/lint.ts";

interface Overview extends Pick<Gates["Service"], "start" | "promptSection" | "report" | "summary"> {
  /** Of the descriptors that a view has read. */
  readonly tellOfFlaws: (view: View) => Effect.Effect<void>;
}

export const makeOverview = Effect.fnUntraced(function* (
  { modules, anyContract }: Judge,
  counts: Readonly<Counts>,
): Effect.fn.Return<Overview, never, JudgeNeeds> {
  const { launchDirectory } = yield* Environment;
  const files = yield* Files;
  const project = yield* Project;
  const settings = yield* Settings;
  const sources = yield* Sources;
  const warnings = yield* Warnings;
  const survey = yield* makeDescriptorLint(modules);
  const { show } = project;
  const told = new Set<string>();

  /** One notice for all that is news. */
  const tell = (findings: ReadonlyArray<Finding>): Effect.Effect<void> =>
    Effect.suspend(() => {
      const news = findings.filter(({ file, message }) => !told.has(`${file}\0${message}`));
      for (const { file, message } of news) told.add(`${file}\0${message}`);
      return news.length === 0 ? Effect.void : warnings.once(problemNotice(news));
    });

  const start = Effect.gen(function* () {
    const view = yield* modules.view();
    if (!(yield* anyContract.hasContracts(view, "prompt"))) return;
    const scan = yield* survey.scan(view);
    yield* tell(scan.findings);
    yield* tell((yield* Effect.forEach(scan.modules, (module) => survey.dangling(module))).flat());
  });

  const promptSection = Effect.gen(function* () {
    const view = yield* modules.view();
    // The search is due even with the section switched off: it is how calls learn of a first contract.
    return (yield* anyContract.hasContracts(view, "prompt")) && view.gateSettings.systemPrompt
      ? promptText(view.gateSettings)
      : undefined;
  });

  const reportAll = Effect.fnUntraced(function* (view: View) {
    const scan = yield* survey.scan(view);
    yield* sources.refresh;
    const findings = [...scan.findings, ...(yield* survey.uncovered(view))];
    for (const module of scan.modules)
      findings.push(...(yield* survey.dangling(module)), ...(yield* survey.unmatched(module)));
    return listContracts(scan.modules, findings, view.gateSettings, show);
  });

  const reportOn = Effect.fnUntraced(function* (view: View, typed: string) {
    const path = yield* files.realPath(resolve(launchDirectory, typed));
    const isDirectory = (yield* files.stat(path))?.kind === "directory";
    const chain = yield* view.chainAt(isDirectory ? path : parent(path));
    const kind = isDirectory
      ? "directory"
      : !sources.isSource(path)
        ? "other"
        : modules.isExempt(path)
          ? "exempt"
          : "source";
    return explainPath(
      { path, kind, chain, locked: readonlyViolation(chain, path, view.gateSettings) },
      view.gateSettings,
      show,
    );
  });

  return {
    start,
    promptSection,
    tellOfFlaws: (view) => tell(view.met().flatMap((module) => flawsOf(module, show))),
    report: Effect.fnUntraced(function* (path) {
      const view = yield* modules.view();
      const lines = yield* path === undefined ? reportAll(view) : reportOn(view, path);
      return settings.isOn("gates") ? lines : ["Gates are switched off, so nothing below is enforced.", ...lines];
    }),
    summary: Effect.gen(function* () {
      const scan = yield* survey.scan(yield* modules.view());
      return summarise(scan.modules.length, scan.findings.length, counts);
    }),
  };
});
