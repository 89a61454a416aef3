import type { CallExpression, Node, Program } from "oxc-parser";
import { lineFinder } from "../lines.ts";
import type { Outline, SourceImport } from "../outline.ts";
import { isRequire, filePatternOf, RARE_LOADER, requireTest } from "./loaders.ts";
import {
  inner,
  isMember,
  propertyName,
  type Position,
  type ScopeFinder,
  scopeFinder,
  stringOf,
  type Visitor,
  walk,
} from "./walk.ts";

/** `require()`, `import()` or its type-level form, with a fixed specifier. */
export type Load = { readonly place: Position; readonly specifier: string; readonly isGuess: boolean };

/** The places in a script that can matter to its outline, beyond its top-level statements. */
export interface ScriptUses {
  readonly program: Program;
  readonly loads: ReadonlyArray<Load>;
  readonly computedLoads: NonNullable<Outline["computedLoads"]>;
  /** The calls of `import.meta.glob` and its kin. */
  readonly patterns: ReadonlyArray<SourceImport>;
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
export const MAY_LOAD = /\b(?:require|import)\s*(?:[(/<]|\?\.|\.\s*(?:defer|source)\b)/;
export const MAY_WRITE = /\bexports\b|^this\b/m;

export function requiredBy(node: Node): string | undefined {
  const call = inner(node);
  if (call.type !== "CallExpression" || call.arguments.length !== 1) return undefined;
  return isRequire(call.callee) ? stringOf(call.arguments[0]) : undefined;
}

/** What a computed name is sure to start with: the `./pages/` of `"./pages/" + name`. */
function fixedStartOf(written: Node): string {
  let node = inner(written);
  while (node.type === "BinaryExpression" && node.operator === "+") node = inner(node.left);
  return (node.type === "TemplateLiteral" ? node.quasis[0]?.value.cooked : stringOf(node)) ?? "";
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

export function scriptUses(program: Program, text: string): ScriptUses {
  const loads: Array<Load> = [];
  const writes: Array<Position> = [];
  const whole = wholeImports(program);
  const uses: Uses = new Map();
  const mayWrite = MAY_WRITE.test(text);
  const scopeOf = scopeFinder();
  const patterns: Array<SourceImport> = [];
  const lineAt = lineFinder(text);
  const computedLoads: Array<ScriptUses["computedLoads"][number]> = [];
  const isRareLoader = RARE_LOADER.test(text) ? requireTest(program, scopeOf) : undefined;
  const noteLoad = (place: Position, argument: Node | undefined, isGuess = false): void => {
    const specifier = stringOf(argument);
    if (specifier !== undefined) loads.push({ place, specifier, isGuess });
    else if (argument !== undefined && !isGuess)
      computedLoads.push({ line: lineAt(argument.start), prefix: fixedStartOf(argument) });
  };
  const noteCall = (call: CallExpression, place: Position): void => {
    const pattern = isRareLoader && filePatternOf(call);
    const specifier = pattern?.base ?? pattern?.globs[0] ?? "";
    if (pattern !== undefined)
      patterns.push({ specifier, names: [], typeOnly: false, line: lineAt(call.start), pattern });
    const { callee, arguments: given } = call;
    const bare = inner(callee);
    if ((given.length === 1 && isRequire(callee)) || isRareLoader?.(callee, place) === true) noteLoad(place, given[0]);
    else if (propertyName(bare) === "require" && given.length === 1) noteLoad(place, given[0], true);
    else if (bare.type === "MemberExpression" && propertyName(bare) === "call" && isRequire(bare.object))
      noteLoad(place, given[1]);
  };
  const mayLoad = isRareLoader !== undefined || MAY_LOAD.test(text);
  const visit: Visitor = (type, node, parent) => {
    if (type === "Identifier" || type === "JSXIdentifier") return noteUse(uses, node, parent, whole);
    if (mayWrite && (type === "AssignmentExpression" || type === "CallExpression")) writes.push({ node, parent });
    if (!mayLoad) return;
    if (node.type === "CallExpression") noteCall(node, { node, parent });
    else if (node.type === "ImportExpression" || node.type === "TSImportType") noteLoad({ node, parent }, node.source);
  };
  if (mayLoad || mayWrite || whole.size > 0) walk(program, visit);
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
    computedLoads: computedLoads.sort((a, b) => a.line - b.line),
    patterns,
    writes,
    usesOf,
    exported: new Set(exported),
    variables: variablesOf(program),
    scopeOf,
    lineAt,
  };
}
