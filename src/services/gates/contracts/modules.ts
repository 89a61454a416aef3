import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import {
  type ModuleChain,
  type Descriptor,
  type GateSettings,
  IMPLIED_INTERFACES,
  type Module,
} from "../../../domain/gates/contract.ts";
import { withoutItsText } from "../../../domain/gates/descriptor.ts";
import { compilePathEntry } from "../../../domain/gates/patterns.ts";
import { Lru } from "../../../domain/lru.ts";
import { globBudget } from "../../../domain/paths/globs.ts";
import { ancestors, baseName, child, isWithin, parent, relative, resolve } from "../../../domain/paths/paths.ts";
import { isMarkdown } from "../../../domain/paths/secrets.ts";
import { decodeSaved, fromBytes } from "../../../domain/text/text.ts";
import { Environment } from "../../ports/environment.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Git } from "../../ports/git.ts";
import type { ChangedFile, FileVersion } from "../../project/changed-file.ts";
import { type Fence, openFence } from "../../project/fence.ts";
import { realOrSame } from "../../project/peek.ts";
import { ProjectFiles, type UnignoredFiles } from "../../project/project-files.ts";
import { Project, PROJECT_SETTINGS } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import { type Areas, areasOf } from "./areas.ts";
import { Descriptors, descriptorsLayer } from "./descriptors.ts";
import { providerOf } from "../../ports/provider.ts";

/** What a view takes in place of what is on the disk. */
export interface Assumed {
  /** These files as they were `before`. */
  readonly undone?: ReadonlyArray<Pick<ChangedFile, "path" | "before">>;
  /** Those earlier versions are a commit's, so git tracked them. */
  readonly areCommitted?: boolean;
  /** What these directories are, whatever their files say. */
  readonly modules?: ReadonlyMap<string, Module | undefined> | undefined;
}

/** The contracts at one moment. It reads each descriptor at most once, so it serves one judgement. */
export interface ContractView extends Areas {
  readonly gateSettings: GateSettings;
  /** The project's files, by the ignore rules of that moment. */
  readonly unignored: UnignoredFiles;
  /** The paths with a descriptor's name whose earlier versions it sees. */
  readonly undone: ReadonlyArray<string>;
  /** The content at that moment of a small file, such as a descriptor. `undefined` if there was none. */
  bytesAt(path: string): Effect.Effect<Uint8Array | undefined, Fault>;
  /** Whether a descriptor here would not count, since git ignores its directory and does not track it. */
  isHidden(file: string): Effect.Effect<boolean>;
  moduleAt(directory: string): Effect.Effect<Module | undefined, Fault>;
  /** The modules around a directory, its own included. */
  chainAt(directory: string): Effect.Effect<ModuleChain, Fault>;
  /** The modules that it has come across. */
  met(): Array<Module>;
}

/** Which directories are modules, and under which contracts. */
export class Modules extends Context.Service<
  Modules,
  {
    view(assumed?: Assumed): Effect.Effect<ContractView, Fault>;
    /** Each module that any view of this session has come across, by its directory. It may be gone since. */
    seen(): ReadonlyMap<string, Module>;
    /** The files that git tracks although its rules ignore them. A walk passes over these. */
    readonly trackedThoughIgnored: Effect.Effect<ReadonlyArray<string>>;
    /** The real paths of the user's settings file, and of each that would rule a launch in this directory. */
    readonly settingsFiles: ReadonlyArray<string>;
    isDescriptorName(name: string): boolean;
    isSettingsFile(path: string): boolean;
    /** Whether the file is a descriptor, by its name or through a link, or holds settings. */
    setsContracts(path: string): boolean;
    /** Whether the export and import gates pass over this file. `top` is the working tree that it lies in. */
    isExempt(path: string, top?: string): boolean;
  }
>()("pi-belay/Modules") {}

const REMEMBERED_PATHS = 500;

export function isIgnoreFile(path: string): boolean {
  return path.endsWith("/.gitignore") || path.endsWith("/.git/info/exclude");
}

const make = Effect.gen(function* () {
  const files = yield* Files;
  const git = yield* Git;
  const projectFiles = yield* ProjectFiles;
  const project = yield* Project;
  const { root, repository = root } = project;
  const config = (yield* Settings).config.gates;
  const descriptors = yield* Descriptors;
  const provided = yield* providerOf<Files | Git | Project | Settings>();
  const { launchDirectory, agentDirectory } = yield* Environment;
  const homes = ancestors(launchDirectory, repository);
  const settingsFiles = yield* Effect.forEach(
    [...homes.map((home) => child(home, PROJECT_SETTINGS)), child(agentDirectory, "settings.json")],
    (path) => realOrSame(files, path),
  );
  const seen = new Map<string, Module>();
  const linkTargets = new Set<string>();
  /** By descriptor: what the privacy fence said of its latest version. Asking the fence may take a process. */
  const fenced = new Map<string, { version: Descriptor; realFile: string; reason: string | undefined }>();
  const budget = globBudget();
  const exempt = config.exempt.flatMap((text) =>
    Result.getOrElse(compilePathEntry(text, descriptors.ignoresCase, budget), () => []),
  );
  const exemptions = new Lru<string, boolean>(REMEMBERED_PATHS);

  const isExempt = (path: string, top: string = isWithin(root, path) ? root : repository): boolean => {
    const inside = relative(top, path);
    if (inside === undefined) return false;
    const verdict =
      exemptions.get(inside) ?? (/(?:^|\/)node_modules\//.test(inside) || exempt.some((matches) => matches(inside)));
    exemptions.set(inside, verdict);
    return verdict;
  };

  // A settings file anywhere in the repository rules once pi is launched below it.
  const isSettingsFile = (path: string): boolean =>
    settingsFiles.includes(path) || (isWithin(repository, path) && path.toLowerCase().endsWith(`/${PROJECT_SETTINGS}`));

  const impliedInterfaceOf = Effect.fnUntraced(function* (directory: string, { contract }: Descriptor) {
    if (!config.impliedInterface || contract.interfaceFile !== undefined) return undefined;
    for (const name of IMPLIED_INTERFACES) {
      if ((yield* files.stat(child(directory, name)))?.kind === "file") return child(directory, name);
    }
    return undefined;
  });

  const unignoredWith = Effect.fnUntraced(function* (earlier: ReadonlyMap<string, FileVersion | undefined>) {
    const texts = new Map<string, string>();
    for (const [path, version] of earlier) {
      const bytes = !isIgnoreFile(path) ? undefined : version === undefined ? new Uint8Array() : yield* version.bytes;
      if (bytes !== undefined) texts.set(path, decodeSaved(bytes));
    }
    return texts.size === 0 ? projectFiles : projectFiles.withIgnoreFiles(texts);
  });

  const view = Effect.fnUntraced(function* (assumed: Assumed = {}): Effect.fn.Return<ContractView, Fault> {
    const earlier = new Map(assumed.undone?.map(({ path, before }) => [path, before]));
    const unignored = yield* unignoredWith(earlier);
    const areas = yield* provided(areasOf(unignored));
    const { sourceRoot } = areas;
    const undone = [...earlier.keys()].filter((path) => descriptors.isName(baseName(path)));
    const undoneIn = Map.groupBy(undone, parent);
    const found = new Map(assumed.modules);
    const chains = new Map<string, ModuleChain>();

    /** The file at the end of a path's links, and its content. Where an earlier content was not kept, the disk's stands in. */
    const contentAt = Effect.fnUntraced(function* (path: string) {
      const link = earlier.get(path)?.kind === "link" ? yield* earlier.get(path)?.bytes ?? Effect.undefined : undefined;
      const isOwn = earlier.has(path) && link === undefined;
      const realFile = isOwn ? path : yield* realOrSame(files, link ? resolve(parent(path), fromBytes(link)) : path);
      const version = earlier.get(realFile);
      if (version === undefined && earlier.has(realFile)) return { realFile, bytes: undefined };
      const kept = version?.kind === "file" ? yield* version.bytes : undefined;
      return { realFile, bytes: kept ?? (yield* descriptors.read(realFile)) };
    });

    const descriptorAt = Effect.fnUntraced(function* (file: string) {
      const onDisk = earlier.has(file) ? undefined : yield* descriptors.at(file);
      if (!earlier.has(file) && !earlier.has(onDisk?.realFile ?? seen.get(parent(file))?.realFile ?? file))
        return onDisk;
      const { realFile, bytes } = yield* contentAt(file);
      return bytes && { realFile, descriptor: descriptors.parse(bytes) };
    });

    const isHidden = Effect.fnUntraced(function* (file: string) {
      if (!(yield* areas.isIgnored(parent(file)))) return false;
      return assumed.areCommitted === true && earlier.has(file)
        ? !earlier.get(file)
        : !(yield* descriptors.isTracked(file));
    });

    let fence: Fence | undefined;
    const heldBackBecause = Effect.fnUntraced(function* (file: string, realFile: string, version: Descriptor) {
      if (file === realFile && isMarkdown(file)) return undefined;
      const known = fenced.get(file);
      if (known?.version === version && known.realFile === realFile) return known.reason;
      fence ??= yield* provided(openFence);
      const reason = yield* fence(file, realFile);
      fenced.set(file, { version, realFile, reason });
      return reason;
    });

    const findModule = Effect.fnUntraced(function* (directory: string) {
      const usual = child(directory, config.descriptorFileName);
      const named = new Set([...(yield* descriptors.namedIn(directory)), ...(undoneIn.get(directory) ?? [])]);
      for (const file of [...named].sort((a, b) => Number(b === usual) - Number(a === usual))) {
        const read = yield* descriptorAt(file);
        if (read === undefined || (yield* isHidden(file))) continue;
        const { realFile } = read;
        const whole = yield* descriptors.inForce(realFile, read.descriptor);
        if (whole.frontmatter === undefined && (yield* areas.needsFrontmatter(directory))) continue;
        const reason = yield* heldBackBecause(file, realFile, read.descriptor);
        const descriptor = reason === undefined ? whole : withoutItsText(whole, reason);
        const impliedInterface = yield* impliedInterfaceOf(directory, descriptor);
        const module: Module = { ...descriptor, directory, file, realFile, impliedInterface };
        seen.set(directory, module);
        if (realFile !== file) linkTargets.add(realFile);
        return module;
      }
      return undefined;
    });

    const moduleAt = Effect.fnUntraced(function* (directory: string) {
      if (!found.has(directory))
        found.set(directory, (yield* areas.isCovered(directory)) ? yield* findModule(directory) : undefined);
      return found.get(directory);
    });

    const findChain = Effect.fnUntraced(function* (directory: string) {
      const chain: Array<Module> = [];
      for (const above of ancestors(directory, isWithin(sourceRoot, directory) ? sourceRoot : repository)) {
        const module = found.has(above) ? found.get(above) : yield* moduleAt(above);
        if (module !== undefined) chain.push(module);
      }
      chains.set(directory, chain);
      return chain;
    });

    return {
      ...areas,
      gateSettings: { ...config, sourceRoot },
      unignored,
      undone,
      bytesAt: (path) => Effect.map(contentAt(path), ({ bytes }) => bytes),
      isHidden,
      moduleAt,
      chainAt: (directory) => {
        const known = chains.get(directory);
        return known === undefined ? findChain(directory) : Effect.succeed(known);
      },
      met: () => [...found.values()].filter((module) => module !== undefined),
    };
  });

  return Modules.of({
    view,
    seen: () => seen,
    trackedThoughIgnored: project.repository === undefined ? Effect.succeed([]) : git.tracked(repository, "ignored"),
    settingsFiles,
    isDescriptorName: (name) => descriptors.isName(name),
    isSettingsFile,
    setsContracts: (path) => descriptors.isName(baseName(path)) || linkTargets.has(path) || isSettingsFile(path),
    isExempt,
  });
});

export const modulesLayer = Layer.effect(Modules, make).pipe(Layer.provide(descriptorsLayer));
