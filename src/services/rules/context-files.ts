import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import { Lru } from "../../domain/lru.ts";
import { baseName, child, isWithin, parent } from "../../domain/paths/paths.ts";
import { isInDependency } from "../../domain/rules/dependencies.ts";
import { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";
import type { Hasher } from "../ports/hasher.ts";
import { Host } from "../session/host.ts";
import { HostFiles } from "./host-files.ts";
import {
  areUnchanged,
  CONTEXT_CUT_AT,
  type ContextFile,
  contextFile,
  expandImports,
  type FenceNeeds,
  fenceOfInstructions,
  OF_A_DEPENDENCY,
  type ImportLimits,
  readDocument,
  skippedFile,
  type Stamps,
  whySkipped,
} from "./passages.ts";
import { providerOf } from "../ports/provider.ts";

/** The CLAUDE.md, AGENTS.md and like files of directories. */
export class ContextFiles extends Context.Service<
  ContextFiles,
  {
    /** The context files in one directory, in order, but for those that the host loaded. */
    inDirectory(directory: string): Effect.Effect<ReadonlyArray<ContextFile>>;
  }
>()("pi-belay/ContextFiles") {}

const OVERRIDE = "AGENTS.override.md";
/** pi loads the override in place of either. */
const REPLACEABLE = ["CLAUDE.md", "AGENTS.md"];
/** They are written for Copilot and Cursor, and mostly repeat any other file of their directory. */
const LAST_RESORTS = [".github/copilot-instructions.md", ".cursorrules"];
const NAMES = [OVERRIDE, ...REPLACEABLE, "RULES.md", ".claude/CLAUDE.md", "CLAUDE.local.md", ...LAST_RESORTS];
const CACHE_BYTES = 8 * 1024 * 1024;
const ENTRY_BYTES = 512;

interface CachedContextFile {
  readonly file: ContextFile | undefined;
  readonly realPath?: string;
  readonly stamps: Stamps;
}

const make = Effect.gen(function* () {
  const { launchDirectory } = yield* Environment;
  const files = yield* Files;
  const host = yield* HostFiles;
  const { contextFiles: hostNames = [], otherContextFiles = [], declinesContextFiles } = yield* Host;
  const provided = yield* providerOf<FenceNeeds | Hasher>();
  const cache = new Lru<string, CachedContextFile>(CACHE_BYTES, ({ file }) => ENTRY_BYTES + (file?.size ?? 0));
  const declinedNames = declinesContextFiles === true ? NAMES.filter((name) => name !== "RULES.md") : [];
  const declined = new Set(declinedNames.map((name) => child(launchDirectory, name)));

  /** Where the disk ignores letter case, a page such as docs/agents.md would pass for AGENTS.md. */
  const isSpelledSo = (path: string): Effect.Effect<boolean> =>
    Effect.match(files.list(parent(path)), {
      onSuccess: (entries) => entries.some(({ name }) => name === baseName(path)),
      onFailure: () => true,
    });

  const load = Effect.fnUntraced(function* (
    path: string,
  ): Effect.fn.Return<CachedContextFile, never, FenceNeeds | Hasher> {
    const fence = yield* fenceOfInstructions;
    const reach: ImportLimits = {
      fence: (from, realPath) =>
        isWithin(launchDirectory, realPath)
          ? fence(from, realPath)
          : Effect.succeed("it leads outside the launch directory"),
      cutAt: CONTEXT_CUT_AT,
    };
    const stamps: Stamps = new Map();
    const read = yield* Effect.result(readDocument(path, reach, stamps));
    const document = Result.getOrUndefined(read);
    if ((Result.isSuccess(read) && document === undefined) || !(yield* isSpelledSo(path)))
      return { file: undefined, stamps };
    // A workspace's link in node_modules leads to the project's own file, which goes by its own name.
    if (document === undefined || isInDependency(path, launchDirectory)) {
      return { file: skippedFile(path, Result.isFailure(read) ? read.failure : OF_A_DEPENDENCY), stamps };
    }
    const { passage, skipped } = yield* expandImports(document, reach, stamps);
    return { file: contextFile(path, passage, skipped.map(whySkipped)), realPath: document.realPath, stamps };
  });

  const current = Effect.fnUntraced(function* (paths: ReadonlyArray<string>) {
    const known = paths.map((path) => cache.get(path));
    const stamps = known.flatMap((entry) => entry?.stamps ?? []);
    const areCurrent = yield* areUnchanged(files, stamps);
    return yield* Effect.forEach(paths, (path, index) => {
      const entry = known[index];
      if (entry !== undefined && areCurrent) return Effect.succeed(entry);
      return Effect.tap(provided(load(path)), (fresh) => Effect.sync(() => cache.set(path, fresh)));
    });
  });

  return ContextFiles.of({
    inDirectory: Effect.fnUntraced(function* (directory) {
      if (!isWithin(launchDirectory, directory)) return [];
      const entries = yield* current(NAMES.map((name) => child(directory, name)).filter((path) => !host.hasPath(path)));
      const isNamed = (names: ReadonlyArray<string>, path: string): boolean =>
        names.some((name) => child(directory, name) === path);
      const present = NAMES.filter((name) => {
        const path = child(directory, name);
        return host.hasPath(path) || entries.some(({ file }) => file?.path === path);
      });
      const [preferred] = present.filter((name) => !LAST_RESORTS.includes(name));
      const found = entries.flatMap(({ file, realPath }) =>
        file === undefined || host.hasPath(realPath ?? file.path) ? [] : [file],
      );
      const first = hostNames.find((name) => found.some(({ path }) => isNamed([name], path)));
      const ofHost = found.filter(({ path }) => isNamed([first ?? [], otherContextFiles].flat(), path));
      // Another file may have the same text, or be imported by one of these.
      host.addTexts(ofHost.flatMap(({ keys }) => keys));
      return found.flatMap((file) => {
        const { path } = file;
        if (ofHost.includes(file)) return [];
        if (declined.has(path)) return skippedFile(path, "pi's context files are switched off");
        const isReplaced = isNamed(preferred === OVERRIDE ? [...REPLACEABLE, ...LAST_RESORTS] : LAST_RESORTS, path);
        return isReplaced && preferred !== undefined ? skippedFile(path, `${preferred} takes its place`) : file;
      });
    }),
  });
});

export const contextFilesLayer = Layer.effect(ContextFiles, make);
