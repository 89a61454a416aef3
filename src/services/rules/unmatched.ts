// Patterns that match no file, which only a walk of the project can tell.
import * as Effect from "effect/Effect";
import { LIMITS } from "../../domain/limits.ts";
import { baseOf } from "../../domain/rules/folders.ts";
import { atAnyDepth, mayMatchAmong, type RulePattern } from "../../domain/rules/patterns.ts";
import type { RuleReport } from "../../domain/rules/report.ts";
import type { LoadedRule, RuleSet } from "../../domain/rules/rule.ts";
import { selector } from "../../domain/rules/selector.ts";
import type { Problem } from "../../domain/text/problem.ts";
import { Files } from "../ports/files.ts";
import { listOrNone } from "../project/peek.ts";
import { ProjectFiles } from "../project/project-files.ts";
import { pause } from "../session/pauses.ts";
import { RuleIndex } from "./rule-index.ts";

const PATHS_BETWEEN_PAUSES = 100;

interface PatternOfRule {
  readonly rule: LoadedRule;
  readonly pattern: RulePattern;
}

/** A user's rules serve all their projects, so it is no fault if they match nothing in this one. */
const patternsOfProject = ({ rules }: RuleSet): ReadonlyArray<PatternOfRule> =>
  rules
    .filter(({ channel, folder }) => channel === "globs" && folder.origin !== "user")
    .flatMap((rule) => rule.patterns.filter(({ excludes }) => !excludes).map((pattern) => ({ rule, pattern })));

const unmatchedAmong = Effect.fnUntraced(function* (all: ReadonlyArray<PatternOfRule>, paths: ReadonlyArray<string>) {
  let open = all.map(({ rule, pattern }) => ({ folder: rule.folder, pattern, patterns: [pattern] }));
  const unmatched = new Set(open.map(({ pattern }) => pattern));
  let matching = selector(open);
  for (const [index, path] of paths.entries()) {
    if (unmatched.size === 0) break;
    if (index % PATHS_BETWEEN_PAUSES === 0) yield* pause;
    const matched = matching(path, ({ pattern }) => unmatched.has(pattern));
    for (const { pattern } of matched) unmatched.delete(pattern);
    // Patterns that have matched tend to be the broad ones, which every later path would bring up again.
    if (unmatched.size >= 0.9 * open.length) continue;
    open = open.filter(({ pattern }) => unmatched.has(pattern));
    matching = selector(open);
  }
  return unmatched;
});

/** Which patterns match none of the paths, and a warning for each that would match deeper down. */
const judgePatterns = Effect.fnUntraced(function* (all: ReadonlyArray<PatternOfRule>, paths: ReadonlyArray<string>) {
  const unmatched = yield* unmatchedAmong(all, paths);
  const deeper = all.flatMap(({ rule, pattern: asWritten }) => {
    const pattern = unmatched.has(asWritten) ? atAnyDepth(asWritten) : undefined;
    return pattern === undefined ? [] : [{ rule, pattern, asWritten }];
  });
  const hopeless = yield* unmatchedAmong(deeper, paths);
  const problems = deeper.flatMap(({ rule: { file }, pattern, asWritten }): Array<Problem> => {
    const message = `${asWritten.written} matches no file, but ${pattern.written} would`;
    return hopeless.has(pattern) ? [] : [{ file, message }];
  });
  const byFile = [...Map.groupBy(problems, ({ file }) => file).values()];
  return { unmatched, problems: byFile.flatMap((ofFile) => ofFile.slice(0, LIMITS.complaintsPerFile)) };
});

const walkProject = Effect.gen(function* () {
  return yield* (yield* ProjectFiles).walk((yield* RuleIndex).top, { ignoredFiles: true });
});

/** The warnings of `survey` that a start can afford: it walks only if a pattern's first part matches nothing. */
export const tooShallowPatterns = Effect.fnUntraced(function* (
  found: RuleSet,
): Effect.fn.Return<ReadonlyArray<Problem>, never, Files | ProjectFiles | RuleIndex> {
  const suspects: Array<PatternOfRule> = [];
  const shallow = patternsOfProject(found).filter(({ pattern }) => !pattern.isFloating);
  for (const [base, patterns] of Map.groupBy(shallow, ({ rule }) => rule.folder.base)) {
    const names = (yield* listOrNone(yield* Files, base)).map(({ name }) => name);
    for (const [index, one] of patterns.entries()) {
      if (index % PATHS_BETWEEN_PAUSES === 0) yield* pause;
      if (!mayMatchAmong(one.pattern, names)) suspects.push(one);
    }
  }
  if (suspects.length === 0) return [];
  const { paths, complete } = yield* walkProject;
  return complete ? (yield* judgePatterns(suspects, paths)).problems : [];
});

/** Walks the project, to find the rule folders that no visit has met yet and the patterns that match no file. */
export const surveyRules: Effect.Effect<RuleReport, never, ProjectFiles | RuleIndex> = Effect.gen(function* () {
  const ruleIndex = yield* RuleIndex;
  const { paths, complete } = yield* walkProject;
  yield* ruleIndex.rescan;
  const found = yield* ruleIndex.covering(new Set(paths.flatMap((path) => baseOf(path) ?? [])));
  const { unmatched, problems } = yield* judgePatterns(complete ? patternsOfProject(found) : [], paths);
  return { ...found, problems: [...found.problems, ...problems], unmatched };
});
