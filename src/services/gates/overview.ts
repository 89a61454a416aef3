// What the user and the system prompt are told about contracts.
import * as Effect from "effect/Effect";
import { gatesPrompt } from "../../domain/gates/messages.ts";
import { readonlyViolation } from "../../domain/gates/readonly.ts";
import { explainPath, listContracts, summarise } from "../../domain/gates/report.ts";
import { isWithin, parent, resolve } from "../../domain/paths/paths.ts";
import { Environment } from "../ports/environment.ts";
import type { Fault } from "../ports/fault.ts";
import { Files } from "../ports/files.ts";
import { Project } from "../project/project.ts";
import { Settings } from "../project/settings.ts";
import { Sources } from "../source/sources.ts";
import { Verdicts } from "./calls/verdicts.ts";
import { AnyContract } from "./contracts/any-contract.ts";
import { danglingNames } from "./contracts/dangling.ts";
import { scanDescriptors, uncoveredDescriptors } from "./contracts/lint.ts";
import { Modules, type ContractView } from "./contracts/modules.ts";
import { Notices } from "./contracts/notices.ts";
import { unmatchedEntries } from "./contracts/unmatched.ts";
import type { Judging } from "./judge/judge.ts";

export const start: Effect.Effect<void, Fault, Judging | Notices> = Effect.gen(function* () {
  const anyContract = yield* AnyContract;
  const modules = yield* Modules;
  const notices = yield* Notices;
  const view = yield* modules.view();
  const { root } = yield* Project;
  const reachesAbove = view.sourceRoot !== root && isWithin(view.sourceRoot, root);
  if (!(yield* anyContract.hasContracts(view, "prompt")) && !reachesAbove) return;
  const scan = yield* scanDescriptors(view);
  yield* notices.tell(scan.findings);
  yield* notices.tell(yield* danglingNames(scan.modules));
});

export const promptSection: Effect.Effect<string | undefined, Fault, AnyContract | Modules> = Effect.gen(function* () {
  const view = yield* (yield* Modules).view();
  // The search runs even with the section switched off, since it is how calls learn of a first contract.
  const hasContracts = yield* (yield* AnyContract).hasContracts(view, "prompt");
  return hasContracts && view.gateSettings.systemPrompt ? gatesPrompt(view.gateSettings) : undefined;
});

const reportAll = Effect.fnUntraced(function* (view: ContractView) {
  const sources = yield* Sources;
  const scan = yield* scanDescriptors(view);
  yield* sources.refresh;
  const findings = [...scan.findings, ...(yield* uncoveredDescriptors(view)), ...(yield* danglingNames(scan.modules))];
  for (const module of scan.modules) findings.push(...(yield* unmatchedEntries(module)));
  return listContracts(scan.modules, findings, view.gateSettings, yield* Project);
});

const reportOn = Effect.fnUntraced(function* (view: ContractView, typed: string) {
  const files = yield* Files;
  const modules = yield* Modules;
  const { show } = yield* Project;
  const sources = yield* Sources;
  const path = yield* files.realPath(resolve((yield* Environment).launchDirectory, typed));
  const isDirectory = (yield* files.stat(path))?.kind === "directory";
  const chain = yield* view.chainAt(isDirectory ? path : parent(path));
  const isExempt = modules.isExempt(path, yield* view.treeAt(parent(path)));
  const kind = isDirectory ? "directory" : !sources.isSource(path) ? "other" : isExempt ? "exempt" : "source";
  const locked = readonlyViolation(chain, path, view.gateSettings);
  return explainPath({ path, kind, chain, locked }, view.gateSettings, show);
});

export const contractsReport = Effect.fnUntraced(function* (
  path?: string,
): Effect.fn.Return<ReadonlyArray<string>, Fault, Judging> {
  const view = yield* (yield* Modules).view();
  const lines = yield* path === undefined ? reportAll(view) : reportOn(view, path);
  return (yield* Settings).isOn("gates") ? lines : ["Gates are switched off, so nothing below is enforced.", ...lines];
});

export const gatesSummary: Effect.Effect<string, Fault, Judging | Verdicts> = Effect.gen(function* () {
  const scan = yield* scanDescriptors(yield* (yield* Modules).view());
  return summarise(scan.modules.length, scan.findings.length, (yield* Verdicts).counts);
});
