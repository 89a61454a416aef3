import type { TextSpan, SyntaxNode } from "../../syntax.ts";
import { type BodyRules, bracedBodies } from "../abridge.ts";
import type { Language } from "../language.ts";
import { blank } from "../lines.ts";
import { childOf, childrenOf } from "../nodes.ts";
import type { Outline } from "../outline.ts";
import { jvmGap, jvmOutline, resolveJvm } from "./jvm.ts";

const TYPES = [
  "class_declaration",
  "interface_declaration",
  "enum_declaration",
  "record_declaration",
  "annotation_type_declaration",
];
const MEMBERS = [
  "variable_declarator",
  "formal_parameter",
  "catch_formal_parameter",
  "enhanced_for_statement",
  "enum_constant",
];

const pathOf = (header: SyntaxNode | undefined): Array<string> =>
  childOf(header, "scoped_identifier", "identifier")
    ?.findAll(["identifier"])
    .map(({ text }) => text) ?? [];

function outline(root: SyntaxNode, text: string, unparsed: ReadonlyArray<TextSpan>): Omit<Outline, "complete"> {
  const statements = childrenOf(root, "import_declaration");
  const header = childOf(root, "package_declaration");
  const open = childrenOf(root, ...TYPES).filter((type) => childOf(childOf(type, "modifiers"), "public") !== undefined);
  return jvmOutline(root, text, {
    unparsed,
    spelling: {
      names: ["identifier", "type_identifier"],
      comments: ["line_comment", "block_comment"],
      separator: ".",
      afterLabel: /^=(?!=)/,
    },
    packagePath: pathOf(header),
    exports: open
      .flatMap((type) => type.field("name") ?? [])
      .map(({ text: name, line }) => ({ name, modifier: "public", line })),
    clauses: statements.map((statement) => {
      const path = pathOf(statement);
      const name = childOf(statement, "asterisk") === undefined ? (path.at(-1) ?? "") : "*";
      return { path, name, line: statement.line };
    }),
    headers: [...statements, ...childrenOf(header, "scoped_identifier", "identifier")],
    declared: [
      ...root.findAll([...TYPES, ...MEMBERS]).flatMap((node) => node.field("name") ?? []),
      ...root.findAll(["type_parameter"]).flatMap((node) => childOf(node, "type_identifier") ?? []),
    ],
    scopes: root.findAll(["class_body", "method_declaration", "constructor_declaration", "block"]),
  });
}

function bodies(text: string): BodyRules {
  // Only a variable with the name of a top-level package, such as `io`, could be taken for the start of a full name.
  const tops = Array.from(text.matchAll(/^(?:package|import) (?:static )?(\w+)\./gm), ([, top = ""]) => top);
  return {
    find: bracedBodies(/(?:\)\s*(?:throws [\w\s.,]+)?|(?<!\.)\b(?:class|interface|enum) \w[^;{}()]*)\{/),
    needsTree: /(?<!\.)\b(?:class|interface|enum|record)\s+\w/,
    imported: [...new Set(tops)],
    // A type or a full name. Only a wildcard import from a Kotlin file brings other names.
    others: /Kt\.\*;/.test(text) ? /[^]/ : /[^a-z]|\w+(?:\s*\.\s*[a-z]\w*)*\s*\.\s*[^a-z\s]/,
  };
}

export const java: Language = {
  extensions: [".java"],
  syntax: { grammar: "java", mend: (text) => text.replace(/^import module [\w.]+;/gm, blank), outline, bodies },
  resolve: resolveJvm,
  gapOf: jvmGap,
};
