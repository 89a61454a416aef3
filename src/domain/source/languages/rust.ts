import type { TextSpan, SyntaxNode } from "../../syntax.ts";
import { type BodyRules, bracedBodies } from "../abridge.ts";
import type { Language } from "../language.ts";
import { blank } from "../lines.ts";
import { distinctMentions, membersFinder, type Mention, mentionsIn, namesInTree, type Spelling } from "../mentions.ts";
import { childOf, isPart, plainName } from "../nodes.ts";
import type { Export, SourceImport, Outline } from "../outline.ts";
import { isCapitalised, pathsInCode, qualifiedImports } from "../qualified.ts";
import { resolveRust, rustGap, unfollowedIn } from "./rust-imports.ts";
import { itemsInMacro, type MacroItem, type UseLeaf } from "./rust-macros.ts";

const SEGMENTS = ["identifier", "type_identifier", "crate", "self", "super", "metavariable"];
const SPELLING: Spelling = {
  names: SEGMENTS,
  comments: ["line_comment", "block_comment"],
  separator: "::",
  afterLabel: /^:(?!:)/,
};
const ITEMS = [
  "function_item",
  "struct_item",
  "enum_item",
  "union_item",
  "trait_item",
  "type_item",
  "const_item",
  "static_item",
  "mod_item",
];
const USES = ["use_declaration", "extern_crate_declaration"];
const BINDERS = ["let_declaration", "parameter", "for_expression", "let_condition"];

const segmentOf = (text: string): string => (text === "$crate" ? "crate" : plainName(text));
const segmentsOf = (node: SyntaxNode | undefined): Array<string> =>
  node?.findAll([...SEGMENTS, "primitive_type"]).map(({ text }) => segmentOf(text)) ?? [];

function leavesOf(node: SyntaxNode | undefined, prefix: ReadonlyArray<string>): Array<UseLeaf> {
  if (node === undefined || !isPart(node)) return [];
  switch (node.kind) {
    case "use_declaration":
      return leavesOf(node.field("argument"), prefix);
    case "use_list":
      return node.children.flatMap((entry) => leavesOf(entry, prefix));
    case "scoped_use_list":
      return leavesOf(node.field("list"), [...prefix, ...segmentsOf(node.field("path"))]);
    case "use_wildcard":
      return [{ path: [...prefix, ...segmentsOf(node)], name: "*", node }];
    default: {
      const source = node.kind === "scoped_identifier" ? node : (node.field("path") ?? node.field("name") ?? node);
      const written = [...prefix, ...segmentsOf(source)];
      const path = written.length > 1 && written.at(-1) === "self" ? written.slice(0, -1) : written;
      return [{ path, name: plainName(node.field("alias")?.text ?? path.at(-1) ?? ""), node }];
    }
  }
}

const nameOf = (item: SyntaxNode): string => plainName(item.field("name")?.text ?? "");
const isUse = ({ kind }: SyntaxNode): boolean => USES.includes(kind);

function modifierOf(item: SyntaxNode): string | undefined {
  const written = childOf(item, "visibility_modifier")?.text;
  return written?.replace(/\/\*[^]*?\*\/|\/\/.*|\s/g, "");
}

/** The names that a glob brings from an enum or an inline module among `items`. */
function namesInside(items: ReadonlyArray<SyntaxNode>, path: ReadonlyArray<string>): Array<string> | undefined {
  const owner = items.find(
    (item) => ITEMS.includes(item.kind) && nameOf(item) === path.join("::").replace(/^self::/, ""),
  );
  const body = owner?.field("body");
  if (body === undefined) return undefined;
  if (owner?.kind === "mod_item") return exportsOf(body).map(({ name }) => name);
  return body.children.filter(({ kind }) => kind === "enum_variant").map(nameOf);
}

/** `#[macro_export]` puts a macro at the top of its crate from any depth. */
function exportedMacros(root: SyntaxNode): Array<Export> {
  let isMarked = false;
  return root.findAll(["attribute_item", "macro_definition"]).flatMap((item) => {
    if (item.kind === "attribute_item") {
      isMarked ||= item.findAll(["identifier"]).some(({ text }) => text === "macro_export");
      return [];
    }
    const found = isMarked ? [{ name: nameOf(item), modifier: "pub", line: item.line }] : [];
    isMarked = false;
    return found;
  });
}

function exportsOf(scope: SyntaxNode): Array<Export> {
  const passedOn = (leaves: ReadonlyArray<UseLeaf>, modifier: string): Array<Export> =>
    leaves.flatMap(({ path, name, node: { line } }): Array<Export> => {
      if (name !== "*") return [{ name, modifier, line, standsFor: path.join("::") }];
      const names = namesInside(scope.children, path);
      return names?.map((one) => ({ name: one, modifier, line })) ?? [{ name, modifier, line, from: path.join("::") }];
    });
  const inMacro = ({ modifier, declares }: MacroItem): Array<Export> => {
    if (modifier === undefined) return [];
    if (!("kind" in declares)) return passedOn(declares, modifier);
    return declares.kind === "identifier" ? [{ name: plainName(declares.text), modifier, line: declares.line }] : [];
  };
  return scope.children
    .flatMap((item): Array<Export> => {
      const modifier = modifierOf(item);
      const body = item.kind === "foreign_mod_item" ? item.field("body") : undefined;
      if (body !== undefined) return exportsOf(body);
      if (modifier === undefined) return itemsInMacro(item).flatMap(inMacro);
      if (!isUse(item)) return [{ name: nameOf(item), modifier, line: item.field("name")?.line ?? item.line }];
      return passedOn(leavesOf(item, []), modifier);
    })
    .filter(({ name }) => name !== "" && name !== "_");
}

/** Names the inline modules around an offset, the outermost first. */
function inlineModules(modules: ReadonlyArray<SyntaxNode>): (offset: number) => Array<string> {
  const spans = modules.flatMap((node) => {
    const body = node.field("body");
    return body === undefined ? [] : [{ name: nameOf(node), start: body.start, end: body.end }];
  });
  return (offset) => spans.filter(({ start, end }) => start <= offset && offset < end).map(({ name }) => name);
}

function outline(root: SyntaxNode, text: string, unparsed: ReadonlyArray<TextSpan>): Omit<Outline, "complete"> {
  const found = root.findAll([...USES, ...ITEMS, ...BINDERS, "visibility_modifier", "macro_definition"]);
  const modules = found.filter(({ kind }) => kind === "mod_item");
  const around = inlineModules(modules);
  const inMacros = root.children.flatMap(itemsInMacro);
  const moduleNames = new Set(modules.map(nameOf));
  const macros = new Set(found.filter(({ kind }) => kind === "macro_definition").map(nameOf));
  const declared = new Set(found.filter(({ kind }) => ITEMS.includes(kind)).map(nameOf));
  const patterns = found.filter(({ kind }) => BINDERS.includes(kind)).map((node) => node.field("pattern")?.text ?? "");
  const variables = new Set(patterns.flatMap((pattern) => pattern.match(/\b[a-z_]\w*/g) ?? []));
  const statements = [
    ...found
      .filter(isUse)
      .map((use) => ({ start: use.start, end: use.end, modifier: modifierOf(use), leaves: leavesOf(use, []) })),
    ...inMacros.flatMap(({ declares, ...use }) => ("kind" in declares ? [] : [{ ...use, leaves: declares }])),
  ];
  const uses = statements.flatMap(({ leaves, modifier }) => leaves.map((leaf) => ({ ...leaf, modifier })));
  const aliases = new Map(uses.filter(({ name, path }) => name !== path[0]).map((leaf) => [leaf.name, leaf]));
  const skipped = [...statements, ...found.filter(({ kind }) => kind === "visibility_modifier")];
  const inCode = mentionsIn(root, text, SPELLING, skipped, namesInTree(root, SPELLING, unparsed));
  const mentions = inCode.map((one) => ({ ...one, name: segmentOf(one.name) }));

  /** The path as the file's own top level would write it. */
  const fromTop = (written: ReadonlyArray<string>, offset: number, hops = 0): ReadonlyArray<string> => {
    const path = written[0] === "self" && written[1] === "super" ? written.slice(1) : written;
    const [head = "", ...rest] = path;
    const inline = around(offset);
    if (head === "self") return ["self", ...inline, ...rest];
    if (head === "super") {
      const ups = path.findLastIndex((segment) => segment === "super") + 1;
      return ups > inline.length ? path.slice(inline.length) : ["self", ...inline.slice(0, -ups), ...path.slice(ups)];
    }
    if (moduleNames.has(head)) return ["self", ...inline, ...path];
    const alias = hops < 4 ? aliases.get(head) : undefined;
    return alias === undefined ? path : fromTop([...alias.path, ...rest], alias.node.start, hops + 1);
  };

  const membersOf = membersFinder(mentions);
  const imports = uses.flatMap(({ path: written, name, node, modifier }): Array<SourceImport> => {
    const path = fromTop(written, node.start);
    if (isCapitalised(path[0] ?? "Empty") || macros.has(path.join("::"))) return [];
    const base = { specifier: path.join("::"), typeOnly: false, line: node.line };
    if (name !== "*") return [{ ...base, names: isCapitalised(name) ? [] : membersOf(name) }];
    return [{ ...base, names: [], form: modifier === undefined ? "wildcard" : "all" }];
  });
  const bound = new Set(uses.map(({ name }) => name));
  const free = mentions.filter(({ name }) => !bound.has(name));
  const paths = pathsInCode(free).map((mention): Mention => {
    const [name = "", ...rest] = fromTop([mention.name, ...mention.rest], mention.start);
    return { ...mention, name, rest };
  });
  const isOwn = ({ name, rest }: Mention): boolean => declared.has(name) || (rest.length === 0 && variables.has(name));
  const exports = [...exportsOf(root), ...(text.includes("macro_export") ? exportedMacros(root) : [])];
  return {
    exports: exports.sort((a, b) => a.line - b.line),
    imports: [...imports, ...qualifiedImports(paths, "::")],
    mentions: bound.has("*") ? distinctMentions(free.filter((one) => !isOwn(one))) : [],
  };
}

/** What the grammar rejects, and an outline can do without. */
const UNKNOWN_SYNTAX = [
  /\bunsafe(?=\s+extern\s*(?:"[^"\n]*"\s*)?\{)/g,
  /\b(?:un)?safe(?=\s+static\b)|\bsafe(?=\s+fn\b)/g,
  /(?<=\b(?:impl|dyn) )'\w+ \+/g,
  /\bbox(?= [\w(])|~const\b/g,
  /\bauto(?= trait\b)|\bgen(?= fn\b)|(?<=&)raw (?:const|mut)\b|\basync(?= (?:move )?\|)/g,
  /(?<=[<,]\s{0,16}const \w+: \w+) = [\w-]+/g,
  // An empty raw string runs on to the next quote.
  /\b[bc]?r(?=""(?!"))/g,
  /#\[inline(?:\(\w+\))?\]/g,
];

function bodies(text: string): BodyRules {
  // A glob may bring any name that the file does not declare. That of a test module only brings the file's own.
  const hasGlob = /[:{,]\s*\*\s*[;,}]/.test(text.replace(/^[ \t]+use super::\*;/gm, ""));
  const keywords = hasGlob ? "fn" : "fn|impl|trait|struct|enum";
  return {
    // A `;` in the head stands in the type of an array.
    find: bracedBodies(new RegExp(String.raw`\b(?:${keywords})\b(?:[^;{}]|;(?=[^;{}[\]]{0,40}\])){0,2000}\{`)),
    // Items, and a path that starts with `::` after a keyword.
    needsTree: hasGlob
      ? /(?<!['*.])\b(?:use|mod|extern|macro_rules|fn|struct|enum|union|trait|type|const|static|pub)\b|\w\s+::/
      : /\b(?:use|mod|extern crate|macro_rules|pub\s*\(in)\b|\w\s+::/,
    // A variable hides no module.
    imported: [],
    others: hasGlob ? /[^]/ : /[\w$#]+\s*::/,
  };
}

export const rust: Language = {
  extensions: [".rs"],
  syntax: {
    grammar: "rust",
    // A bound that captures nothing is read as one whose name is missing.
    mend: (text) =>
      UNKNOWN_SYNTAX.reduce((mended, unknown) => mended.replace(unknown, blank), text).replace(/\buse<>/g, "Sized"),
    outline,
    bodies,
  },
  hasStarExports: true,
  resolve: resolveRust,
  gapOf: rustGap,
  gapsOfFile: unfollowedIn,
};
