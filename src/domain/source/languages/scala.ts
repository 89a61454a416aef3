import type { SyntaxNode } from "../../syntax.ts";
import type { Language } from "../language.ts";
import { childOf, childrenOf, plainName } from "../mentions.ts";
import type { Export, Outline } from "../outline.ts";
import { type Clause, jvmOutline, resolveJvm } from "./jvm.ts";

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

/** The paths of an `import` or `export`. A selector that hides a name gets the name `_`. */
function clausesOf(statement: SyntaxNode): Array<Clause> {
  const clauses: Array<Clause> = [];
  const select = (path: ReadonlyArray<string>, selector: SyntaxNode): void => {
    const { kind, line } = selector;
    const name = NAMES.includes(kind) ? selector : selector.field("name");
    if (name !== undefined && name.text !== "*") {
      clauses.push({
        path: [...path, plainName(name.text)],
        name: plainName((selector.field("alias") ?? name).text),
        line,
      });
    } else if (kind === "namespace_selectors") for (const one of selector.children) select(path, one);
    else if (selector.named && !kind.endsWith("comment")) clauses.push({ path, name: "*", line });
  };
  let parts: Array<SyntaxNode> = [];
  for (const part of [...statement.children, undefined]) {
    if (part !== undefined && part.kind !== ",") {
      if (part.named && !part.kind.endsWith("comment")) parts.push(part);
      continue;
    }
    const last = parts.pop();
    if (last !== undefined)
      select(
        parts.map(({ text }) => plainName(text)).filter((segment) => segment !== "_root_"),
        last,
      );
    parts = [];
  }
  return clauses;
}

function exportsOf(node: SyntaxNode): Array<Export> {
  const written = childOf(childOf(node, "modifiers"), "access_modifier")?.text.replace(/\/\*[^]*?\*\/|\s/g, "");
  // `private[pay]` is private all the same: nothing outside that package can import it.
  if (written?.startsWith("private") === true) return [];
  const modifier = written ?? "public";
  if (node.kind === "export_declaration") {
    return clausesOf(node).flatMap(({ name, line }) => (name === "_" ? [] : [{ name, modifier, line }]));
  }
  if (NAMED.includes(node.kind) || VALUES.includes(node.kind)) {
    return namesOf(node).map(({ text, line }) => ({ name: plainName(text), modifier, line }));
  }
  // What these hold belongs to the package.
  if (/^(?:compilation_unit|extension_definition)$/.test(node.kind)) return node.children.flatMap(exportsOf);
  return /^package_(?:clause|object)$/.test(node.kind) ? (node.field("body")?.children.flatMap(exportsOf) ?? []) : [];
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
  const written = statements.flatMap(clausesOf).flatMap(({ path: [head = "", ...rest], name, line }) => {
    const path = [...(aliases.get(head) ?? [head]), ...rest];
    if (own.has(head) && (/^\p{Lu}/u.test(head) || rest.length === 0)) return [];
    aliases.set(name, path);
    return [{ path, name, line }];
  });
  return jvmOutline(root, text, {
    spelling: {
      names: ["identifier", "type_identifier"],
      comments: ["comment", "block_comment"],
      separator: ".",
      afterLabel: /^=(?![=>])/,
    },
    packagePath: [...chained, ...sole]
      .flatMap((clause) => clause.field("name")?.findAll(["identifier"]) ?? [])
      .map((name) => plainName(name.text)),
    exports: exportsOf(root),
    clauses: written.filter(({ name }) => name !== "_"),
    hidden: written
      .filter(({ name, path }) => name !== "*" && name !== path.at(-1))
      .flatMap(({ path }) => path.slice(-1)),
    headers: [...statements, ...root.findAll(["package_identifier"])],
    declared,
    scopes: root.findAll(["template_body", "block", "indented_block"]),
  });
}

export const scala: Language = {
  extensions: [".scala", ".sc"],
  syntax: {
    grammar: "scala",
    // The grammar knows no `given … with` in braces, and no lambda with an empty body.
    mend: (text) => text.replace(/(\bgiven\b.{1,200}? )with ?\{/g, "$1= new Object {").replace(/=>(?= ?\})/g, "=> 0"),
    outline,
  },
  resolve(disk, file, imported) {
    const own = file.outline.packageName?.split(".") ?? [];
    return resolveJvm(
      disk,
      file,
      imported,
      own.map((_, index) => own.slice(0, own.length - index)),
    );
  },
};
