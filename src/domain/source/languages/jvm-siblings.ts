// A package may be spread over the modules of a build. A name from its other parts is taken without an import.
import { ancestors, baseName, parent, resolve } from "../../paths/paths.ts";
import { fileIn, type FoundPath, type ReadingSource, remembered, rememberedFor, type SourceDisk } from "../disk.ts";
import type { Resolver } from "../language.ts";
import type { ImportedName, ImportTarget, ResolvedImport } from "../outline.ts";
import { isCapitalised } from "../qualified.ts";
import { localFile, resolved } from "../targets.ts";
import { isForTests, locateInRoots, rootsFor, type SourceRoot } from "./jvm-packages.ts";

function moduleOf(disk: SourceDisk, { directory }: SourceRoot): string {
  const source = ancestors(directory, disk.root).find((above) => above.endsWith("/src"));
  return source === undefined ? directory : parent(source);
}

const plain = (name: string): string => name.replace(/[-_]/g, "").toLowerCase();

/** The other modules that the build file of a module names; `undefined` if it has none. */
const modulesNamedBy = remembered(function* (disk, module): ReadingSource<ReadonlySet<string> | undefined> {
  const path = yield* fileIn(disk, module, ["build.gradle.kts", "build.gradle", "pom.xml"]);
  const text = path === undefined ? undefined : yield* disk.text(path);
  if (text === undefined) return undefined;
  // `project(":libs:pay")`, `projects.libs.pay` or `<artifactId>pay`
  const mentions = text.match(/project\([^()]*|projects(?:\.\w+)+|<artifactId>[\w-]+/g) ?? [];
  return new Set(mentions.flatMap((one) => one.match(/(?<=[:"'.>])[\w-]+/g) ?? []).map(plain));
});

function* dependsOn(disk: SourceDisk, module: string, other: string): ReadingSource<boolean | undefined> {
  return (yield* modulesNamedBy(disk, module))?.has(plain(baseName(other)));
}

function* declaringIn(
  disk: SourceDisk,
  roots: ReadonlyArray<SourceRoot>,
  own: ReadonlyArray<string>,
  { name, isSelected }: ImportedName,
): FoundPath {
  const location = yield* locateInRoots(disk, roots, [...own, name], own.length);
  const path = location?.depth === own.length ? localFile(location.target) : undefined;
  if (path === undefined || path.endsWith(".java")) return isSelected === true ? undefined : path;
  const isTaken = (yield* disk.exports(path)).some(
    (one) => one.name === name && one.modifier !== "internal" && (isSelected !== true || one.isExtension === true),
  );
  return isTaken ? path : undefined;
}

/** The source roots of one other module that hold a part of a package. */
interface PackagePart {
  readonly parts: ReadonlyArray<SourceRoot>;
  /** A name in lower case may as well be an inherited member, so it counts only if the build file may name this module. */
  readonly takesSmall: boolean;
}

interface SpreadPackage {
  readonly homeRoots: ReadonlyArray<SourceRoot>;
  readonly others: ReadonlyArray<PackagePart>;
}

const partsOf = rememberedFor(function* (
  disk,
  roots: ReadonlyArray<SourceRoot>,
  name: string,
): ReadingSource<SpreadPackage> {
  const own = name.split(".");
  const [[home, homeRoots] = ["", []], ...modules] = Map.groupBy(roots, (root) => moduleOf(disk, root));
  const others: Array<PackagePart> = [];
  for (const [module, all] of modules) {
    const parts: Array<SourceRoot> = [];
    for (const root of all.filter((one) => !isForTests(one))) {
      if ((yield* disk.kind(resolve(root.directory, own.slice(root.prefix.length).join("/")))) === "directory")
        parts.push(root);
    }
    if (parts.length > 0 && (yield* dependsOn(disk, module, home)) !== true)
      others.push({ parts, takesSmall: (yield* dependsOn(disk, home, module)) !== false });
  }
  return { homeRoots, others };
});

export const fromOwnPackage: Resolver = function* (disk, file, imported) {
  const own = imported.specifier.split(".");
  const roots = yield* rootsFor(disk, file);
  const { homeRoots, others } = yield* partsOf(disk, roots, imported.specifier);
  const found: Array<ResolvedImport> = [];
  const taken = new Set<string>();
  for (const { parts, takesSmall } of others) {
    for (const mention of file.outline.mentions ?? []) {
      const { name, line } = mention;
      if (taken.has(name) || !(takesSmall || isCapitalised(name))) continue;
      const path = yield* declaringIn(disk, parts, own, mention);
      if (path === undefined) continue;
      taken.add(name);
      const beside = yield* locateInRoots(disk, homeRoots, [...own, name], own.length);
      if (beside !== undefined && localFile(beside.target) !== undefined) continue;
      const target: ImportTarget = { _tag: "Local", path, isDirectory: false };
      found.push(resolved({ ...imported, line }, target, [{ name, line, typeOnly: false }]));
    }
  }
  return found;
};
