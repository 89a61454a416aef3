import type { Node, Program } from "oxc-parser";
import { lineFinder } from "../lines.ts";
import type { FilePattern } from "../outline.ts";
import { patternOf, RARE_LOADER, requireTest } from "./loaders.ts";
import {
  inner,
  isMember,
  isNamed,
  type Position,
  type ScopeFinder,
  scopeFinder,
  stringOf,
  type Visitor,
  walk,
} from "./walk.ts";

/** The places in a script that can matter to its outline, beyond its top-level statements. */
export interface ScriptUses {
  readonly program: Program;
  /** `require()`, `import()` and its type-level form, each with a fixed specifier. */
  readonly loads: ReadonlyArray<{ readonly place: Position; readonly specifier: string }>;
  readonly patterns: ReadonlyArray<{ readonly start: number; readonly pattern: FilePattern }>;
  /** Assignments and calls that may be adding to CommonJS exports. */
  readonly writes: ReadonlyArray<Position>;
  /** The identifiers of this name, in source order. */
  readonly usesOf: (name: string) => ReadonlyArray<Position>;
  /** The first values of top-level variables. */
  readonly variables: ReadonlyMap<string, Node>;
  /** The variables that are assigned to `module.exports`. */
  readonly exported: ReadonlySet<string>;
  readonly scopeOf: ScopeFinder;
  readonly lineAt: (offset: number) => number;
}

// The text only rules work out. Whatever is found is found in the tree.
export const MAY_LOAD = /\b(?:require|import)\s*(?:[(/<]|\?\.)/;
export const MAY_WRITE = /\bexports\b|^this\b/m;

export function requiredBy(node: Node): string | undefined {
  const call = inner(node);
  if (call.type !== "CallExpression" || call.arguments.length !== 1) return undefined;
  const isRequire = isNamed(call.callee, "require") || isMember(call.callee, "module", "require");
  return isRequire ? stringOf(call.arguments[0]) : undefined;
}

function loadedBy(node: Node): string | undefined {
  if (node.type === "ImportExpression" || node.type === "TSImportType") return stringOf(node.source);
  return node.type === "CallExpression" ? requiredBy(node) : undefined;
}

/** The modules whose members are told by their uses. */
function wholeImports(program: Program): Set<string> {
  const locals = program.body.flatMap((statement) =>
    statement.type === "ImportDeclaration" ? statement.specifiers : [],
  );
  return new Set(locals.filter(({ type }) => type !== "ImportSpecifier").map(({ local }) => local.name));
}

function variablesOf(program: Program): Map<string, Node> {
  const declarators = program.body.flatMap((one) => (one.type === "VariableDeclaration" ? one.declarations : []));
  return new Map(
    declarators.flatMap(({ id, init }) => (id.type === "Identifier" && init !== null ? [[id.name, inner(init)]] : [])),
  );
}

type Uses = Map<string, Array<Position>>;

function noteUse(uses: Uses, node: Node, parent: Position | undefined, wanted?: ReadonlySet<string>): void {
  const name = "name" in node && typeof node.name === "string" ? node.name : "";
  if (wanted?.has(name) === false) return;
  if (uses.get(name)?.push({ node, parent }) === undefined) uses.set(name, [{ node, parent }]);
}

export function survey(program: Program, text: string): ScriptUses {
  const loads: Array<ScriptUses["loads"][number]> = [];
  const writes: Array<Position> = [];
  const whole = wholeImports(program);
  const uses: Uses = new Map();
  const mayLoad = MAY_LOAD.test(text);
  const mayWrite = MAY_WRITE.test(text);
  const scopeOf = scopeFinder();
  const patterns: Array<ScriptUses["patterns"][number]> = [];
  const isRequire = RARE_LOADER.test(text) ? requireTest(program, scopeOf) : undefined;
  const rarelyLoadedBy = (node: Node, parent: Position | undefined): string | undefined => {
    if (isRequire === undefined || node.type !== "CallExpression") return undefined;
    const pattern = patternOf(node);
    if (pattern !== undefined) patterns.push({ start: node.start, pattern });
    return isRequire(node.callee, { node, parent }) ? stringOf(node.arguments[0]) : undefined;
  };
  const visit: Visitor = (type, node, parent) => {
    if (type === "Identifier" || type === "JSXIdentifier") return noteUse(uses, node, parent, whole);
    if (mayWrite && (type === "AssignmentExpression" || type === "CallExpression")) writes.push({ node, parent });
    const specifier = (mayLoad ? loadedBy(node) : undefined) ?? (isRequire && rarelyLoadedBy(node, parent));
    if (specifier !== undefined) loads.push({ place: { node, parent }, specifier });
  };
  if (mayLoad || mayWrite || isRequire !== undefined || whole.size > 0) walk(program, visit);
  // Any other name is seldom asked for, and takes a second walk.
  const others: Uses = new Map();
  const usesOf = (name: string): ReadonlyArray<Position> => {
    if (!whole.has(name) && others.size === 0) {
      walk(program, (type, node, parent) => {
        if (type === "Identifier" || type === "JSXIdentifier") noteUse(others, node, parent);
      });
    }
    return (whole.has(name) ? uses : others).get(name)?.sort((a, b) => a.node.start - b.node.start) ?? [];
  };
  const exported = writes.flatMap(({ node }) =>
    node.type === "AssignmentExpression" && isMember(node.left, "module", "exports") && node.right.type === "Identifier"
      ? [node.right.name]
      : [],
  );
  return {
    program,
    loads,
    patterns,
    writes,
    usesOf,
    exported: new Set(exported),
    variables: variablesOf(program),
    scopeOf,
    lineAt: lineFinder(text),
  };
}
