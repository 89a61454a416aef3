// Reads built declarations, to find the types that a public signature names and no entry exports.
import fs from "node:fs";
import path from "node:path";
import { parseSync } from "oxc-parser";

// oxlint-disable-next-line typescript/no-explicit-any -- a walk over every kind of syntax node
type Node = any;

interface Declared {
  readonly file: string;
  readonly name: string;
  readonly node: Node;
}

const bodies = new Map<string, ReadonlyArray<Node>>();
function bodyOf(file: string): ReadonlyArray<Node> {
  if (!bodies.has(file)) bodies.set(file, parseSync(file, fs.readFileSync(file, "utf8")).program.body);
  return bodies.get(file) ?? [];
}

const beside = (file: string, source: string) => path.resolve(file, "..", source.replace(/\.[jt]s$/, ".d.ts"));
const declarationsIn = (statement: Node): Array<Node> =>
  (statement.declaration ?? statement).declarations ?? [statement.declaration ?? statement];

/** `undefined` for a global, a type parameter, or another package's name. */
function find(file: string, name: string): Declared | undefined {
  for (const statement of bodyOf(file)) {
    const node = declarationsIn(statement).find(({ id }) => id?.name === name);
    if (node !== undefined) return { file, name, node };
    const link = statement.specifiers?.find((one: Node) => (one.exported ?? one.local).name === name);
    if (link === undefined || !statement.source?.value.startsWith(".")) continue;
    const found = find(beside(file, statement.source.value), (link.imported ?? link.local).name);
    if (found === undefined) throw new Error(`${file} names ${name}, which is not declared`);
    return found;
  }
  return undefined;
}

function exportedNames(entry: string): Array<string> {
  return bodyOf(entry)
    .filter(({ type }) => type === "ExportNamedDeclaration")
    .flatMap((one) =>
      one.declaration
        ? declarationsIn(one).map(({ id }) => id.name)
        : one.specifiers.map(({ exported }: Node) => exported.name),
    );
}

/** The files that the compiler reads for an entry, and the packages that they import. */
export function reachedFrom(file: string, seen = new Set<string>()): Set<string> {
  if (seen.has(file)) return seen;
  seen.add(file);
  for (const [, source] of fs.readFileSync(file, "utf8").matchAll(/(?:from |import ?\(?)"([^"]+)"/g)) {
    if (source.startsWith(".")) reachedFrom(beside(file, source), seen);
    else seen.add(source);
  }
  return seen;
}

/** A type that is only a part of another, as a base or in `Pick` or `T["key"]`, needs no name; its members' types do. */
export function hiddenTypes(entries: ReadonlyArray<string>): Array<string> {
  const exported = entries.flatMap((entry) => exportedNames(entry).flatMap((name) => find(entry, name) ?? []));
  const nodes = new Set(exported.map(({ node }) => node));
  const hidden = new Set<string>();

  function walk(file: string, node: Node, isPart: boolean, only?: ReadonlyArray<string>): void {
    if (typeof node !== "object" || node === null) return;
    if (Array.isArray(node)) return node.forEach((one) => walk(file, one, isPart, only));
    const follow = (name: string, asPart: boolean, from = file) => {
      const found = find(from, name);
      if (found === undefined || nodes.has(found.node)) return;
      if (asPart) walk(found.file, found.node, false, only);
      else hidden.add(`${name} in ${path.basename(found.file)}`);
    };
    if (node.key !== undefined && only !== undefined)
      return only.includes(node.key.name) ? walk(file, node, false) : undefined;
    if (node.type === "TSImportType" && node.source.value.startsWith("."))
      follow(node.qualifier.name, isPart, beside(file, node.source.value));
    if (node.type === "TSTypeReference" && node.typeName.name === "Pick") {
      const [whole, keys] = node.typeArguments.params;
      const names = (keys.types ?? [keys]).map(({ literal }: Node) => literal.value);
      return walk(file, whole, true, names);
    }
    if (node.type === "TSTypeReference" && node.typeName.name === "Partial")
      return walk(file, node.typeArguments.params, true, only);
    if (node.type === "TSTypeReference" && node.typeName.name) follow(node.typeName.name, isPart);
    if (node.type === "TSInterfaceHeritage") follow(node.expression.name, true);
    if (node.superClass?.name) {
      // The base of a service names the class itself first.
      const base = find(file, node.superClass.name)?.node.id.typeAnnotation.typeAnnotation;
      walk(file, base.typeArguments?.params.slice(1), false, only);
    }
    const joins = node.type === "TSIntersectionType" || node.type === "TSIndexedAccessType";
    for (const value of Object.values(node)) walk(file, value, joins, only);
  }

  for (const { file, node } of exported) walk(file, node, false);
  return [...hidden];
}
