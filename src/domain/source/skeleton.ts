// Grammars lag behind their languages, mostly inside bodies and parameters, which hold no export. Where a file reads
// well without those, a stumble has hidden nothing.
import { type Cut, type Grammar, withCuts } from "../syntax.ts";
import { blank } from "./lines.ts";
import type { SourceImport, Outline } from "./outline.ts";
import { bareCode } from "./tokens.ts";

/** Braces after this hold names, or more of the top level. */
const HOLDS_NAMES = /(?:::|\.|\b(?:package [\w. ]+|mod \w+|enum \w+|extern\b[^\n;{}]*|extension\b[^\n{}=]*))\s*$/;
/** Parentheses after this hold parameters or arguments. */
const TAKES_ARGUMENTS = /(?:\w|[\])>])(?<!\b(?:pub|va[lr]|const|type|import|func|extension|if|when|while|for))$/;
/** The imports that may stand in a body. */
const INNER_IMPORT: Partial<Record<Grammar, RegExp>> = {
  rust: /\b(?:use|extern crate) [\w\s:{},*]+;/g,
  scala: /\bimport (?:[\w .,*]|\{[^{}]*\})+/g,
};
/** What ends a line of Scala 3 before an indented body, and what stands in for that body. */
const OPENER = /(?:[:=]|=>|\bwith|\bmatch)(?= *$)/;
const WITHOUT_BODY: Readonly<Record<string, string>> = { ":": "", "=": "= 0", "=>": "=> 0", with: "= 0", match: "" };

function bracketedBodies(code: string): Array<Cut> {
  const cuts: Array<Cut> = [];
  let [start, depth, pair] = [0, 0, ""];
  for (const { 0: bracket, index } of code.matchAll(/[{}()]/g)) {
    if (depth === 0) {
      const before = code.slice(Math.max(0, index - 200), index);
      if (bracket === "{" ? !HOLDS_NAMES.test(before) : bracket === "(" && TAKES_ARGUMENTS.test(before))
        [start, depth, pair] = [index + 1, 1, bracket === "{" ? "{}" : "()"];
    } else if (bracket === pair[0]) depth++;
    else if (bracket === pair[1] && --depth === 0) cuts.push({ start, end: index });
  }
  return cuts;
}

function indentedBodies(code: string): Array<Cut> {
  const cuts: Array<Cut> = [];
  let indent = 0;
  let open: Omit<Cut, "end"> | undefined;
  for (const { 0: line, 1: margin = "", index } of `${code}\n;`.matchAll(/^([ \t]*)\S.*/gm)) {
    if (open !== undefined && margin.length > indent) continue;
    if (open !== undefined) cuts.push({ ...open, end: index - 1 });
    if (/^\s*(?!(?:extends|with|derives)\b)\w/.test(line)) indent = margin.length;
    const opener = /^\s*(?:package|extension)\b/.test(line) ? null : OPENER.exec(line);
    const filler = /\benum\b/.test(line) ? "{ case A }" : WITHOUT_BODY[opener?.[0] ?? ""];
    open = opener === null ? undefined : { start: index + opener.index, filler };
  }
  return cuts;
}

/** The top level of a text and all its imports, with every line in place. */
export function skeletonOf(text: string, grammar: Grammar): string {
  const leaveOut = (whole: string, find: (code: string) => Array<Cut>): string => {
    const code = bareCode(whole, grammar);
    return withCuts(whole, find(code), ({ start, end, filler = "" }) => {
      const body = code.slice(start, end);
      const isMacro = /!\s*\w*\s*.$/.test(code.slice(Math.max(0, start - 80), start));
      const pattern = isMacro || code[start - 1] === "(" ? undefined : INNER_IMPORT[grammar];
      const imports = pattern === undefined ? [] : [...body.matchAll(pattern)];
      const kept = imports.map(({ 0: found, index }) => ({ start: index, end: index + found.length }));
      return filler + withCuts(blank(body), kept, (one) => body.slice(one.start, one.end));
    });
  };
  const braced = leaveOut(text, bracketedBodies);
  return grammar === "scala" ? leaveOut(braced, indentedBodies).replace(/^[ \t]+(?=import )/gm, "") : braced;
}

const keyOf = ({ line, specifier, form }: SourceImport): string => `${line} ${specifier} ${form === "wildcard"}`;

/** The outline of a text that did not parse, in the light of its skeleton, which did. */
export function withSkeleton(text: string, whole: Omit<Outline, "complete">, skeleton: typeof whole): Outline {
  const lines = text.split("\n");
  const offered = new Set(skeleton.exports.map(({ name }) => name));
  // A stumble can lift a member to the top. One that is not indented may rather be a fault of the skeleton.
  const doubtful = whole.exports.filter(({ name, line }) => !offered.has(name) && /^\S/.test(lines[line - 1] ?? ""));
  const seen = new Set(whole.imports.map(keyOf));
  const hidesImport = skeleton.imports.some((one) => one.form !== "qualified" && !seen.has(keyOf(one)));
  return {
    ...whole,
    exports: [...skeleton.exports, ...doubtful].sort((a, b) => a.line - b.line),
    complete: doubtful.length === 0 && !hidesImport,
  };
}
