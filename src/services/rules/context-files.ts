import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import { Lru } from "../../domain/lru.ts";
import { child, isWithin } from "../../domain/paths/paths.ts";
import { keysOf, type Passage, wholeText } from "../../domain/rules/passage.ts";
import { decodeSaved, toBytes } from "../../domain/text/text.ts";
import { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";
import { Hasher } from "../ports/hasher.ts";
import { realOrSame } from "../project/peek.ts";
import { Host } from "../session/host.ts";
import { areUnchanged, expandImports, keyOf, type Reach, readDocument, type Stamps } from "./passages.ts";

export interface ContextFile {
  readonly path: string;
  /** `undefined` if the file is skipped. */
  readonly passage: Passage | undefined;
  readonly keys: ReadonlyArray<string>;
  readonly size: number;
  /** Why the file, or an import in it, is skipped. */
  readonly reasons: ReadonlyArray<string>;
}

/** The CLAUDE.md, AGENTS.md and RULES.md of directories. */
export class ContextFiles extends Context.Service<
  ContextFiles,
  {
    setHostFiles(files: ReadonlyArray<{ readonly path: string; readonly content: string }>): Effect.Effect<void>;
    declineLaunchFiles(): void;
    hostCount(): number;
    /** Whether the host has put this text in the system prompt. */
    isHostText(key: string): boolean;
    /** The context files in one directory, in order, but for those that the host loaded. */
    inDirectory(directory: string): Effect.Effect<ReadonlyArray<ContextFile>>;
  }
>()("pi-belay/ContextFiles") {
  static readonly layer: Layer.Layer<ContextFiles, never, Environment | Files | Hasher> = Layer.effect(
    ContextFiles,
    Effect.suspend(() => make),
  );
}

const HOST_NAMES = ["CLAUDE.md", "AGENTS.md"];
const NAMES = [...HOST_NAMES, "RULES.md"];
const DECLINED = { passage: undefined, keys: [], size: 0, reasons: ["pi's context files are switched off"] };
const CUT_AT = 64 * 1024;
const CACHE_BYTES = 8 * 1024 * 1024;
const ENTRY_BYTES = 512;

interface Entry {
  readonly file: ContextFile | undefined;
  readonly realPath?: string;
  readonly stamps: Stamps;
}

const make: Effect.Effect<ContextFiles["Service"], never, Environment | Files | Hasher> = Effect.gen(function* () {
  const { launchDirectory } = yield* Environment;
  const files = yield* Files;
  const hasher = yield* Hasher;
  const { contextFiles: hostNames = [] } = yield* Host;
  const ports = Context.pick(Environment, Files, Hasher)(yield* Effect.context<Environment | Files | Hasher>());
  const reach: Reach = { fence: { directory: launchDirectory, name: "the launch directory" }, cutAt: CUT_AT };
  const cache = new Lru<string, Entry>(CACHE_BYTES, ({ file }) => ENTRY_BYTES + (file?.size ?? 0));
  let host = { count: 0, paths: new Set<string>(), keys: new Set<string>() };
  const declined = new Set<string>();

  const load = Effect.fnUntraced(function* (
    path: string,
  ): Effect.fn.Return<Entry, never, Environment | Files | Hasher> {
    const stamps: Stamps = new Map();
    const read = yield* Effect.result(readDocument(path, reach, stamps));
    if (Result.isFailure(read)) {
      return { file: { path, passage: undefined, keys: [], size: 0, reasons: [read.failure] }, stamps };
    }
    // Where the disk ignores letter case, a page such as docs/rules.md would pass for RULES.md.
    const isPage = read.success?.realPath === path.replace(/RULES\.md$/, "rules.md") && path.endsWith("RULES.md");
    if (read.success === undefined || isPage) return { file: undefined, stamps };
    const { passage, skipped } = yield* expandImports(read.success, reach, stamps);
    const reasons = skipped.map(({ written, reason }) => `${written} is not imported: ${reason}`);
    const file = { path, passage, keys: keysOf(passage), size: toBytes(wholeText(passage)).length, reasons };
    return { file, realPath: read.success.realPath, stamps };
  });

  return {
    setHostFiles: Effect.fnUntraced(function* (loaded) {
      const real = yield* Effect.forEach(loaded, ({ path }) => realOrSame(files, path));
      host = {
        count: loaded.length,
        paths: new Set([...real, ...loaded.map(({ path }) => path)]),
        keys: new Set(loaded.map(({ content }) => keyOf(hasher, decodeSaved(toBytes(content))))),
      };
    }),
    declineLaunchFiles: () => {
      for (const name of HOST_NAMES) declined.add(child(launchDirectory, name));
    },
    hostCount: () => host.count,
    isHostText: (key) => host.keys.has(key),
    inDirectory: Effect.fnUntraced(function* (directory) {
      const found: Array<ContextFile> = [];
      const names = isWithin(launchDirectory, directory) ? NAMES : [];
      const paths = names.map((name) => child(directory, name)).filter((path) => !host.paths.has(path));
      const known = paths.map((path) => cache.get(path));
      const areCurrent = yield* areUnchanged(
        files,
        known.flatMap((entry) => entry?.stamps ?? []),
      );
      for (const [index, path] of paths.entries()) {
        let entry = known[index];
        if (entry === undefined || !areCurrent) {
          entry = yield* Effect.provideContext(load(path), ports);
          cache.set(path, entry);
        }
        if (entry.file === undefined || host.paths.has(entry.realPath ?? path)) continue;
        found.push(declined.has(path) ? { path, ...DECLINED } : entry.file);
      }
      const [ofHost] = hostNames.flatMap((name) => found.filter(({ path }) => path === child(directory, name)));
      // Another file may have the same text, or be imported by it.
      for (const key of ofHost?.keys ?? []) host.keys.add(key);
      return found.filter((file) => file !== ofHost);
    }),
  };
});
