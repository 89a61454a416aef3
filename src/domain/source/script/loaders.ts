// The rarer ways in which a script loads modules. Each is looked for only where the text names it.
import type { CallExpression, Node, Program } from "oxc-parser";
import type { FilePattern } from "../outline.ts";
import {
  inner,
  isMember,
  propertyName,
  identifierName,
  type Position,
  type ScopeFinder,
  stringOf,
  walk,
} from "./walk.ts";

/** A text without any of these uses none of the rarer ways. */
export const RARE_LOADER =
  /\b(?:createRequire|getBuiltinModule|(?:meta|Astro)\s*\.\s*(?:glob|require|webpackContext)|require\s*(?:\.\s*(?:context|call|bind)\b|[:;,)]|$|["']\])|__non_webpack_require__)/m;

const calledName = (callee: Node): string | undefined => identifierName(inner(callee)) ?? propertyName(inner(callee));

/** `require`, also as a member of one of Node's own objects: `module.require`, `require.main.require`, `globalThis.require`. */
export function isRequire(callee: Node): boolean {
  let node = inner(callee);
  if (node.type === "SequenceExpression") node = inner(node.expressions.at(-1) ?? node);
  if (!/^(?:require|__non_webpack_require__)$/.test(calledName(node) ?? "")) return false;
  while (node.type === "MemberExpression") node = inner(node.object);
  return node.type === "Identifier" && /^(?:\w*require_*|module|process|global(?:This)?|window|self)$/.test(node.name);
}

function isOfImportMeta(callee: Node, member: RegExp): boolean {
  const bare = inner(callee);
  const isOfMeta = bare.type === "MemberExpression" && inner(bare.object).type === "MetaProperty";
  return isOfMeta && member.test(propertyName(bare) ?? "");
}

/** Gives the test for a callee that works like `require`: what `createRequire` made, a variable that holds either, and their kin. */
export function requireTest(program: Program, scopeOf: ScopeFinder): (callee: Node, call: Position) => boolean {
  const makers = new Set(["createRequire"]);
  const assigned: Array<{ readonly name: string; readonly value: Node; readonly place: Position }> = [];
  const assign = (target: Node, value: Node | null, place: Position): void => {
    if (target.type === "Identifier" && value !== null) assigned.push({ name: target.name, value, place });
  };
  walk(program, (_, node, parent) => {
    if (node.type === "ImportSpecifier" && identifierName(node.imported) === "createRequire")
      makers.add(node.local.name);
    if (node.type === "Property" && propertyName(node) === "createRequire")
      makers.add(identifierName(node.value) ?? "createRequire");
    if (node.type === "Property" && propertyName(node) === "require" && parent?.node.type === "ObjectPattern")
      assign(node.value, node.key, { node, parent });
    if (node.type === "VariableDeclarator") assign(node.id, node.init, { node, parent });
    if (node.type === "AssignmentExpression") assign(node.left, node.right, { node, parent });
  });
  const isMade = (value: Node): boolean => {
    const call = inner(value);
    return call.type === "CallExpression" && makers.has(calledName(call.callee) ?? "");
  };
  const isAlias = (written: Node): boolean => {
    const value = inner(written);
    const callee = value.type === "CallExpression" ? inner(value.callee) : undefined;
    return isRequire(callee?.type === "MemberExpression" && propertyName(callee) === "bind" ? callee.object : value);
  };
  const made = assigned.filter(({ value }) => isMade(value) || isAlias(value));
  return (callee, call) =>
    isMade(callee) ||
    calledName(callee) === "getBuiltinModule" ||
    isOfImportMeta(callee, /^require$/) ||
    made.some(
      ({ name, place }) =>
        identifierName(inner(callee)) === name && scopeOf(call, name)?.node === scopeOf(place, name)?.node,
    );
}

function optionsOf(argument: Node | undefined): ReadonlyMap<string | undefined, Node> {
  const properties = argument?.type === "ObjectExpression" ? argument.properties : [];
  return new Map(
    properties.flatMap((one) => (one.type === "Property" ? [[propertyName(one), one.value] as const] : [])),
  );
}

function globPattern({ arguments: [first, second] }: CallExpression): FilePattern | undefined {
  const written = first?.type === "ArrayExpression" ? first.elements : [first];
  const globs = written.flatMap((one) => stringOf(one) ?? []);
  const options = optionsOf(second);
  const name = stringOf(options.get("import"));
  // With a query, the bundler gives the file's text or address, and none of its exports.
  const takes =
    options.has("query") || options.has("as") ? [] : name === undefined || name === "*" ? undefined : [name];
  return globs.length === 0 ? undefined : { globs, base: stringOf(options.get("base")), takes };
}

function contextPattern([directory, deep, filter]: ReadonlyArray<Node | undefined>): FilePattern | undefined {
  const base = stringOf(directory);
  const regex = filter?.type === "Literal" && "regex" in filter ? filter.regex : undefined;
  if (base === undefined || (filter !== undefined && regex === undefined)) return undefined;
  return { globs: [deep?.type === "Literal" && deep.value === false ? "./*" : "./**/*"], base, regex };
}

/** The files wanted by a call of `import.meta.glob`, `require.context` or their kin that spells its pattern out. */
export function filePatternOf(call: CallExpression): FilePattern | undefined {
  const { callee, arguments: given } = call;
  if (isOfImportMeta(callee, /^glob(?:Eager)?$/) || isMember(callee, "Astro", "glob")) return globPattern(call);
  if (isMember(callee, "require", "context")) return contextPattern(given);
  if (!isOfImportMeta(callee, /^webpackContext$/)) return undefined;
  const options = optionsOf(given[1]);
  return contextPattern([given[0], options.get("recursive"), options.get("regExp")]);
}
