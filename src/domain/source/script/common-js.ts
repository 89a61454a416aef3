import type { CallExpression, Node } from "oxc-parser";
import { requiredBy, type ScriptUses } from "./uses.ts";
import { inner, isMember, isNamed, propertyName, identifierName, type Position, stringOf, targetsOf } from "./walk.ts";

/** An export before it has a line. For a `*`, `node` is the `require()` call. */
export interface UnplacedExport {
  readonly name: string;
  readonly node: { readonly start: number };
  readonly isDefault?: boolean;
  readonly from?: string;
}

/** Helpers with which compilers write `export *`. */
const STAR_HELPER = /^_*(?:exportStar|export_star|reExport|export)$/;

const LOCKS = ["freeze", "seal", "preventExtensions"];

/** A default export goes by the name that its value declares or is known by. */
export function defaultOffer(value: Node): UnplacedExport {
  const node = inner(value);
  const name = node.type === "Identifier" ? node.name : "id" in node ? identifierName(node.id) : undefined;
  return { name: name === undefined || name === "undefined" ? "default" : name, node, isDefault: true };
}

function assigned(value: Node): Node {
  let last = inner(value);
  while (last.type === "AssignmentExpression") last = inner(last.right);
  return last;
}

function memberOffer(name: string | undefined, node: Node, value?: Node): Array<UnplacedExport> {
  if (name === undefined || name === "__esModule") return [];
  if (name !== "default") return [{ name, node }];
  const last = value === undefined ? undefined : assigned(value);
  // Compilers set every export to `void 0` before they give it its value.
  if (last?.type === "UnaryExpression") return [];
  return [last === undefined ? { name, node, isDefault: true } : { ...defaultOffer(last), node }];
}

function starOffer(value: Node): Array<UnplacedExport> {
  const from = requiredBy(value);
  return from === undefined ? [] : [{ name: "*", node: inner(value), from }];
}

/** The value behind a top-level variable, `Object.freeze()` or a chain of assignments. */
function valueOf(survey: ScriptUses, written: Node): Node {
  const last = assigned(written);
  const value = (last.type === "Identifier" ? survey.variables.get(last.name) : undefined) ?? last;
  const isLock = value.type === "CallExpression" && LOCKS.some((lock) => isMember(value.callee, "Object", lock));
  const [frozen] = isLock ? value.arguments : [];
  return assigned(frozen ?? value);
}

/** What copying the properties of a value exports. */
function copiedOffers(survey: ScriptUses, written: Node): Array<UnplacedExport> {
  const offers: Array<UnplacedExport> = [];
  const pending = new Set([valueOf(survey, written)]);
  for (const value of pending) {
    offers.push(...starOffer(value));
    if (value.type === "CallExpression" && isMember(value.callee, "Object", "assign")) {
      for (const part of value.arguments) pending.add(valueOf(survey, part));
    }
    for (const property of value.type === "ObjectExpression" ? value.properties : []) {
      if (property.type === "SpreadElement") pending.add(valueOf(survey, property.argument));
      else offers.push(...memberOffer(propertyName(property), property, property.value));
    }
  }
  return offers;
}

/** What `module.exports = value` and `export = value` export. */
export function wholeOffers(survey: ScriptUses, written: Node): Array<UnplacedExport> {
  const value = valueOf(survey, written);
  if (value.type === "ConditionalExpression" && value === assigned(written))
    return [value.consequent, value.alternate].flatMap((branch) => wholeOffers(survey, branch));
  if (requiredBy(value) !== undefined) return starOffer(value).map((star) => ({ ...star, isDefault: true }));
  if (isNamed(value, "exports") || isMember(value, "module", "exports")) return [];
  const isMerge = value.type === "CallExpression" && isMember(value.callee, "Object", "assign");
  const base = isMerge && value.arguments[0] !== undefined ? value.arguments[0] : written;
  const bare = valueOf(survey, base);
  const isPlain = bare.type === "ObjectExpression" || requiredBy(bare) !== undefined;
  return [...(isPlain ? [] : [defaultOffer(assigned(base))]), ...copiedOffers(survey, written)];
}

/** A parameter hides the real one, unless its function is called on the spot or handed to one that is, as in UMD. */
function isGlobal(survey: ScriptUses, place: Position, name: string): boolean {
  const scope = survey.scopeOf(place, name);
  const call = scope?.parent?.node;
  return scope === undefined || (call?.type === "CallExpression" && "params" in inner(call.callee));
}

function isModuleExports(survey: ScriptUses, place: Position, node: Node): boolean {
  return isMember(node, "module", "exports") && isGlobal(survey, place, "module");
}

const isEsSyntax = ({ type }: Node): boolean => /^(?:Import|Export)\w*Declaration$/.test(type);
const isAtTop = ({ parent }: Position): boolean => parent?.parent?.node.type === "Program";

/** `exports`, `module.exports`, the file's `this`, or a top-level variable such as `const api = (module.exports = {})`. */
function isExports(survey: ScriptUses, place: Position, written: Node): boolean {
  const node = inner(written);
  if (node.type === "ThisExpression") return !survey.program.body.some(isEsSyntax) && isAtTop(place);
  if (node.type !== "Identifier") return isModuleExports(survey, place, node);
  const value = survey.variables.get(node.name);
  if (value === undefined) return node.name === "exports" && isGlobal(survey, place, "exports");
  const source = value.type === "AssignmentExpression" ? value.left : value;
  const isAlias = isMember(source, "module", "exports") || isNamed(source, "exports");
  const isFilledIn = value.type === "ObjectExpression" && survey.exported.has(node.name);
  const isRedeclared =
    node.name === "exports" && (value.type === "LogicalExpression" || value.type === "ConditionalExpression");
  return (isAlias || isFilledIn || isRedeclared) && survey.scopeOf(place, node.name) === undefined;
}

function callOffers(
  survey: ScriptUses,
  place: Position,
  { callee, arguments: given }: CallExpression,
): Array<UnplacedExport> {
  const [target, second] = given;
  if (target === undefined) return [];
  if (STAR_HELPER.test(identifierName(callee) ?? propertyName(callee) ?? "")) return given.flatMap(starOffer);
  if (second === undefined || !isExports(survey, place, target)) return [];
  if (propertyName(callee) === "defineProperty" || isMember(callee, "Reflect", "set"))
    return memberOffer(stringOf(second), second);
  const copies = isMember(callee, "Object", "assign") || isMember(callee, "Object", "defineProperties");
  return copies ? given.slice(1).flatMap((source) => copiedOffers(survey, source)) : [];
}

/** `undefined` for a script that never touches its CommonJS exports. */
export function commonJsOffers(survey: ScriptUses): Array<UnplacedExport> | undefined {
  const found = survey.writes.flatMap((place): Array<Array<UnplacedExport>> => {
    const { node } = place;
    if (node.type === "CallExpression") return [callOffers(survey, place, node)].filter(({ length }) => length > 0);
    if (node.type !== "AssignmentExpression") return [];
    const left = inner(node.left);
    if (isModuleExports(survey, place, left)) return [wholeOffers(survey, node.right)];
    return targetsOf([left]).flatMap((target) =>
      target.type === "MemberExpression" && isExports(survey, place, target.object)
        ? [memberOffer(propertyName(target), target, target === left ? node.right : undefined)]
        : [],
    );
  });
  return found.length === 0 ? undefined : found.flat();
}
