import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { compileIgnoreRules, type IgnoreRules, ignores, type RuleChain } from "../../domain/paths/ignore-rules.ts";
import { ancestors, baseName, child, isWithin, parent } from "../../domain/paths/paths.ts";
import { decodeSaved } from "../../domain/text/text.ts";
import { fileMemo } from "./file-memo.ts";
import { pause } from "../session/pauses.ts";
import { type FileError, Files } from "../ports/files.ts";
import { listOrNone } from "./peek.ts";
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
const DIRECTORIES_BETWEEN_PAUSES = 20;
const REMEMBERED_BYTES = 1024 * 1024;

/** The project's own files: none in `.git`, in `node_modules`, or in what `.gitignore` and `info/exclude` ignore. */
export interface UnignoredFiles {
  /** Files and links at any depth, shallowest first. It follows no link, and passes over what it may not read. */
  walk(
    directory: string,
    options?: WalkOptions,
  ): Effect.Effect<{ readonly paths: ReadonlyArray<string>; readonly complete: boolean }>;
  /** Whether a walk of the whole project would stay out of this directory; or a walk of `tree`, a working tree in it. */
  isIgnoredDirectory(directory: string, tree?: string): Effect.Effect<boolean>;
  isIgnoredFile(path: string): Effect.Effect<boolean>;
}

export class ProjectFiles extends Context.Service<
  ProjectFiles,
  UnignoredFiles & {
    /** The same answers as if these ignore files, by their paths, held these texts. */
    withIgnoreFiles(texts: ReadonlyMap<string, string>): UnignoredFiles;
  }
>()("pi-belay/ProjectFiles") {}

function unignoredFiles(
  files: Files["Service"],
  project: Project["Service"],
  rulesAt: (ignoreFile: string) => Effect.Effect<{ readonly rules: IgnoreRules } | undefined, FileError>,
): UnignoredFiles {
  const top = project.repository ?? project.root;

  const withRules = Effect.fnUntraced(function* (weaker: RuleChain | undefined, directory: string, name: string) {
    const found = yield* Effect.orElseSucceed(rulesAt(child(directory, name)), () => undefined);
    return found === undefined ? weaker : { directory, rules: found.rules, weaker };
  });

  /** The rules of the directories above. They do not count where the project itself lies in an ignored place. */
  const rulesAbove = Effect.fnUntraced(function* (directory: string, from: string = top) {
    let chain = yield* withRules(undefined, from, ".git/info/exclude");
    let isIgnored = false;
    for (const above of ancestors(directory, from).reverse()) {
      isIgnored ||= above !== from && ignores(chain, above, true);
      if (above === project.root && isIgnored) [chain, isIgnored] = [undefined, false];
      if (above !== directory) chain = yield* withRules(chain, above, ".gitignore");
    }
    return { chain, isIgnored };
  });

  const walk = Effect.fnUntraced(function* (start: string, options: WalkOptions = {}) {
    const { keep = () => true, most = Infinity, ignoredFiles = false } = options;
    const inside = isWithin(top, start);
    const queue = [{ directory: start, above: inside ? (yield* rulesAbove(start)).chain : undefined }];
    const paths: Array<string> = [];
    let entriesSeen = 0;
    for (const [index, { directory, above }] of queue.entries()) {
      if (entriesSeen > MOST_ENTRIES) return { paths, complete: false };
      if (index % DIRECTORIES_BETWEEN_PAUSES === DIRECTORIES_BETWEEN_PAUSES - 1) yield* pause;
      const entries = yield* listOrNone(files, directory);
      entriesSeen += entries.length;
      const hasRules = inside && entries.some(({ name }) => name === ".gitignore");
      const chain = hasRules ? yield* withRules(above, directory, ".gitignore") : above;
      for (const { name, kind } of entries) {
        if (kind === "other" || NEVER_ENTERED.has(name) || (kind !== "directory" && !keep(name))) continue;
        const path = child(directory, name);
        if (kind === "directory") {
          if (!ignores(chain, path, true)) queue.push({ directory: path, above: chain });
        } else if ((ignoredFiles || !ignores(chain, path, false)) && paths.push(path) >= most) {
          return { paths, complete: false };
        }
      }
    }
    return { paths, complete: true };
  });

  const isIgnoredDirectory = Effect.fnUntraced(function* (directory: string, tree?: string) {
    if (directory === project.root || !isWithin(top, directory)) return false;
    const own = ancestors(directory, top).filter((above) => !isWithin(above, tree ?? project.root));
    if (own.some((above) => NEVER_ENTERED.has(baseName(above)))) return true;
    return own.length > 0 && (yield* rulesAbove(directory, tree)).isIgnored;
  });

  const isIgnoredFile = Effect.fnUntraced(function* (path: string) {
    if (yield* isIgnoredDirectory(parent(path))) return true;
    return ignores((yield* rulesAbove(path)).chain, path, false);
  });

  return { walk, isIgnoredDirectory, isIgnoredFile };
}

const make = Effect.gen(function* () {
  const files = yield* Files;
  const project = yield* Project;

  const readRules = Effect.fnUntraced(function* (file: string) {
    if ((yield* files.stat(file)) === undefined) return undefined;
    const text = decodeSaved(yield* files.read(file));
    return { rules: compileIgnoreRules(text), size: text.length };
  });
  // Gates ask at every edit.
  const rulesIn = fileMemo(files, readRules, REMEMBERED_BYTES, (found) => found?.size ?? 0);

  return ProjectFiles.of({
    ...unignoredFiles(files, project, rulesIn),
    withIgnoreFiles: (texts) => {
      const given = new Map([...texts].map(([file, text]) => [file, { rules: compileIgnoreRules(text) }]));
      return unignoredFiles(files, project, (file) =>
        given.has(file) ? Effect.succeed(given.get(file)) : rulesIn(file),
      );
    },
  });
});

export const projectFilesLayer = Layer.effect(ProjectFiles, make);
