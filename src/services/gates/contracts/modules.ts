import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import {
  type Chain,
  type Descriptor,
  type GateSettings,
  IMPLIED_INTERFACES,
  type Module,
} from "../../../domain/gates/contract.ts";
import { compilePattern } from "../../../domain/gates/patterns.ts";
import { Lru } from "../../../domain/lru.ts";
import { ancestors, baseName, child, isWithin, parent, relative, resolve } from "../../../domain/paths/paths.ts";
import { fromBytes } from "../../../domain/text/text.ts";
import type { Environment } from "../../ports/environment.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import type { Hasher } from "../../ports/hasher.ts";
import type { ChangedFile } from "../../project/changed-file.ts";
import { ProjectFiles } from "../../project/project-files.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import { type Areas, areasOf } from "./areas.ts";
import { Descriptors } from "./descriptors.ts";
import { providerOf } from "../provider.ts";

/** The contracts at one moment. It reads each descriptor at most once, so it serves one judgement. */
export interface View extends Areas {
  readonly gateSettings: GateSettings;
  /** The changes that it looks behind, of files with a descriptor's name. */
  readonly undone: ReadonlyArray<ChangedFile>;
  moduleAt(directory: string): Effect.Effect<Module | undefined, Fault>;
  /** The modules around a directory, its own included. */
  chainAt(directory: string): Effect.Effect<Chain, Fault>;
  /** The modules that it has come across. */
  met(): Array<Module>;
}

/** Which directories are modules, and under which contracts. */
export class Modules extends Context.Service<
  Modules,
  {
    /** The contracts on the disk, or as they were before these changes. */
    view(before?: ReadonlyArray<ChangedFile>, hadSrc?: boolean): Effect.Effect<View, Fault>;
    isDescriptorName(name: string): boolean;
    /** Whether the export and import gates pass over this file. `top` is the working tree that it lies in. */
    isExempt(path: string, top?: string): boolean;
    /** From now on gates cover the whole project, unless the settings name a source root. */
    coverProject(): void;
  }
>()("pi-belay/Modules") {
  static readonly layer: Layer.Layer<Modules, never, Environment | Files | Hasher | Project | ProjectFiles | Settings> =
    Layer.effect(
      Modules,
      Effect.suspend(() => make),
    ).pipe(Layer.provide(Descriptors.layer));
}

const REMEMBERED_PATHS = 500;

const make = Effect.gen(function* () {
  const files = yield* Files;
  const { root } = yield* Project;
  const config = (yield* Settings).config.gates;
  const descriptors = yield* Descriptors;
  const provide = yield* providerOf(Files, Project, ProjectFiles, Settings);
  const src = child(root, "src");
  /** Once contracts are known to cover the whole project, a new src directory does not end them. */
  let coversProject = false;
  let exempt: ReadonlyArray<(path: string) => boolean> | undefined;
  const exemptions = new Lru<string, boolean>(REMEMBERED_PATHS);

  const isExempt = (path: string, top: string = root): boolean => {
    exempt ??= config.exempt.flatMap((text) =>
      Result.getOrElse(compilePattern(text, descriptors.ignoresCase), () => []),
    );
    const inside = relative(top, path);
    if (inside === undefined) return false;
    const verdict =
      exemptions.get(inside) ?? (/(?:^|\/)node_modules\//.test(inside) || exempt.some((matches) => matches(inside)));
    exemptions.set(inside, verdict);
    return verdict;
  };

  const findSourceRoot = Effect.fnUntraced(function* (changes: ReadonlyArray<ChangedFile>, hadSrc?: boolean) {
    if (config.sourceRoot !== null)
      return yield* files.realPath(resolve(root, config.sourceRoot.replaceAll("\\", "/")));
    const hasSrc =
      hadSrc ??
      ((yield* files.stat(src))?.kind === "directory" ||
        changes.some(({ path, before }) => before !== undefined && isWithin(src, parent(path))));
    return hasSrc && !coversProject ? yield* files.realPath(src) : root;
  });

  const contentBefore = Effect.fnUntraced(function* ({ path, before }: ChangedFile) {
    if (before === undefined) return undefined;
    const bytes = yield* before.bytes;
    if (bytes !== undefined && before.kind === "file") return bytes;
    return yield* descriptors.read(bytes === undefined ? path : resolve(parent(path), fromBytes(bytes)));
  });

  const impliedInterfaceOf = Effect.fnUntraced(function* (directory: string, { contract }: Descriptor) {
    if (!config.impliedInterface || contract.interfaceFile !== undefined) return undefined;
    for (const name of IMPLIED_INTERFACES) {
      if ((yield* files.stat(child(directory, name)))?.kind === "file") return child(directory, name);
    }
    return undefined;
  });

  const findModule = Effect.fnUntraced(function* (directory: string, areas: Areas, undone: Array<ChangedFile>) {
    const usual = child(directory, config.descriptorFileName);
    const named = new Set([...(yield* descriptors.namedIn(directory)), ...undone.map(({ path }) => path)]);
    for (const file of [...named].sort((a, b) => Number(b === usual) - Number(a === usual))) {
      const change = undone.find(({ path }) => path === file);
      const descriptor = yield* change === undefined
        ? descriptors.at(file)
        : Effect.map(contentBefore(change), (bytes) => bytes && descriptors.parse(bytes));
      if (descriptor === undefined) continue;
      const area = yield* areas.areaAt(directory);
      const isWhole = isWithin(area.sourceRoot, area.top);
      if (isWhole && descriptor.frontmatter === undefined) continue;
      if (!isWithin(area.sourceRoot, directory) || (yield* area.isIgnored(directory))) return undefined;
      coversProject ||= isWhole && area.top === root;
      return { ...descriptor, directory, file, impliedInterface: yield* impliedInterfaceOf(directory, descriptor) };
    }
    return undefined;
  });

  const view = Effect.fnUntraced(function* (changes: ReadonlyArray<ChangedFile> = [], hadSrc?: boolean) {
    const sourceRoot = yield* findSourceRoot(changes, hadSrc);
    const gateSettings: GateSettings = { ...config, sourceRoot, needsFrontmatter: isWithin(sourceRoot, root) };
    const undone = changes.filter(({ path }) => descriptors.isName(baseName(path)));
    const undoneIn = Map.groupBy(undone, ({ path }) => parent(path));
    const areas = yield* provide(areasOf(sourceRoot));
    const found = new Map<string, Module | undefined>();

    const moduleAt = Effect.fnUntraced(function* (directory: string) {
      if (found.has(directory)) return found.get(directory);
      const covering = isWithin(sourceRoot, directory) ? sourceRoot : (yield* areas.treeAt(directory))?.sourceRoot;
      const isCovered = covering !== undefined && isWithin(covering, directory);
      found.set(directory, isCovered ? yield* findModule(directory, areas, undoneIn.get(directory) ?? []) : undefined);
      return found.get(directory);
    });
    const chains = new Map<string, Chain>();
    const findChain = Effect.fnUntraced(function* (directory: string) {
      const chain: Array<Module> = [];
      for (const above of ancestors(directory, isWithin(sourceRoot, directory) ? sourceRoot : root)) {
        const module = found.has(above) ? found.get(above) : yield* moduleAt(above);
        if (module !== undefined) chain.push(module);
      }
      chains.set(directory, chain);
      return chain;
    });
    const chainAt: View["chainAt"] = (directory) => {
      const known = chains.get(directory);
      return known === undefined ? findChain(directory) : Effect.succeed(known);
    };
    const met = (): Array<Module> => [...found.values()].filter((module) => module !== undefined);
    return { ...areas, gateSettings, undone, moduleAt, chainAt, met };
  });

  return Modules.of({
    view,
    isDescriptorName: (name) => descriptors.isName(name),
    isExempt,
    coverProject: () => void (coversProject = true),
  });
});
