import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { parent, resolve } from "../../domain/paths/paths.ts";
import { describeProblem } from "../../domain/text/problem.ts";
import { catalogLine, dueBlocks, rulesPrompt } from "../../domain/rules/model-text.ts";
import { Composer } from "../../domain/rules/passage.ts";
import {
  contextReport,
  explanation,
  rulesReport,
  rulesSummary,
  type RuleReport,
  warningLine,
} from "../../domain/rules/report.ts";
import { alwaysRulesFor, isInPrompt, type RuleSet } from "../../domain/rules/rule.ts";
import { counted } from "../../domain/text/text.ts";
import { type Call, writtenTarget } from "../../domain/call/tool-call.ts";
import type { Fault } from "../ports/fault.ts";
import { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";
import { peekKind } from "../project/peek.ts";
import type { ProjectFiles } from "../project/project-files.ts";
import { Project } from "../project/project.ts";
import { Settings } from "../project/settings.ts";
import { Host } from "../session/host.ts";
import { Warnings } from "../session/warnings.ts";
import { ContextFiles, contextFilesLayer } from "./context-files.ts";
import { footprintOf } from "./footprint.ts";
import { type Delivery, Due, dueLayer } from "./due.ts";
import { type HostFile, HostFiles, hostFilesLayer } from "./host-files.ts";
import { RuleIndex, ruleIndexLayer } from "./rule-index.ts";
import { surveyRules, tooShallowPatterns } from "./unmatched.ts";
import { deliverRules, holdForRules } from "./touches.ts";
import { type ContextDelivery, Visits, visitsLayer } from "./visits.ts";
import { providerOf } from "../ports/provider.ts";

/** Rule files and directory context. */
export class Rules extends Context.Service<
  Rules,
  {
    /** Scans the sources and tells the user of warnings in one line. The caller runs it in the background. */
    readonly start: Effect.Effect<void, Fault>;
    /** The context files that the host has put in the system prompt itself. */
    setHostContext(files: ReadonlyArray<HostFile>): Effect.Effect<void>;
    /** The `files` of the context messages that the conversation already has, for the reports. */
    restoreContext(files: ReadonlyArray<string>): void;
    readonly promptSection: Effect.Effect<string | undefined, Fault>;
    /** The refusal of a write or an edit whose `beforeWrite` rules the model has not seen yet. */
    holdWrite(call: Call): Effect.Effect<Delivery | undefined, Fault>;
    /** Notes the visits of a call that ran, and gives the rules that are due with its result. */
    afterCall(
      call: Call,
      result: { readonly text: string; readonly isError: boolean; readonly changed: ReadonlyArray<string> },
    ): Effect.Effect<Delivery | undefined, Fault>;
    /** One message for the visits since the last time, with the paths of its files as they are shown to the user. */
    readonly takeContext: Effect.Effect<ContextDelivery | undefined, Fault>;
    /** Gives the line to show. */
    readonly reload: Effect.Effect<string, Fault>;
    /** Every rule in the project and of the user, with the warnings. */
    readonly survey: Effect.Effect<RuleReport, Fault>;
    /** The lines of `/rules`. */
    readonly report: Effect.Effect<ReadonlyArray<string>, Fault>;
    /** The lines of `/list-context`. */
    readonly contextReport: Effect.Effect<ReadonlyArray<string>, Fault>;
    /** The lines of `belay explain` about the rules and context files that apply to a path. */
    explain(path: string): Effect.Effect<ReadonlyArray<string>, Fault>;
    /** A few words for `/guard`. */
    readonly summary: Effect.Effect<string, Fault>;
  }
>()("pi-belay/Rules") {}

const make = Effect.gen(function* () {
  const { launchDirectory } = yield* Environment;
  const files = yield* Files;
  const host = yield* Host;
  const { root, commands } = yield* Project;
  const warnings = yield* Warnings;
  const { navigation } = (yield* Settings).config.rules;
  const contextFiles = yield* ContextFiles;
  const dueTexts = yield* Due;
  const hostFiles = yield* HostFiles;
  const ruleIndex = yield* RuleIndex;
  const visits = yield* Visits;
  const provided = yield* providerOf<Due | Environment | Files | ProjectFiles | RuleIndex | Settings>();
  let told: { readonly of?: RuleSet; readonly problems: ReadonlySet<string> } = { problems: new Set() };

  let restored: ReadonlyArray<string> = [];
  const recall = Effect.suspend(() => visits.recall(restored.map((file) => resolve(root, file))));
  const records = Effect.map(recall, () => visits.records());

  /** Tells the user of the warnings that are new, in one line. */
  const announce = Effect.fnUntraced(function* (found: RuleSet) {
    if (told.of === found) return;
    const fresh = found.problems.filter((problem) => !told.problems.has(describeProblem(problem)));
    told = { of: found, problems: new Set(found.problems.map(describeProblem)) };
    const [first] = fresh;
    if (first !== undefined) yield* warnings.once(warningLine(first, fresh.length, commands));
  });

  const contextLines = Effect.map(records, (met) => {
    const tracked = ruleIndex.show(visits.tracked());
    return contextReport({ navigation, tracked, hostCount: hostFiles.count(), records: met });
  });

  return Rules.of({
    start: Effect.gen(function* () {
      const found = yield* ruleIndex.covering([]);
      // Warnings make one line at the start, and `/rules` has them all.
      if (found.problems.length > 0) return yield* announce(found);
      const problems = yield* provided(tooShallowPatterns(found));
      if (problems[0] !== undefined) yield* warnings.once(warningLine(problems[0], problems.length, commands));
    }),
    setHostContext: (loaded) => hostFiles.set(loaded),
    restoreContext: (shown) => {
      restored = shown;
    },
    promptSection: Effect.gen(function* () {
      const { rules } = yield* Effect.tap(ruleIndex.rescan, announce);
      const { always = [], "on-demand": onDemand = [] } = Object.groupBy(
        rules.filter(isInPrompt),
        (rule) => rule.channel,
      );
      // This finds what the host sends by itself from there, such as a rule that its CLAUDE.md imports.
      if ((host.contextFiles ?? host.otherContextFiles) !== undefined) yield* contextFiles.inDirectory(launchDirectory);
      const composer = new Composer((key) => !hostFiles.hasText(key));
      const imports = dueBlocks("context", navigation ? hostFiles.imports() : [], composer, launchDirectory);
      const blocks = dueBlocks("rule", always, composer, launchDirectory);
      dueTexts.setPromptKeys(composer.keys);
      const catalogLines = onDemand.map((rule) => catalogLine(rule, launchDirectory));
      return rulesPrompt(imports, blocks, catalogLines, navigation);
    }),
    holdWrite: ({ action }) => {
      const target = writtenTarget(action);
      return target === undefined ? Effect.undefined : provided(holdForRules(target));
    },
    afterCall: Effect.fnUntraced(function* ({ action }, result) {
      const footprint = yield* provided(footprintOf(action, result));
      ruleIndex.noteChanges(action._tag === "Write" || action._tag === "Edit" ? [action.path] : result.changed);
      visits.note(footprint.visited);
      yield* announce(yield* ruleIndex.covering(footprint.visited));
      return yield* provided(deliverRules(footprint, result.changed));
    }),
    takeContext: visits.take,
    reload: Effect.map(Effect.andThen(hostFiles.reload, ruleIndex.reload), (found) => {
      dueTexts.noteReload();
      return `Reloaded: ${rulesSummary(found)}`;
    }),
    survey: provided(surveyRules),
    report: Effect.zipWith(provided(surveyRules), contextLines, (found, context) => [
      ...rulesReport(found, ({ keys }) => keys.length > 0 && keys.every(dueTexts.isInContext)),
      "",
      ...context,
    ]),
    contextReport: contextLines,
    explain: Effect.fnUntraced(function* (path) {
      const directory = (yield* peekKind(files, path)) === "directory" ? path : parent(path);
      const { rules, matching } = yield* ruleIndex.covering([directory]);
      const context = (yield* visits.filesFor(directory)).filter(({ keys }) => keys.length > 0);
      return explanation(
        [...alwaysRulesFor(rules, path), ...matching(path)],
        context.map((file) => ruleIndex.show(file.path)),
      );
    }),
    summary: Effect.zipWith(ruleIndex.covering([]), records, (found, met) => {
      const loaded = met.filter(({ state }) => state !== "skipped").length;
      return `${rulesSummary(found)}; ${counted(loaded, "context file")} loaded`;
    }),
  });
});

export const rulesLayer = Layer.effect(Rules, make).pipe(
  Layer.provide(visitsLayer),
  Layer.provide(dueLayer),
  Layer.provide([contextFilesLayer, ruleIndexLayer]),
  Layer.provide(hostFilesLayer),
);
