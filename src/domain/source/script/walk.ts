// Small questions about an ESTree. Nothing here recurses, since a tree can be deeper than the stack.
import type { Node } from "oxc-parser";

/** A node, and the way from it to the top. */
export interface Position {
  readonly node: Node;
  readonly parent: Position | undefined;
}

export type Visitor = (type: Node["type"], node: Node, parent: Position | undefined) => void;

type AnyNode = Node & Readonly<Record<string, unknown>>;

function isNode(value: unknown): value is AnyNode {
  return typeof value === "object" && value !== null && "type" in value;
}

/**
 * Shows every node to `visit`, in no particular order. This sees each node of a project, so it allocates little and
 * reads each `type`, which is slow among so many shapes, only once.
 */
export function walk(top: Node, visit: Visitor): void {
  const pending: Array<Position & { readonly node: AnyNode }> = [];
  const add = (node: unknown, parent: Position | undefined): void => {
    if (!isNode(node)) return;
    const { type } = node;
    visit(type, node, parent);
    const isLeaf = type === "Literal" || (type === "Identifier" && !node.typeAnnotation && !node.decorators?.length);
    if (!isLeaf) pending.push({ node, parent });
  };
  add(top, undefined);
  for (let place = pending.pop(); place !== undefined; place = pending.pop()) {
    const { node } = place;
    for (const key in node) {
      const value = node[key];
      if (typeof value !== "object" || value === null) continue;
      if (Array.isArray(value)) for (const element of value) add(element, place);
      else add(value, place);
    }
  }
}

function wrapped(node: Node): Node | undefined {
  switch (node.type) {
    case "ChainExpression":
    case "TSAsExpression":
    case "TSNonNullExpression":
    case "TSSatisfiesExpression":
    case "TSTypeAssertion":
      return node.expression;
    default:
      return undefined;
  }
}

/** The expression inside its casts: `a` for `(a as B)!`. */
export function inner(node: Node): Node {
  let current = node;
  for (let next = wrapped(current); next !== undefined; next = wrapped(current)) current = next;
  return current;
}

/** The expression with its casts: `(a as B)!` for `a`. */
export function outer(place: Position): Position {
  let current = place;
  while (current.parent !== undefined && wrapped(current.parent.node) === current.node) current = current.parent;
  return current;
}

export function stringOf(node: Node | null | undefined): string | undefined {
  if (node?.type === "Literal" && typeof node.value === "string") return node.value;
  if (node?.type === "TemplateLiteral" && node.expressions.length === 0)
    return node.quasis[0]?.value.cooked ?? undefined;
  return undefined;
}

/** The name of an identifier, or the string that stands for one, as in `export { a as "b" }`. */
export function identifierName(node: Node | null | undefined): string | undefined {
  return node?.type === "Identifier" || node?.type === "JSXIdentifier" ? node.name : stringOf(node);
}

/** The fixed name of a property, or of the member that an expression selects. */
export function propertyName(node: Node): string | undefined {
  if (node.type === "Property") return node.computed ? stringOf(node.key) : identifierName(node.key);
  if (node.type === "MemberExpression") return node.computed ? stringOf(node.property) : identifierName(node.property);
  return undefined;
}

export function isNamed(node: Node, name: string): boolean {
  const bare = inner(node);
  return bare.type === "Identifier" && bare.name === name;
}

/** Whether it is `owner.member`. */
export function isMember(node: Node, owner: string, member: string): boolean {
  const bare = inner(node);
  return bare.type === "MemberExpression" && propertyName(bare) === member && isNamed(bare.object, owner);
}

function bindingParts(node: Node): ReadonlyArray<Node | null> {
  switch (node.type) {
    case "VariableDeclaration":
      return node.declarations;
    case "ObjectPattern":
      return node.properties;
    case "ArrayPattern":
      return node.elements;
    case "Property":
      return [node.value];
    case "AssignmentPattern":
    case "TSQualifiedName":
      return [node.left];
    case "RestElement":
      return [node.argument];
    case "TSParameterProperty":
      return [node.parameter];
    case "TSModuleDeclaration":
      return node.global ? [] : [node.id];
    default:
      return "id" in node ? [node.id] : [];
  }
}

/** These declarations or patterns and all their parts, down to the names or members that they assign to. */
export function targetsOf(nodes: ReadonlyArray<Node | null>): Array<Node> {
  const parts = nodes.filter((node) => node !== null);
  for (const node of parts) for (const part of bindingParts(node)) if (part !== null) parts.push(part);
  return parts;
}

/** The names that declarations or patterns bind, in source order. */
export function boundBy(nodes: ReadonlyArray<Node | null>): Array<{ readonly name: string; readonly start: number }> {
  const names = targetsOf(nodes).filter((node) => node.type === "Identifier");
  return names.sort((a, b) => a.start - b.start);
}

/** What a scope declares. The file's own scope is left out, and a `var` is taken to stay in its block. */
function declarationsOf(node: Node): ReadonlyArray<Node | null> | undefined {
  switch (node.type) {
    case "FunctionExpression":
      return [node.id, ...node.params];
    case "FunctionDeclaration":
    case "ArrowFunctionExpression":
      return node.params;
    case "BlockStatement":
    case "StaticBlock":
    case "TSModuleBlock":
      return node.body;
    case "SwitchStatement":
      return node.cases.flatMap(({ consequent }) => consequent);
    case "CatchClause":
      return [node.param];
    case "ForStatement":
      return node.init?.type === "VariableDeclaration" ? [node.init] : [];
    case "ForInStatement":
    case "ForOfStatement":
      return node.left.type === "VariableDeclaration" ? [node.left] : [];
    default:
      return undefined;
  }
}

/** The scope that declares `name` as seen from `place`; `undefined` for the file's own and the global one. */
export type ScopeFinder = (place: Position, name: string) => Position | undefined;

export function scopeFinder(): ScopeFinder {
  const declared = new Map<Node, ReadonlySet<string>>();
  return (place, name) => {
    for (let scope = place.parent; scope !== undefined; scope = scope.parent) {
      let names = declared.get(scope.node);
      if (names === undefined) {
        const declarations = declarationsOf(scope.node);
        if (declarations === undefined) continue;
        names = new Set(boundBy(declarations).map((bound) => bound.name));
        declared.set(scope.node, names);
      }
      if (names.has(name)) return scope;
    }
    return undefined;
  };
}
