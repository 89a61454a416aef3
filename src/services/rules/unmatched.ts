import * as Effect from "effect/Effect";
import { baseOf } from "../../domain/rules/folders.ts";
import type { RuleReport } from "../../domain/rules/report.ts";
import { selector } from "../../domain/rules/selector.ts";
import { pause } from "../session/pauses.ts";
import { ProjectFiles } from "../project/project-files.ts";
import { RuleIndex } from "./rule-index.ts";

const PATHS_BETWEEN_PAUSES = 100;

/** Walks the project, to find the rule folders that no visit has met yet and the patterns that match no file. */
export const survey: Effect.Effect<RuleReport, never, ProjectFiles | RuleIndex> = Effect.gen(function* () {
  const projectFiles = yield* ProjectFiles;
  const ruleIndex = yield* RuleIndex;
  const { paths, complete } = yield* projectFiles.walk(ruleIndex.top, { ignoredFiles: true });
  yield* ruleIndex.rescan;
  const found = yield* ruleIndex.covering(new Set(paths.flatMap((path) => baseOf(path) ?? [])));
  // A user's rules serve all their projects, so it is no fault if they match nothing in this one.
  const scoped = found.rules.filter(
    ({ channel, folder }) => complete && channel === "globs" && folder.origin !== "user",
  );
  let open = scoped.flatMap(({ folder, patterns }) =>
    patterns.filter(({ excludes }) => !excludes).map((pattern) => ({ folder, pattern, patterns: [pattern] })),
  );
  const unmatched = new Set(open.map(({ pattern }) => pattern));
  let matching = selector(open);
  for (const [index, path] of paths.entries()) {
    if (index % PATHS_BETWEEN_PAUSES === 0) yield* pause;
    const matched = matching(path, ({ pattern }) => unmatched.has(pattern));
    for (const { pattern } of matched) unmatched.delete(pattern);
    // Patterns that have matched tend to be the broad ones, which every later path would bring up again.
    if (unmatched.size >= 0.9 * open.length) continue;
    open = open.filter(({ pattern }) => unmatched.has(pattern));
    matching = selector(open);
  }
  return { ...found, unmatched };
});
