// The `imports` key: what a module may depend on outside itself.
import { ancestors, isWithin, relative, resolve } from "../paths/paths.ts";
import type { ResolvedImport } from "../source/outline.ts";
import { type DependencyEntry, type Module, textsOf } from "./contract.ts";
import {
  coversPackage,
  coversPlace,
  packageNamedBy,
  type PackageSeparator,
  separatorFor,
  withoutExtension,
} from "./dependency-entries.ts";
import type { Violation } from "./violation.ts";

/** Where an import leads in the project, or will once its file is written. */
export function placeOfImport({ target }: ResolvedImport): string | undefined {
  return target._tag === "Package" ? undefined : target.path;
}

/** The entry that leads from a module's directory to a place outside it. */
export function pathEntry(directory: string, place: string): string {
  const above = ancestors(directory);
  const steps = above.findIndex((one) => isWithin(one, place));
  return "../".repeat(Math.max(steps, 0)) + (relative(above[steps] ?? directory, place) ?? "");
}

/** One thing that an import takes. `use std::fs` and `import os` reach sub-paths through names, so they take several. */
interface Dependency {
  readonly place: string | undefined;
  /** The package names that it goes by, the real one first. */
  readonly names: ReadonlyArray<string>;
  readonly isPackage: boolean;
  readonly separator: PackageSeparator;
}

/** The names that a file may have where its import is relative: `from ..pay import a` is `shop.pay`. */
function absoluteNames(place: string, specifier: string, separator: PackageSeparator): Array<string> {
  const segments = withoutExtension(place)
    .replace(/\/(?:__init__|mod)$/, "")
    .split("/");
  if (separator === "::")
    return /^(?:self|super)\b/.test(specifier)
      ? [["crate", ...segments.slice(segments.lastIndexOf("src") + 1)].join("::")]
      : [];
  if (separator === "/" || !specifier.startsWith(".")) return [];
  // The last segment alone would take a package's own json.py for the standard library's.
  return segments.slice(1, -1).map((_, at) => segments.slice(at + 1).join("."));
}

function dependenciesOf(importer: string, imported: ResolvedImport): Array<Dependency> {
  const { target, specifier } = imported;
  const [place, separator] = [placeOfImport(imported), separatorFor(importer)];
  const isPackage = target._tag === "Package";
  // A workspace package or an alias also goes by its specifier.
  const names = isPackage
    ? [target.name, target.alias ?? target.name]
    : [...absoluteNames(place ?? "", specifier, separator), ...(specifier.startsWith(".") ? [] : [specifier])];
  const members = separator === "/" ? [] : imported.names.map(({ name }) => separator + name);
  const endings = members.length === 0 ? [""] : members;
  return endings.map((ending) => ({ place, names: names.map((name) => name + ending), isPackage, separator }));
}

function covers(entry: DependencyEntry, directory: string, dependency: Dependency): boolean {
  const { place, names, isPackage, separator } = dependency;
  if (entry.isPath) return place !== undefined && coversPlace(entry, directory, place);
  // `*` alone stands for real packages, and not for those of the workspace.
  return (isPackage || entry.bare !== "*") && names.some((name) => coversPackage(entry, name, separator));
}

/** Whether `inner` covers only a part of what `outer` does. Both entries cover the dependency `met`. */
function isNarrower(inner: DependencyEntry, outer: DependencyEntry, directory: string, met: Dependency): boolean {
  const isNodes = met.names[0]?.startsWith("node:") === true;
  const includes = (whole: DependencyEntry, part: DependencyEntry): boolean => {
    if (whole.isPath) return coversPlace(whole, directory, resolve(directory, part.bare));
    const name = packageNamedBy(part, met.separator);
    return coversPackage(whole, isNodes && !/^(?:node:|\*)/.test(name) ? `node:${name}` : name, met.separator);
  };
  return inner.isPath === outer.isPath && includes(outer, inner) && !includes(inner, outer);
}

/** The entry that covers a dependency and as little else as can be, as a path or as a package. */
function narrowestEntry(directory: string, { place, names: [name] }: Dependency, asPath: boolean): DependencyEntry {
  const isPath = place !== undefined && (asPath || name === undefined);
  const text = isPath ? pathEntry(directory, place) : (name ?? "");
  return { text, bare: text, isPath, isException: false, line: 0 };
}

/** Judges one import of the file at `path`, which lies in `module` or below it. */
export function dependencyViolation(module: Module, path: string, imported: ResolvedImport): Violation | undefined {
  const { directory } = module;
  const { allow, deny } = module.contract;
  const { target, specifier, line } = imported;
  const place = placeOfImport(imported);
  if (place !== undefined && isWithin(directory, place)) return undefined;
  const reached = target._tag === "Package" ? target.name : withoutExtension(place ?? specifier);
  const base = { path, line, name: specifier, module };
  const dependencies = dependenciesOf(path, imported);
  for (const dependency of dependencies) {
    const matching = deny.filter((entry) => covers(entry, directory, dependency));
    if (matching.length === 0) continue;
    const permits = [
      ...matching.filter(({ isException }) => isException),
      ...(allow ?? []).filter((entry) => covers(entry, directory, dependency)),
    ];
    const denial = matching.find(
      (entry) => !entry.isException && !permits.some((permit) => isNarrower(permit, entry, directory, dependency)),
    );
    if (denial === undefined) continue;
    const exception = narrowestEntry(directory, dependency, denial.isPath);
    const lacking = isNarrower(exception, denial, directory, dependency) ? [exception.text] : [];
    return { ...base, rule: "denied", entries: [denial.text], subject: `${reached}\0${denial.text}`, lacking };
  }
  // To allow a facade is to allow what it passes on.
  if (allow === undefined || imported.through !== undefined || (target._tag === "Missing" && place === undefined))
    return undefined;
  const lacking = dependencies
    .filter((dependency) => !allow.some((entry) => covers(entry, directory, dependency)))
    .map((dependency) => narrowestEntry(directory, dependency, true).text);
  if (lacking.length === 0) return undefined;
  return { ...base, rule: "not-allowed", entries: textsOf(allow), subject: reached, lacking };
}
