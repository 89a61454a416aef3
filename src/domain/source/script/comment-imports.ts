// The imports that stand in a script's comments: JSDoc's, and TypeScript's `/// <reference>`.
import type { TextSpan } from "../../syntax.ts";
import type { SourceImport } from "../outline.ts";

/** A text without any of these has none. */
const MAY_IMPORT = /@import\b|\/\/\/\s*<reference|[{|&<(,:\s]import\s*\(\s*["']/;
/** `/// <reference path="../pay/card.d.ts" />`, or `types="node"`. */
const REFERENCE = /^\/\/\/\s*<reference\s[^>]*?\b(path|types)\s*=\s*["']([^"']+)["']/;
/** `@import Pay, { Card as C } from "../pay"`, on one line or several. */
const IMPORT_TAG = /(?<=^\/\*\*\s*|^[ \t*]*)@import\s([^@"']*?)\bfrom[\s*]*["']([^"']+)["']/gm;
/** The brace that opens a tag's type, as in `@param {`. */
const TYPE_START = /@(?!example\b)\w+[\s*]*\{/g;
/** `import("../pay").Card` */
const IMPORT_TYPE = /\bimport\s*\(\s*["']([^"']+)["'][^()]*\)(?:\.([\w$]+))?/g;

/** The text of each tag's type, and where it starts. */
function typesIn(comment: string): Array<{ readonly type: string; readonly at: number }> {
  const found = [];
  const starts = new RegExp(TYPE_START);
  for (let tag = starts.exec(comment); tag !== null; tag = starts.exec(comment)) {
    const at = starts.lastIndex;
    let end = at;
    for (let depth = 1; depth > 0 && end < comment.length; end++)
      depth += Number(comment[end] === "{") - Number(comment[end] === "}");
    found.push({ type: comment.slice(at, end), at });
    starts.lastIndex = end;
  }
  return found;
}

/** The names that the clause of an `@import` takes. `types` is the text of all types in the file's JSDoc. */
function namesInClause(clause: string, types: string): Array<string> {
  const plain = clause.replace(/\n\s*\*(?!\s*as\b)/g, " ");
  const namespace = /\*\s*as\s+([\w$]+)/.exec(plain)?.[1];
  const selected = [...types.matchAll(/(?<![\w$.])([\w$]+)\.([\w$]+)/g)].filter(([, owner]) => owner === namespace);
  const listed = /\{([^}]*)/.exec(plain)?.[1]?.split(",") ?? [];
  return [
    ...(/^\s*[\w$]/.test(plain) ? ["default"] : []),
    ...listed.flatMap((entry) => /[\p{L}\w$]+/u.exec(entry)?.[0] ?? []),
    ...selected.flatMap(([, , member]) => member ?? []),
  ];
}

export function commentImports(
  text: string,
  comments: ReadonlyArray<TextSpan>,
  lineAt: (offset: number) => number,
): Array<SourceImport> {
  if (!MAY_IMPORT.test(text)) return [];
  const found: Array<SourceImport> = [];
  const add = (specifier: string, names: ReadonlyArray<string>, offset: number): void => {
    const line = lineAt(offset);
    found.push({ specifier, names: names.map((name) => ({ name, line, typeOnly: true })), typeOnly: true, line });
  };
  const all = comments.map(({ start, end }) => ({ start, comment: text.slice(start, end) }));
  const docs = all
    .filter(({ comment }) => comment.startsWith("/**"))
    .map((doc) => ({ ...doc, types: typesIn(doc.comment) }));
  const allTypes = docs.flatMap(({ types }) => types.map(({ type }) => type)).join(" ");
  for (const { start, comment } of all) {
    const [, kind, target] = REFERENCE.exec(comment) ?? [];
    if (target !== undefined) add(kind === "path" && !/^[./]/.test(target) ? `./${target}` : target, [], start);
  }
  for (const { start, comment, types } of docs) {
    for (const { 1: clause = "", 2: specifier = "", index } of comment.matchAll(IMPORT_TAG))
      add(specifier, namesInClause(clause, clause.includes("as") ? allTypes : ""), start + index);
    for (const { type, at } of types) {
      for (const { 1: specifier = "", 2: name, index } of type.matchAll(IMPORT_TYPE))
        add(specifier, name === undefined ? [] : [name], start + at + index);
    }
  }
  return found;
}
