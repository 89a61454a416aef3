import type { SyntaxNode } from "../../syntax.ts";
import type { Language } from "../language.ts";
import { blank } from "../lines.ts";
import { childOf, childrenOf, plainName } from "../nodes.ts";
import type { Export, Outline } from "../outline.ts";
import { jvmGap, jvmOutline, resolveJvm } from "./jvm.ts";

const TYPES = ["class_declaration", "object_declaration", "type_alias"];
const VALUES = ["function_declaration", "variable_declaration", "parameter", "class_parameter", "enum_entry"];

const pathOf = (header: SyntaxNode | undefined): Array<string> =>
  childrenOf(childOf(header, "identifier"), "simple_identifier").map(({ text }) => plainName(text));

function namesOf(node: SyntaxNode): Array<SyntaxNode> {
  if (TYPES.includes(node.kind) || node.kind === "type_parameter")
    return childrenOf(node, "type_identifier").slice(0, 1);
  if (VALUES.includes(node.kind)) return childrenOf(node, "simple_identifier").slice(0, 1);
  return /^(?:property|multi_variable)_declaration$/.test(node.kind)
    ? childrenOf(node, "variable_declaration", "multi_variable_declaration").flatMap(namesOf)
    : [];
}

function exportsOf(declaration: SyntaxNode): Array<Export> {
  const modifier = childOf(childOf(declaration, "modifiers"), "visibility_modifier")?.text ?? "public";
  const isExtension = childOf(declaration, ".") !== undefined;
  return modifier === "private"
    ? []
    : namesOf(declaration).map(({ text, line }) => ({ name: plainName(text), modifier, line, isExtension }));
}

function outline(root: SyntaxNode, text: string): Omit<Outline, "complete"> {
  const statements = root.findAll(["import_header"]);
  return jvmOutline(root, text, {
    spelling: {
      names: ["simple_identifier", "type_identifier", "interpolated_identifier"],
      comments: ["line_comment", "multiline_comment"],
      separator: ".",
      afterLabel: /^=(?!=)/,
    },
    packagePath: pathOf(childOf(root, "package_header")),
    exports: root.children.flatMap(exportsOf),
    clauses: statements.map((statement) => {
      const path = pathOf(statement);
      const alias = childOf(childOf(statement, "import_alias"), "type_identifier")?.text;
      const name = childOf(statement, "wildcard_import") === undefined ? plainName(alias ?? path.at(-1) ?? "") : "*";
      return { path, name, line: statement.line };
    }),
    headers: [...statements, ...childrenOf(root, "package_header")],
    declared: root.findAll([...TYPES, ...VALUES, "type_parameter"]).flatMap(namesOf),
    hasExtensions: true,
    scopes: root.findAll(["class_body", "function_body", "lambda_literal"]),
  });
}

/** What the grammar rejects, and an outline can do without. */
const UNKNOWN_SYNTAX =
  /\bfun(?=\s+interface\b)|<\*>(?=::)|(?<=\.\.)<|(?<=\w) & Any\b|^[ \t]*context\([^()\n]*\)|(?<!\$)\$\$+(?=")/gm;
const CONSTRUCTOR =
  /\bclass \w+(?:<[^\n{(]*>)?(?:\s+(?:@[\w.]+(?:\([^()\n]*\))?|private|internal|protected|public|actual)){0,6}\s+constructor\s*\(/g;

const TOP_LEVEL_ANNOTATIONS = /^(?:@[\w.:]+(?:\((?:"(?:[^"\\\n]|\\.)*"|[^()"]|\([^()]*\))*\))? *)+/gm;

/** An annotated declaration can be taken for an annotated expression, which swallows it and those after it. */
function isMisread(root: SyntaxNode): boolean {
  return root.children.some(({ kind, text }) => kind === "prefix_expression" && text.startsWith("@"));
}

function mend(text: string): string {
  return (
    text
      .replace(TOP_LEVEL_ANNOTATIONS, blank)
      .replace(UNKNOWN_SYNTAX, blank)
      // After an `if`, the last branch of a `when` is taken for that `if`'s `else`.
      .replace(/\belse(?=\s*->)/g, "true")
      // Nothing can be assigned to a member of what a call returns.
      .replace(/=(?!=)(?<=^[ \t]*[\w.]+\(.*\)\??\.[\w.]+ *=)/gm, "+")
      // A member needs an end of its own before the brace that closes its class.
      .replace(/\} (?=\})/g, "};")
      // A primary constructor must be on the line of its class, so its line ends move into the parentheses.
      .replace(CONSTRUCTOR, (header) => header.replaceAll("\n", " ") + header.replace(/[^\n]/g, ""))
  );
}

export const kotlin: Language = {
  extensions: [".kt", ".kts"],
  syntax: { grammar: "kotlin", mend, isMisread, outline },
  resolve: resolveJvm,
  gapOf: jvmGap,
};
