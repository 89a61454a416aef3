// What Java, Kotlin and Scala have in common: each language only reads its declarations and import clauses.
import type { TextSpan, SyntaxNode } from "../../syntax.ts";
import type { SourceDisk, ReadingSource } from "../disk.ts";
import type { GapFinder, SourceFile } from "../language.ts";
import { lineFinder, withinSpans } from "../lines.ts";
import { distinctMentions, membersFinder, mentionsIn, namesInTree, type Spelling } from "../mentions.ts";
import { plainName } from "../nodes.ts";
import {
  type Export,
  type SourceImport,
  type ImportedName,
  type Outline,
  type ResolvedImport,
  WHOLE_MODULE,
} from "../outline.ts";
import { isCapitalised, type Location, pathsInCode, qualifiedImports, resolvePath } from "../qualified.ts";
import { bindingsOf, unshadowed } from "../scopes.ts";
import { localFile } from "../targets.ts";
import { bareCode, wordsIn } from "../tokens.ts";
import { locateInRoots, misplacedFile, rootsFor } from "./jvm-packages.ts";
import { fromOwnPackage } from "./jvm-siblings.ts";

/** One imported path, and the name that it gets: `*` for a wildcard. */
export interface Clause {
  readonly path: ReadonlyArray<string>;
  readonly name: string;
  readonly line: number;
  /** Scala's `import pay.given` takes instances whose names the file never writes. */
  readonly takesGivens?: boolean;
}

export interface JvmFile {
  readonly spelling: Spelling;
  /** The names in the bodies that the tree lacks. */
  readonly unparsed?: ReadonlyArray<TextSpan>;
  readonly packagePath: ReadonlyArray<string>;
  readonly exports: ReadonlyArray<Export>;
  readonly clauses: ReadonlyArray<Clause>;
  /** The package and import statements. */
  readonly headers: ReadonlyArray<SyntaxNode>;
  /** The names that the file declares, at any depth, and the nodes whose end is the end of their scope. */
  readonly declared: ReadonlyArray<SyntaxNode>;
  readonly scopes: ReadonlyArray<SyntaxNode>;
  /** Names that an import leaves out of its wildcard. */
  readonly hidden?: ReadonlyArray<string>;
  /** Whether a name after a dot may be one that an import brings. */
  readonly hasExtensions?: boolean;
}

/** How the names of libraries begin. Any other path in the code is an import only if it leads into the project. */
const LIBRARY = /^(?:javax?|jakarta|jdk|sun|kotlinx?|scala|androidx?|com|org|net|io)\.(?:[a-z]\w*\.)*[A-Z]/;
const NO_ROOTS: ReadonlyArray<never> = [];
const PLATFORM = /^(?:java|kotlin|scala)\./;

/** Where a grammar stumbles, it leaves names out of the tree. */
function namesOutsideTree(root: SyntaxNode, text: string, { unparsed = [] }: JvmFile): ReadonlyArray<TextSpan> {
  return root.findAll(["ERROR"]).length === 0 ? unparsed : wordsIn(bareCode(text));
}

function selectedNames(text: string, names: ReadonlyArray<TextSpan>, file: JvmFile): Array<ImportedName> {
  const own = new Set(file.declared.map((name) => plainName(name.text)));
  const isInHeader = withinSpans(file.headers);
  const lineAt = lineFinder(text);
  const selected = names.flatMap(({ start, end }): Array<ImportedName> => {
    if (!/(?:(?<!\.)\.|::)$/.test(text.slice(Math.max(0, start - 2), start)) || isInHeader(start)) return [];
    return [{ name: plainName(text.slice(start, end)), line: lineAt(start), typeOnly: false, isSelected: true }];
  });
  return distinctMentions(selected).filter(({ name }) => !own.has(name));
}

export function jvmOutline(root: SyntaxNode, text: string, file: JvmFile): Omit<Outline, "complete"> {
  const { clauses, hidden = [] } = file;
  const names = namesInTree(root, file.spelling, namesOutsideTree(root, text, file));
  // The name of a function or class belongs to the scope around it, so scopes are bodies, not whole declarations.
  const written = mentionsIn(root, text, file.spelling, file.headers, names);
  const mentions = unshadowed(written, file.scopes, bindingsOf(file.declared));
  const selected = file.hasExtensions === true ? selectedNames(text, names, file) : [];
  const membersOf = membersFinder(mentions);
  const imports = clauses.map(({ path, name, line, takesGivens }): SourceImport => {
    const base = { specifier: path.join("."), typeOnly: false, line };
    if (name === "*")
      return { ...base, names: takesGivens ? [{ name: WHOLE_MODULE, line, typeOnly: false }] : [], form: "wildcard" };
    return { ...base, names: path.some(isCapitalised) && !name.endsWith("Kt") ? [] : membersOf(name) };
  });
  const bound = new Set([...clauses.map(({ name }) => name), ...hidden]);
  const free = distinctMentions(mentions.filter(({ name }) => !bound.has(name)));
  const packageName = file.packagePath.join(".");
  const own: SourceImport = { specifier: packageName, names: [], typeOnly: false, line: 1, form: "own-package" };
  return {
    exports: file.exports,
    imports: [...imports, ...qualifiedImports(pathsInCode(free), "."), ...(packageName === "" ? [] : [own])],
    mentions: [...free, ...selected.filter(({ name }) => !bound.has(name))],
    packageName,
  };
}

/** `outer` lists the packages, other than the top, from which a path may start. */
export function* resolveJvm(
  disk: SourceDisk,
  file: SourceFile,
  imported: SourceImport,
  outer: ReadonlyArray<ReadonlyArray<string>> = [],
): ReadingSource<ReadonlyArray<ResolvedImport>> {
  if (imported.form === "own-package") return yield* fromOwnPackage(disk, file, imported);
  const roots = PLATFORM.test(imported.specifier) ? NO_ROOTS : yield* rootsFor(disk, file);
  const written = imported.specifier.split(".");
  const own = file.outline.packageName?.split(".") ?? [];
  function* locate(path: ReadonlyArray<string>): ReadingSource<Location | undefined> {
    const absolute = yield* locateInRoots(disk, roots, path);
    // A name in the file's own package wins over one that a wildcard brings.
    const brought =
      absolute?.target._tag === "Local" && absolute.depth === written.length ? path[written.length] : undefined;
    if (imported.form === "wildcard" && brought !== undefined) {
      const beside = yield* locateInRoots(disk, roots, [...own, brought]);
      if (beside !== undefined && localFile(beside.target) !== undefined) return undefined;
    }
    for (const prefix of absolute === undefined ? outer : []) {
      const found = yield* locateInRoots(disk, roots, [...prefix, ...path], prefix.length + 1);
      if (found?.target._tag === "Local") return { ...found, depth: found.depth - prefix.length };
    }
    return absolute;
  }
  const found = yield* resolvePath(disk, file, imported, written, { separator: ".", locate });
  return found.filter(({ target }) => {
    if (imported.form !== "qualified")
      return target._tag !== "Package" || !isCapitalised(imported.specifier) || outer.length === 0;
    return target._tag === "Package" ? LIBRARY.test(target.name) : target._tag === "Local" && !target.isDirectory;
  });
}

/** A build does not tell which packages its libraries hold, so only a name that the project declares can be missed. */
export const jvmGap: GapFinder = function* (disk, _file, { target, specifier, names, line }) {
  if (target._tag === "Local" || PLATFORM.test(specifier)) return undefined;
  const path = specifier.split(".");
  if (target._tag === "Missing" && names[0] !== undefined) path.push(names[0].name);
  const cause = yield* misplacedFile(disk, path);
  return cause === undefined ? undefined : { _tag: "Misplaced", cause, specifier: path.join("."), line };
};
