import { ancestors, baseName, child, isWithin, parent, relative, resolve } from "../../paths/paths.ts";
import type { TextSpan, SyntaxNode } from "../../syntax.ts";
import { type BodyRules, bracedBodies } from "../abridge.ts";
import { nearestFile, type ReadingSource, remembered, type SourceDisk, subdirectories } from "../disk.ts";
import { noFile, unknownImport } from "../gaps.ts";
import type { GapFinder, Language, SourceFile } from "../language.ts";
import { distinctMentions, membersFinder, mentionsIn, namesInTree, type Spelling } from "../mentions.ts";
import { childOf, childrenOf } from "../nodes.ts";
import type { SourceImport, ImportedName, Outline, ResolvedImport } from "../outline.ts";
import { declaringFile, isCapitalised } from "../qualified.ts";
import { type Binding, bindingsOf, unshadowed } from "../scopes.ts";
import { distinctNames, packageTarget, resolved, targetAt } from "../targets.ts";

const SPELLING: Spelling = {
  names: ["identifier", "type_identifier", "package_identifier", "field_identifier"],
  comments: ["comment"],
  separator: ".",
  afterLabel: /^:(?!=)/,
};
const FUNCTIONS = ["function_declaration", "method_declaration", "func_literal", "function_type", "method_elem"];
const SCOPES = [
  ...FUNCTIONS,
  "block",
  "if_statement",
  "for_statement",
  "expression_switch_statement",
  "type_switch_statement",
  "expression_case",
  "type_case",
  "default_case",
  "communication_case",
];
const SPECS = ["var_spec", "const_spec", "type_spec", "type_alias"];
const PARAMETERS = ["parameter_declaration", "variadic_parameter_declaration"];
const ASSIGNERS = ["short_var_declaration", "range_clause", "receive_statement", "type_switch_statement"];

const namesOf = (node: SyntaxNode): Array<SyntaxNode> => node.fields("name").filter(({ named }) => named);

function topLevelNames(node: SyntaxNode): Array<SyntaxNode> {
  if (node.kind === "function_declaration" || SPECS.includes(node.kind)) return namesOf(node);
  return /^(?:source_file|(?:var|const|type)_declaration|var_spec_list)$/.test(node.kind)
    ? node.children.flatMap(topLevelNames)
    : [];
}

/** A name is in scope only after its declaration, so `store := store.New()` uses the package. */
function declaredBy(node: SyntaxNode): Array<Binding> {
  if (ASSIGNERS.includes(node.kind)) {
    const names = childrenOf(node.field("left") ?? node.field("alias"), "identifier");
    return childOf(node, ":=") === undefined ? [] : bindingsOf(names, node.field("value")?.end ?? node.end);
  }
  if (SPECS.includes(node.kind)) return bindingsOf(namesOf(node), node.end);
  const parameters = childrenOf(node, "parameter_list").flatMap((list) => childrenOf(list, ...PARAMETERS));
  // Parameters hide nothing in the rest of their signature.
  return bindingsOf(parameters.flatMap(namesOf), node.field("body")?.start ?? node.end);
}

/** The name that a package most likely has, if its source is not at hand. */
function likelyName(specifier: string): string {
  return baseName(specifier.replace(/[/.]v\d+$/, "")).replace(/^go-|[-.]go$|-/g, "");
}

function outline(root: SyntaxNode, text: string, unparsed: ReadonlyArray<TextSpan>): Omit<Outline, "complete"> {
  const headers = childrenOf(root, "import_declaration", "package_clause");
  const specs = headers.flatMap((header) => header.findAll(["import_spec"]));
  const hasDot = specs.some((spec) => spec.field("name")?.text === ".");
  const topLevel = topLevelNames(root);
  const scopes = root.findAll(SCOPES);
  const members = hasDot
    ? root.findAll(["field_declaration", "method_declaration", "method_elem"]).flatMap(namesOf)
    : [];
  const written = mentionsIn(root, text, SPELLING, [...headers, ...members], namesInTree(root, SPELLING, unparsed));
  const bindings = root.findAll([...SPECS, ...FUNCTIONS, ...ASSIGNERS]).flatMap(declaredBy);
  const own = new Set(topLevel.map((name) => name.text));
  const used = unshadowed(written, scopes, bindings).filter(
    ({ name, rest }) => !own.has(name) && (hasDot || rest.length > 0),
  );
  const membersOf = membersFinder(used);
  const imports = specs.map((spec): SourceImport => {
    const specifier = spec.field("path")?.text.slice(1, -1) ?? "";
    const alias = spec.field("name")?.text;
    const base = { specifier, typeOnly: false, line: spec.line };
    if (alias === ".") return { ...base, names: [], form: "wildcard" };
    const names = distinctNames(membersOf(alias ?? likelyName(specifier)));
    return alias === undefined ? { ...base, names, form: "unnamed" } : { ...base, names };
  });
  return {
    exports: topLevel
      .filter((name) => isCapitalised(name.text))
      .map(({ text: name, line }) => ({ name, modifier: "public", line })),
    imports,
    mentions: distinctMentions(used),
    packageName: childOf(childOf(root, "package_clause"), "package_identifier")?.text,
  };
}

/** The arguments of one kind of directive in `go.mod` or `go.work`, alone or in a block. */
function directives(text: string, verb: string): Array<Array<string>> {
  const found = text
    .replace(/\/\/.*/g, "")
    .matchAll(new RegExp(`^[ \\t]*${verb}\\b[ \\t]*(?:\\(([^)]*)\\)|(.*))`, "gm"));
  return [...found].flatMap(([, block, line]) =>
    (block ?? line ?? "").split("\n").map((entry) => entry.match(/[^\s"`]+/g) ?? []),
  );
}

/** The modules whose source is at hand for code in `directory`, with their directories, the longest name first. */
const modulesFor = remembered(function* (disk, directory): ReadingSource<ReadonlyArray<readonly [string, string]>> {
  const modules: Array<readonly [string, string]> = [];
  const work = yield* nearestFile(disk, directory, "go.work");
  const workText = work === undefined ? "" : ((yield* disk.text(work)) ?? "");
  const used = directives(workText, "use").flatMap((entry) =>
    entry.map((path) => resolve(parent(work ?? directory), path)),
  );
  for (const home of [...ancestors(directory), ...used]) {
    const text =
      ((yield* disk.text(child(home, "go.mod"))) ?? "") + (child(home, "go.work") === work ? `\n${workText}` : "");
    for (const [name] of directives(text, "module")) if (name !== undefined) modules.push([name, home]);
    for (const entry of directives(text, "replace")) {
      const name = entry[0];
      const path = entry.at(-1);
      if (name !== undefined && path !== undefined && /^[./]/.test(path)) modules.push([name, resolve(home, path)]);
    }
  }
  return modules.sort(([a], [b]) => b.length - a.length);
});

function* packageDirectory(disk: SourceDisk, file: string, specifier: string): ReadingSource<string | undefined> {
  if (specifier.startsWith(".")) return resolve(parent(file), specifier);
  for (const [name, home] of yield* modulesFor(disk, parent(file))) {
    const inside = relative(name, specifier);
    if (inside !== undefined) return resolve(home, inside);
  }
  return undefined;
}

const sourcesIn = remembered(function* (disk, directory): ReadingSource<ReadonlyArray<string>> {
  const { files } = yield* disk.list(directory);
  return files.filter((name) => /(?<!_test)\.go$/.test(name)).map((name) => child(directory, name));
});

const declaringInPackage = remembered(function* (disk, directory, name): ReadingSource<string | undefined> {
  return yield* declaringFile(disk, yield* sourcesIn(disk, directory), name);
});

function* namesUsed(
  disk: SourceDisk,
  file: SourceFile,
  imported: SourceImport,
  sources: ReadonlyArray<string>,
): ReadingSource<ReadonlyArray<ImportedName>> {
  const mentions = file.outline.mentions ?? [];
  if (imported.form === "wildcard") return distinctNames(mentions.filter(({ name }) => isCapitalised(name)));
  if (imported.form !== "unnamed" || imported.names.length > 0) return imported.names;
  for (const source of sources) {
    const owner = (yield* disk.outline(source))?.packageName;
    // A generator that is built by itself may lie in any package's directory.
    if (owner === undefined || owner === "main") continue;
    return distinctNames(membersFinder(mentions)(owner));
  }
  return [];
}

/** How the packages of Go's standard library begin. */
const STANDARD_LIBRARY = new Set(
  `C archive bufio builtin bytes cmp compress container context crypto database debug embed encoding errors expvar
  flag fmt go hash html image index io iter log maps math mime net os path plugin reflect regexp runtime simd slices sort
  strconv strings structs sync syscall testing text time unicode unique unsafe uuid weak`.split(/\s+/),
);

/** The modules that the nearest `go.mod` requires. */
const requiredIn = remembered(function* (disk, directory): ReadingSource<ReadonlyArray<string>> {
  const manifest = yield* nearestFile(disk, directory, "go.mod");
  const text = manifest === undefined ? undefined : yield* disk.text(manifest);
  return directives(text ?? "", "require").flatMap(([name]) => name ?? []);
});

const MOST_SEARCHED = 2000;

type GoModule = { readonly name: string; readonly manifest: string };

/** Every Go module of the repository. Go takes one from its proxy unless `go.work` or a `replace` line points to it. */
const modulesBelow = remembered(function* (disk, top): ReadingSource<ReadonlyArray<GoModule>> {
  const found: Array<GoModule> = [];
  const pending = [top];
  for (const directory of pending) {
    const manifest = child(directory, "go.mod");
    const text = (yield* disk.list(directory)).files.includes("go.mod") ? yield* disk.text(manifest) : undefined;
    for (const [name] of directives(text ?? "", "module")) if (name !== undefined) found.push({ name, manifest });
    const below = pending.length < MOST_SEARCHED ? yield* subdirectories(disk, directory) : [];
    pending.push(...below.filter((path) => !/\/(?:vendor|testdata)$/.test(path)));
  }
  return found;
});

const gapOf: GapFinder = function* (disk, file, imported) {
  const { target, specifier, line } = imported;
  if (target._tag === "Missing" && target.path !== undefined) return yield* noFile(disk, imported, target.path);
  const segments = specifier.split("/");
  if (target._tag !== "Package" || STANDARD_LIBRARY.has(segments[0] ?? "")) return undefined;
  const cause = (yield* modulesBelow(disk, disk.top)).find(({ name }) => isWithin(name, specifier))?.manifest;
  if (cause !== undefined) return { _tag: "Unlinked", cause, specifier, line };
  if ((yield* requiredIn(disk, parent(file.path))).some((name) => isWithin(name, specifier))) return undefined;
  return unknownImport(imported, segments.slice(0, segments[0]?.includes(".") ? 3 : 1).join("/"));
};

function bodies(text: string): BodyRules | undefined {
  const imports = text.match(/^import\s*(?:\([^]*?^\)|.*)/gm)?.join() ?? "";
  // A dot import may bring any name.
  if (/[\s(]\.\s*"/.test(imports)) return undefined;
  const names = Array.from(imports.matchAll(/(?:(\w+) +)?"(.*?)"/g), ([, alias = "import", path = ""]) =>
    alias === "import" ? likelyName(path) : alias,
  );
  return {
    // The body of a function, or of a value such as `var rates = Table{`.
    find: bracedBodies(/^(?:func|var|\)) .*(?<!\b(?:struct|interface) *)\{(?= *$)/),
    needsTree: /^import\b/m,
    imported: names.filter((name) => /^\w+$/.test(name)),
    // A package may have another name than its directory.
    others: /\w+\.\s*[^a-z\s]/,
  };
}

export const go: Language = {
  extensions: [".go"],
  syntax: {
    grammar: "go",
    // The grammar lets `new` take nothing but a type.
    mend: (text) => text.replace(/\bnew\(/g, "nex("),
    outline,
    bodies,
  },
  *resolve(disk, file, imported) {
    const { specifier } = imported;
    const directory = yield* packageDirectory(disk, file.path, specifier);
    const whole = directory === undefined ? packageTarget(specifier) : yield* targetAt(disk, directory, specifier);
    if (whole._tag !== "Local") return [resolved(imported, whole, imported.names)];
    const sources = yield* sourcesIn(disk, whole.path);
    const found: Array<ResolvedImport> = [];
    for (const used of yield* namesUsed(disk, file, imported, sources)) {
      const source = yield* declaringInPackage(disk, whole.path, used.name);
      if (source !== undefined) found.push(resolved(imported, yield* targetAt(disk, source, specifier), [used]));
      else if (imported.form !== "wildcard") found.push(resolved(imported, whole, [used]));
    }
    return found.length > 0 ? found : [resolved(imported, whole, [])];
  },
  gapOf,
};
