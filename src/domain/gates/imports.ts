import { extension, isWithin, parent } from "../paths/paths.ts";
import type { ResolvedImport } from "../source/outline.ts";
import { languageOf } from "../source/registry.ts";
import { PLATFORMS } from "../source/script/files.ts";
import { type ModuleChain, limitsDependencies, type Module, type GateSettings, pathInModule } from "./contract.ts";
import { dependencyViolation, placeOfImport } from "./dependencies.ts";
import { withoutExtension } from "./dependency-entries.ts";
import type { Violation } from "./violation.ts";
import { entranceOf, exposedIn, isInterfaceFile, namesOf } from "./visibility.ts";

/** An import, with what is known of the place that it leads to. */
export interface PlacedImport extends ResolvedImport {
  readonly chain: ModuleChain;
  /** For an import of a whole package whose directory holds an `interface` file: the names that this file exports. */
  readonly interfaceNames?: ReadonlySet<string> | undefined;
}

/** `index.ios.ts` stands in for `index.ts`, and for `index.android.ts`. */
function arePlatformTwins(a: string, b: string): boolean {
  const stems = [a, b].map(withoutExtension);
  const [one, other] = stems.map((stem) => (PLATFORMS.includes(extension(stem)) ? withoutExtension(stem) : stem));
  return one === other && stems.some((stem) => stem !== one);
}

/** Whether an import takes this name, or the file itself, from the module's `interface` file or by an exception to it. */
function usesInterfaceFile(module: Module, { target, interfaceNames }: PlacedImport, name?: string): boolean {
  const interfaceFile = entranceOf(module);
  if (interfaceFile === undefined || target._tag === "Package" || target.path === undefined) return true;
  const stem = withoutExtension(pathInModule(module, target.path));
  const { interfaceExceptions } = module.contract;
  if (interfaceExceptions.some((one) => withoutExtension(one.path) === stem && (one.name ?? name) === name))
    return true;
  // An implied index.ts guards only its own language: a style sheet beside it may be imported directly.
  if (module.impliedInterface !== undefined && languageOf(target.path) !== languageOf(interfaceFile)) return true;
  if (target._tag === "Missing") {
    const wanted = withoutExtension(interfaceFile);
    return [parent(interfaceFile), wanted].includes(target.path) || withoutExtension(target.path) === wanted;
  }
  if (!target.isDirectory) {
    const { path } = target;
    return path === interfaceFile || isInterfaceFile(module, path) || arePlatformTwins(interfaceFile, path);
  }
  return target.path === parent(interfaceFile) && (name === undefined || (interfaceNames?.has(name) ?? true));
}

/** Rust keeps a module's own code beside its directory, as `pay.rs`, and `exposes` never limits a module's inside. */
function isOutsider({ directory, contract }: Module, path: string): boolean {
  return !isWithin(directory, path) && (contract.exposes === undefined || path !== `${directory}.rs`);
}

function entryViolations(path: string, imported: PlacedImport): Array<Violation> {
  // The modules that the import enters from outside, outermost first. A module's own facade is a way in.
  const entered = imported.chain
    .filter((module) => isOutsider(module, path) && isOutsider(module, imported.through ?? path))
    .map((module) => ({ module, listed: exposedIn(imported.chain, module) }))
    .reverse();
  const goesRound = (module: Module, line: number, name?: string): Violation => {
    const exception = { path: pathInModule(module, placeOfImport(imported) ?? "") || ".", name };
    return { rule: "interfaceFile", path, line, name: name ?? imported.specifier, module, exception };
  };
  if (imported.names.length === 0) {
    const shut = entered.find(({ module }) => !usesInterfaceFile(module, imported));
    return shut === undefined ? [] : [goesRound(shut.module, imported.line)];
  }
  return imported.names.flatMap(({ name, line }): Array<Violation> => {
    for (const { module, listed } of entered) {
      if (!usesInterfaceFile(module, imported, name)) return [goesRound(module, line, name)];
      if (listed === undefined || listed.some((entry) => entry.name === name)) continue;
      return [{ rule: "hidden", path, line, name, module, entries: namesOf(listed) }];
    }
    return [];
  });
}

function withoutTypes(imported: PlacedImport): PlacedImport | undefined {
  const names = imported.names.filter(({ typeOnly }) => !typeOnly);
  const onlyTypes = imported.typeOnly || (imported.names.length > 0 && names.length === 0);
  return onlyTypes ? undefined : { ...imported, names };
}

/** Judges one import of the file at `path`, whose own modules are `chain`. */
export function importViolations(
  chain: ModuleChain,
  path: string,
  written: PlacedImport,
  gateSettings: GateSettings,
): Array<Violation> {
  const imported = gateSettings.typeImports === "ignore" ? withoutTypes(written) : written;
  if (imported === undefined) return [];
  const outward = chain
    .filter(limitsDependencies)
    .flatMap((module) => dependencyViolation(module, path, imported) ?? []);
  return [...outward.slice(0, 1), ...entryViolations(path, imported)];
}
