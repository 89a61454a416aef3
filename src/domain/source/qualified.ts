// Resolution for the languages in which one dotted path runs through modules, to an export, and on to its members.
import type { FoundPath, ReadingSource, SourceDisk } from "./disk.ts";
import type { SourceFile } from "./language.ts";
import { distinctMentions, type Mention } from "./mentions.ts";
import type { SourceImport, ImportedName, ImportTarget, ResolvedImport } from "./outline.ts";
import { targetKey, localFile, packageTarget, resolved } from "./targets.ts";

/** The first `depth` segments of a path name the target; the next one, if there is any, is the imported name. */
export interface Location {
  readonly target: ImportTarget;
  readonly depth: number;
}

type Use = Pick<ImportedName, "line" | "typeOnly">;

export interface PathRules {
  readonly separator: string;
  /** `undefined` for a path that does not lead into the project. */
  readonly locate: (path: ReadonlyArray<string>) => ReadingSource<Location | undefined>;
}

/** A wildcard brings only what its target exports, and a name after a dot only as an extension. */
function* isExported(disk: SourceDisk, target: ImportTarget, taken: ImportedName): ReadingSource<boolean> {
  const file = localFile(target);
  const exports = file === undefined ? [] : yield* disk.exports(file);
  return exports.some((one) => one.name === taken.name && (taken.isSelected !== true || one.isExtension === true));
}

/** `path` is the import's specifier, split. An import that leads nowhere in the project is a package. */
export function* resolvePath(
  disk: SourceDisk,
  file: SourceFile,
  imported: SourceImport,
  path: ReadonlyArray<string>,
  { separator, locate }: PathRules,
): ReadingSource<Array<ResolvedImport>> {
  const bare = yield* locate(path);
  if (bare === undefined || bare.target._tag === "Package") {
    return [resolved(imported, packageTarget(imported.specifier), imported.names)];
  }
  const at = ({ target, depth }: Location, full: ReadonlyArray<string>, { line, typeOnly }: Use): ResolvedImport => {
    const names = full.slice(depth, depth + 1).map((name) => ({ name, line, typeOnly }));
    const specifier = full.slice(0, depth).join(separator);
    return resolved({ ...imported, specifier: /\w/.test(specifier) ? specifier : imported.specifier }, target, names);
  };
  if (bare.depth < path.length) return [at(bare, path, imported)];

  const isWildcard = imported.form === "wildcard" || imported.form === "all";
  const members = isWildcard ? (file.outline.mentions ?? []) : imported.names;
  const passedOn = imported.form === "all" ? localFile(bare.target) : undefined;
  const found: Array<ResolvedImport> = [];
  for (const { name } of passedOn === undefined ? [] : yield* disk.exports(passedOn)) {
    if (name !== "*") found.push(at(bare, [...path, name], imported));
  }
  for (const member of members) {
    const full = [...path, member.name, ...(member.rest ?? [])];
    const location = yield* locate(full);
    if (location === undefined) continue;
    const name = full[location.depth];
    const isReal =
      !isWildcard || (name !== undefined && (yield* isExported(disk, location.target, { ...member, name })));
    if (isReal) found.push(at(location, full, { ...member, typeOnly: member.typeOnly || imported.typeOnly }));
  }
  // A module that only leads on to its sub-modules is not itself imported.
  const leadsOn = found.length > 0 && found.every(({ target }) => targetKey(target) !== targetKey(bare.target));
  const whole = isWildcard ? imported.names : [];
  return leadsOn && whole.length === 0 ? found : [{ ...at(bare, path, imported), names: whole }, ...found];
}

/** Cuts a dotted name after its first capitalised segment. In `pay.Card.of`, `of` is a member of that type. */
function upToType(mention: Mention): Mention {
  const type = mention.rest.findIndex(isCapitalised);
  return type < 0 ? mention : { ...mention, rest: mention.rest.slice(0, type + 1) };
}

/** The dotted names that may start at a package or a module, each up to its type. */
export function pathsInCode(mentions: ReadonlyArray<Mention>): Array<Mention> {
  return mentions.filter(({ name, rest }) => rest.length > 0 && !isCapitalised(name)).map(upToType);
}

/** Each dotted name once, as a path that is an import if it leads somewhere known. */
export function qualifiedImports(mentions: ReadonlyArray<ImportedName>, separator: string): Array<SourceImport> {
  return distinctMentions(mentions).map(({ name, rest = [], line }) => {
    const specifier = [name, ...rest].join(separator);
    return { specifier, names: [], typeOnly: false, line, form: "qualified" };
  });
}

export function isCapitalised(name: string): boolean {
  return /^\p{Lu}/u.test(name);
}

const DECLARES = /\b(?:func|fun|def|type|typealias|class|interface|trait|object|enum|val|var|const|given)\s+`?$/;
/** What else can stand before a declared name on its line: other names, a receiver, or the start of a pattern. */
const MAY_DECLARE = /^[\s\w,`]*$|\b(?:fun|val|var)\b[^=]*(?:\.|> )`?$|\b(?:(?:val|var|const|type) \w*\(|export )[^=]*$/;

/** The one of `paths` that exports `name`. Their text picks out which are worth parsing, and which of them first. */
export function* declaringFile(disk: SourceDisk, paths: ReadonlyArray<string>, name: string): FoundPath {
  const likely: Array<string> = [];
  const possible: Array<string> = [];
  // The parser invents an empty name where one is missing.
  for (const path of name === "" ? [] : paths) {
    const text = (yield* disk.text(path)) ?? "";
    let list: Array<string> | undefined;
    for (let at = text.indexOf(name); at >= 0 && list !== likely; at = text.indexOf(name, at + name.length)) {
      if (/\w/.test(text.charAt(at - 1) + text.charAt(at + name.length))) continue;
      const near = text.slice(Math.max(0, at - 200), at);
      const before = near.slice(near.lastIndexOf("\n") + 1);
      list = DECLARES.test(before) ? likely : MAY_DECLARE.test(before) ? possible : list;
    }
    list?.push(path);
  }
  for (const path of [...likely, ...possible]) {
    if ((yield* disk.outline(path))?.exports.some((one) => one.name === name) === true) return path;
  }
  return undefined;
}
