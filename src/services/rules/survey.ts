import * as Effect from "effect/Effect";
import { relative } from "../../domain/paths.ts";
import { baseOf } from "../../domain/rules/folders.ts";
import type { Pattern } from "../../domain/rules/patterns.ts";
import type { Survey } from "../../domain/rules/report.ts";
import type { ProjectFiles } from "../project-files.ts";
import type { Library } from "./library.ts";

const MATCHES_BETWEEN_PAUSES = 20_000;
/** A few seconds' work. Patterns that come after it are left unmarked. */
const MOST_MATCHES = 50_000_000;

/** Walks the project, to find the rule folders that no visit has met yet and the patterns that match no file. */
export const survey: (library: Library, projectFiles: ProjectFiles["Service"]) => Effect.Effect<Survey> =
  Effect.fnUntraced(function* (library, projectFiles) {
    const { paths, complete } = yield* projectFiles.walk(library.top, { ignoredFiles: true });
    yield* library.rescan;
    const found = yield* library.covering(new Set(paths.flatMap((path) => baseOf(path) ?? [])));
    const unmatched = new Set<Pattern>();
    // A user's rules serve all their projects, so it is no fault if they match nothing in this one.
    const scoped = found.rules.filter(({ channel, folder }) => channel === "globs" && folder.origin !== "user");
    let work = 0;
    for (const [base, rules] of Map.groupBy(complete ? scoped : [], ({ folder }) => folder.base)) {
      const inside = paths.flatMap((path) => relative(base, path)?.normalize("NFC") ?? []);
      for (const pattern of rules.flatMap(({ patterns }) => patterns)) {
        if (pattern.excludes || work > MOST_MATCHES) continue;
        unmatched.add(pattern);
        for (const path of inside) {
          if (++work % MATCHES_BETWEEN_PAUSES === 0) yield* Effect.yieldNow;
          if (pattern.matches(path) && unmatched.delete(pattern)) break;
        }
      }
    }
    return { ...found, unmatched };
  });
