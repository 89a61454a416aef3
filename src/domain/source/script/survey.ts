import type { Node, Program } from "oxc-parser";
import { lineFinder } from "../lines.ts";
import { inner, isMember, isNamed, type Place, type ScopeFinder, scopeFinder, stringOf, walk } from "./tree.ts";

/** The places in a script that can matter to its outline, beyond its top-level statements. */
export interface Survey {
  readonly program: Program;
  /** `require()`, `import()` and its type-level form, each with a fixed specifier. */
  readonly loads: ReadonlyArray<{ readonly place: Place; readonly specifier: string }>;
  /** Assignments and calls that may be adding to CommonJS exports. */
  readonly writes: ReadonlyArray<Place>;
  /** Identifiers that are selected from, called or taken apart. */
  readonly uses: ReadonlyMap<string, ReadonlyArray<Place>>;
  /** The first values of top-level variables. */
  readonly variables: ReadonlyMap<string, Node>;
  /** The variables that are assigned to `module.exports`. */
  readonly exported: ReadonlySet<string>;
  readonly scopeOf: ScopeFinder;
  readonly lineAt: (offset: number) => number;
}

export function requiredBy(node: Node): string | undefined {
  const call = inner(node);
  if (call.type !== "CallExpression" || call.arguments.length !== 1) return undefined;
  const isRequire = isNamed(call.callee, "require") || isMember(call.callee, "module", "require");
  return isRequire ? stringOf(call.arguments[0]) : undefined;
}

function subjectOf(node: Node): Node | null {
  switch (node.type) {
    case "MemberExpression":
    case "JSXMemberExpression":
      return node.object;
    case "TSQualifiedName":
      return node.left;
    case "CallExpression":
    case "NewExpression":
      return node.callee;
    case "ClassDeclaration":
    case "ClassExpression":
      return node.superClass;
    case "VariableDeclarator":
      return node.id.type === "ObjectPattern" ? node.init : null;
    case "AssignmentExpression":
      return node.left.type === "ObjectPattern" ? node.right : null;
    default:
      return null;
  }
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

export function survey(program: Program, text: string): Survey {
  const loads: Array<Survey["loads"][number]> = [];
  const writes: Array<Place> = [];
  const uses = new Map<string, Array<Place>>();
  const whole = wholeImports(program);
  // The text only rules work out. Whatever is found is found in the tree.
  const mayLoad = /\b(?:require|import)\s*(?:[(/<]|\?\.)/.test(text);
  const mayWrite = text.includes("exports");
  if (mayLoad || mayWrite || whole.size > 0) {
    walk(program, (place) => {
      const { node } = place;
      const specifier = mayLoad ? loadedBy(node) : undefined;
      if (specifier !== undefined) loads.push({ place, specifier });
      if (mayWrite && (node.type === "AssignmentExpression" || node.type === "CallExpression")) writes.push(place);
      const subject = subjectOf(node);
      const used = subject === null ? undefined : inner(subject);
      if (subject === null || (used?.type !== "Identifier" && used?.type !== "JSXIdentifier")) return;
      if (!mayLoad && !whole.has(used.name)) return;
      const places = uses.get(used.name) ?? [];
      places.push({ node: subject, parent: place });
      uses.set(used.name, places);
    });
  }
  const exported = writes.flatMap(({ node }) =>
    node.type === "AssignmentExpression" && isMember(node.left, "module", "exports") && node.right.type === "Identifier"
      ? [node.right.name]
      : [],
  );
  return {
    program,
    loads,
    writes,
    uses,
    exported: new Set(exported),
    variables: variablesOf(program),
    scopeOf: scopeFinder(),
    lineAt: lineFinder(text),
  };
}
