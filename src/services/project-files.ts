import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as IgnoreFile from "effect/IgnoreFile";
import * as Layer from "effect/Layer";
import * as PathFilter from "effect/PathFilter";
import { ancestors, baseName, child, isWithin, relative } from "../domain/paths.ts";
import { decodeSaved } from "../domain/text.ts";
import { Files } from "./ports/files.ts";
import { Project } from "./project.ts";

export interface WalkOptions {
  /** Which names to list. Default: all. */
  readonly keep?: (name: string) => boolean;
  /** Stop after this many files were listed. */
  readonly most?: number;
  /** List ignored files too, where their directory is not ignored. */
  readonly ignoredFiles?: boolean;
}

const NEVER_ENTERED: ReadonlySet<string> = new Set([".git", "node_modules"]);
/** A launch in a home directory must not walk the whole disk. */
const MOST_ENTRIES = 300_000;
const DIRECTORIES_BETWEEN_PAUSES = 100;

/** The project's own files: none in `.git`, in `node_modules`, or in what `.gitignore` and `info/exclude` ignore. */
export class ProjectFiles extends Context.Service<
  ProjectFiles,
  {
    /** Files and links at any depth, shallowest first. It follows no link, and passes over what it may not read. */
    walk(
      directory: string,
      options?: WalkOptions,
    ): Effect.Effect<{ readonly paths: ReadonlyArray<string>; readonly complete: boolean }>;
    /** Whether a walk of the whole project would stay out of this directory. */
    isIgnoredDirectory(directory: string): Effect.Effect<boolean>;
  }
>()("pi-belay/ProjectFiles") {
  static readonly layer: Layer.Layer<ProjectFiles, never, Files | Project> = Layer.effect(
    ProjectFiles,
    Effect.gen(function* () {
      const files = yield* Files;
      const project = yield* Project;
      const top = project.repository ?? project.root;

      const withRules = (
        filter: PathFilter.PathFilter,
        directory: string,
        name: string,
      ): Effect.Effect<PathFilter.PathFilter> =>
        files.read(child(directory, name)).pipe(
          Effect.map((bytes) => {
            const scope = relative(top, directory) || undefined;
            return PathFilter.concat(filter, IgnoreFile.gitignore(decodeSaved(bytes), { scope }));
          }),
          Effect.orElseSucceed(() => filter),
        );

      const ignores = (filter: PathFilter.PathFilter, path: string, directory: boolean): boolean =>
        filter.rules.length > 0 && PathFilter.excludes(filter, relative(top, path) ?? "", { directory });

      /** The rules of the directories above. They do not count where the project itself lies in an ignored place. */
      const rulesAbove = Effect.fnUntraced(function* (directory: string) {
        let filter = yield* withRules(PathFilter.empty, top, ".git/info/exclude");
        for (const above of ancestors(directory, top).reverse()) {
          if (above === project.root && above !== top && ignores(filter, above, true)) filter = PathFilter.empty;
          if (above !== directory) filter = yield* withRules(filter, above, ".gitignore");
        }
        return filter;
      });

      const walk = Effect.fnUntraced(function* (start: string, options: WalkOptions = {}) {
        const { keep = () => true, most = Infinity, ignoredFiles = false } = options;
        const inside = isWithin(top, start);
        const queue = [{ directory: start, above: inside ? yield* rulesAbove(start) : PathFilter.empty }];
        const paths: Array<string> = [];
        let entriesSeen = 0;
        for (const [index, { directory, above }] of queue.entries()) {
          if (entriesSeen > MOST_ENTRIES) return { paths, complete: false };
          if (index % DIRECTORIES_BETWEEN_PAUSES === DIRECTORIES_BETWEEN_PAUSES - 1) yield* Effect.yieldNow;
          const entries = yield* Effect.orElseSucceed(files.list(directory), () => []);
          entriesSeen += entries.length;
          const hasRules = inside && entries.some(({ name }) => name === ".gitignore");
          const filter = hasRules ? yield* withRules(above, directory, ".gitignore") : above;
          for (const { name, kind } of entries) {
            if (kind === "other" || NEVER_ENTERED.has(name) || (kind !== "directory" && !keep(name))) continue;
            const path = child(directory, name);
            if (kind === "directory") {
              if (!ignores(filter, path, true)) queue.push({ directory: path, above: filter });
            } else if ((ignoredFiles || !ignores(filter, path, false)) && paths.push(path) >= most) {
              return { paths, complete: false };
            }
          }
        }
        return { paths, complete: true };
      });

      const isIgnoredDirectory = Effect.fnUntraced(function* (directory: string) {
        if (directory === project.root || !isWithin(top, directory)) return false;
        const own = ancestors(directory, top).filter((above) => !isWithin(above, project.root));
        if (own.some((above) => NEVER_ENTERED.has(baseName(above)))) return true;
        return own.length > 0 && ignores(yield* rulesAbove(directory), directory, true);
      });

      return ProjectFiles.of({ walk, isIgnoredDirectory });
    }),
  );
}
