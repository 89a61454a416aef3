import type { SyntaxNode } from "../../syntax.ts";
import type { Language } from "../language.ts";
import { childOf, childrenOf, isPart, plainName, splitAfter } from "../nodes.ts";
import type { Export, Outline } from "../outline.ts";
import { type Clause, jvmGap, jvmOutline, resolveJvm } from "./jvm.ts";

const NAMED = [
  "class_definition",
  "object_definition",
  "trait_definition",
  "enum_definition",
  "type_definition",
  "function_definition",
  "function_declaration",
  "given_definition",
];
const VALUES = ["val_definition", "var_definition"];
const NAMES = ["identifier", "operator_identifier"];

function boundBy(pattern: SyntaxNode | undefined): ReadonlyArray<SyntaxNode> {
  if (pattern === undefined) return [];
  if (NAMES.includes(pattern.kind)) return [pattern];
  // Within a pattern, a capitalised name is a constant to match.
  return pattern.kind === "identifiers"
    ? pattern.findAll(NAMES)
    : pattern.findAll(["identifier"]).filter(({ text }) => /^\p{Ll}/u.test(text));
}

function namesOf(node: SyntaxNode): ReadonlyArray<SyntaxNode> {
  return VALUES.includes(node.kind) ? boundBy(node.field("pattern")) : node.fields("name");
}

/** What the last part of an import takes from `path`. A selector that hides a name gets the name `_`. */
function selectedBy(selector: SyntaxNode, path: ReadonlyArray<string>): Array<Clause> {
  const { kind, line } = selector;
  const name = NAMES.includes(kind) ? selector : selector.field("name");
  if (name !== undefined && name.text !== "*")
    return [{ path: [...path, plainName(name.text)], name: plainName((selector.field("alias") ?? name).text), line }];
  if (kind === "namespace_selectors") return selector.children.filter(isPart).flatMap((one) => selectedBy(one, path));
  const takesGivens = selector.text.startsWith("given") || kind.endsWith("type") || kind === "type_identifier";
  return [{ path, name: "*", line, takesGivens }];
}

/** The paths of an `import` or `export`. */
function clausesOf(statement: SyntaxNode): Array<Clause> {
  return splitAfter(statement.children, ({ kind }) => kind === ",").flatMap((entry) => {
    const parts = entry.filter(isPart);
    const selector = parts.pop();
    const path = parts.map(({ text }) => plainName(text)).filter((segment) => segment !== "_root_");
    return selector === undefined ? [] : selectedBy(selector, path);
  });
}

/** What the compiler calls a `given` that has no name: `given_Ord_Int`. */
function givenName(given: SyntaxNode): string {
  const [head = "", ...rest] = (given.field("return_type")?.text ?? "").replace(/\s|\w+\./g, "").split(/\[(.*)/s);
  const heads = (rest[0] ?? "").replace(/\[[^[\]]*\]/g, "").match(/\w+/g) ?? [];
  return ["given", head.replace(/\W.*/s, ""), ...heads].join("_");
}

function accessOf(node: SyntaxNode): string | undefined {
  const mended = childrenOf(node, "annotation").find(({ text }) => /^@`(?:private|protected)\b/.test(text));
  return (childOf(childOf(node, "modifiers"), "access_modifier") ?? mended)?.text.replace(/\/\*[^]*?\*\/|[\s@`]/g, "");
}

/** `enclosing` are the packages around the file's own. */
function exportsOf(node: SyntaxNode, enclosing: ReadonlyArray<string>): Array<Export> {
  const written = accessOf(node);
  // In the package `shop.pay`, `private[pay]` keeps a name at home, while `private[shop]` lets other packages have it.
  if (written?.startsWith("private") === true && !enclosing.some((name) => written === `private[${name}]`)) return [];
  const modifier = written ?? "public";
  const inside = (owner: SyntaxNode | undefined): Array<Export> =>
    owner?.children.flatMap((one) => exportsOf(one, enclosing)) ?? [];
  if (node.kind === "export_declaration") {
    return clausesOf(node).flatMap(({ name, line }) => (name === "_" ? [] : [{ name, modifier, line }]));
  }
  if (node.kind === "given_definition" && node.field("name") === undefined) {
    return [{ name: givenName(node), modifier, line: node.line }];
  }
  if (NAMED.includes(node.kind) || VALUES.includes(node.kind)) {
    return namesOf(node).map(({ text, line }) => ({ name: plainName(text), modifier, line }));
  }
  // What these hold belongs to the package.
  if (node.kind === "compilation_unit") return inside(node);
  if (node.kind === "extension_definition") return inside(node).map((one) => ({ ...one, isExtension: true }));
  return /^package_(?:clause|object)$/.test(node.kind) ? inside(node.field("body")) : [];
}

function outline(root: SyntaxNode, text: string): Omit<Outline, "complete"> {
  const statements = root.findAll(["import_declaration", "export_declaration"]);
  const packages = childrenOf(root, "package_clause", "package_object");
  const chained = packages.filter((clause) => clause.field("body") === undefined);
  const sole =
    packages.length === chained.length + 1 && childOf(root, ...NAMED) === undefined ? packages.slice(-1) : [];
  const declared = root.findAll([...NAMED, ...VALUES, "parameter", "class_parameter", "binding"]).flatMap(namesOf);
  const own = new Set(declared.map((name) => plainName(name.text)));
  const aliases = new Map<string, ReadonlyArray<string>>();
  // An import may start from an earlier one, or from a value of the file's own.
  const written = statements.flatMap(clausesOf).flatMap(({ path: [head = "", ...rest], ...clause }) => {
    const path = [...(aliases.get(head) ?? [head]), ...rest];
    if (own.has(head) && (/^\p{Lu}/u.test(head) || rest.length === 0)) return [];
    aliases.set(clause.name, path);
    return [{ ...clause, path }];
  });
  const packagePath = [...chained, ...sole]
    .flatMap((clause) => clause.field("name")?.findAll(["identifier"]) ?? [])
    .map((name) => plainName(name.text));
  const enclosing = packagePath.slice(0, -1).filter((name) => name !== packagePath.at(-1));
  return jvmOutline(root, text, {
    spelling: {
      names: ["identifier", "type_identifier"],
      comments: ["comment", "block_comment"],
      separator: ".",
      afterLabel: /^=(?![=>])/,
    },
    packagePath,
    exports: exportsOf(root, enclosing),
    clauses: written.filter(({ name }) => name !== "_"),
    hidden: written
      .filter(({ name, path }) => name !== "*" && name !== path.at(-1))
      .flatMap(({ path }) => path.slice(-1)),
    headers: [...statements, ...root.findAll(["package_identifier"])],
    declared,
    hasExtensions: true,
    scopes: root.findAll(["template_body", "block", "indented_block"]),
  });
}

function mend(text: string): string {
  return (
    text
      // The grammar knows no `given … with` in braces, no conditions before a given's type, and no empty lambda.
      .replace(/(\bgiven\b.{1,200}? )with ?\{/g, "$1= new Object {")
      .replace(/(\bgiven (?:\w+: )?)(?:(?:\[[^\n=]{1,200}\]|\([^\n=]{0,200}\)) => )+/g, "$1")
      .replace(/=>(?= ?\})/g, "=> 0")
      // Nor may an enum have a modifier, which `accessOf` also finds as an annotation.
      .replace(/\b((?:private|protected)(?:\[\w+\])?) enum\b/g, "@`$1` enum")
  );
}

export const scala: Language = {
  extensions: [".scala", ".sc"],
  syntax: { grammar: "scala", mend, outline },
  resolve(disk, file, imported) {
    const own = file.outline.packageName?.split(".") ?? [];
    const outer = own.map((_, index) => own.slice(0, own.length - index));
    return resolveJvm(disk, file, imported, outer);
  },
  gapOf: jvmGap,
};
