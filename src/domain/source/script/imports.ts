import type { Node } from "oxc-parser";
import type { Import, ImportedName } from "../outline.ts";
import type { Survey } from "./survey.ts";
import { keyOf, nameOf, outer, type Place } from "./tree.ts";

/** Helpers that compilers put around `require()`. */
const INTEROP = /^_*(?:importStar|importDefault|toESM|interopRequire(?:Default|Wildcard))$/;

function named(survey: Survey, name: string | undefined, node: Node, typeOnly = false): Array<ImportedName> {
  return name === undefined ? [] : [{ name, line: survey.lineAt(node.start), typeOnly }];
}

function isInType(place: Place): boolean {
  let user = place.parent;
  while (user?.node.type === "TSQualifiedName" || user?.node.type === "MemberExpression") user = user.parent;
  return /^TS(?:Type(?:Reference|Query)|ClassImplements|InterfaceHeritage)$/.test(user?.node.type ?? "");
}

/** What the file takes from the module that `name`, declared in `scope`, stands for. */
function takenThrough(survey: Survey, name: string, scope: Place | undefined): Array<ImportedName> {
  return (survey.uses.get(name) ?? []).flatMap((use) => {
    // A variable hides no namespace of types.
    const isNamespace = scope === undefined && isInType(use) && use.parent?.parent?.node.type !== "TSTypeQuery";
    return isNamespace || survey.scopeOf(use, name)?.node === scope?.node ? takenFrom(survey, use) : [];
  });
}

/** What is taken from a module that is bound to `pattern`, a child of `owner`. */
function takenBy(survey: Survey, pattern: Node | null | undefined, owner: Place): Array<ImportedName> {
  if (pattern?.type === "ObjectPattern") return pattern.properties.flatMap((one) => named(survey, keyOf(one), one));
  if (pattern?.type !== "Identifier") return [];
  return takenThrough(survey, pattern.name, survey.scopeOf({ node: pattern, parent: owner }, pattern.name));
}

/** What the code around an expression takes from the module that it yields. */
function takenFrom(survey: Survey, module: Place): Array<ImportedName> {
  const place = outer(module);
  if (place.parent === undefined) return [];
  const user = place.parent.node;
  switch (user.type) {
    case "MemberExpression":
      return user.object === place.node ? named(survey, keyOf(user), user.property, isInType(place)) : [];
    case "JSXMemberExpression":
      return named(survey, user.property.name, user.property);
    case "TSQualifiedName":
      return named(survey, user.right.name, user.right, isInType(place));
    case "VariableDeclarator":
      return takenBy(survey, user.id, place.parent);
    case "AssignmentExpression":
      return takenBy(survey, user.left, place.parent);
    case "CallExpression":
    case "NewExpression":
      if (user.callee === place.node) return named(survey, "default", user);
      return INTEROP.test(nameOf(user.callee) ?? "") ? takenFrom(survey, place.parent) : [];
    case "ClassDeclaration":
    case "ClassExpression":
      return named(survey, "default", place.node);
    default:
      return [];
  }
}

/** The same for a promise of a module; with `index`, for a promise of a list that holds the module there. */
function takenLater(survey: Survey, promise: Place, index?: number): Array<ImportedName> {
  const { node, parent: user } = outer(promise);
  const above = user === undefined ? undefined : outer(user).parent;
  if (user === undefined || above === undefined) return [];
  const element = (pattern: Node | undefined): Node | null | undefined =>
    index === undefined ? pattern : pattern?.type === "ArrayPattern" ? pattern.elements[index] : undefined;
  if (user.node.type === "AwaitExpression") {
    if (index === undefined) return takenFrom(survey, user);
    return above.node.type === "VariableDeclarator" ? takenBy(survey, element(above.node.id), above) : [];
  }
  if (above.node.type !== "CallExpression") return [];
  if (user.node.type === "ArrayExpression" && index === undefined && keyOf(above.node.callee) === "all") {
    const elements: ReadonlyArray<Node | null> = user.node.elements;
    return takenLater(survey, above, elements.indexOf(node));
  }
  const method = keyOf(user.node);
  if (method === "catch" || method === "finally") return takenLater(survey, above, index);
  const [callback] = above.node.arguments;
  if (method !== "then" || callback === undefined || !("params" in callback)) return [];
  return takenBy(survey, element(callback.params[0]), { node: callback, parent: above });
}

function loaded(survey: Survey, { place, specifier }: Survey["loads"][number], isStar: boolean): Array<Import> {
  const { node } = place;
  const base = { specifier, typeOnly: false, line: survey.lineAt(node.start) };
  if (node.type === "ImportExpression") return [{ ...base, names: takenLater(survey, place) }];
  if (node.type === "TSImportType") {
    let first: Node | null = node.qualifier;
    while (first?.type === "TSQualifiedName") first = first.left;
    const user = place.parent?.node.type === "TSTypeQuery" ? place.parent.parent?.node : undefined;
    const index =
      user?.type === "TSIndexedAccessType" && user.indexType.type === "TSLiteralType" ? user.indexType : null;
    return [{ ...base, typeOnly: true, names: named(survey, nameOf(first ?? index?.literal), node, true) }];
  }
  return [isStar ? { ...base, names: [], form: "all" } : { ...base, names: takenFrom(survey, place), form: "value" }];
}

function declared(survey: Survey, statement: Node): Array<Import> {
  const line = survey.lineAt(statement.start);
  const from = (specifier: string, isType: boolean, names: Array<ImportedName>, entries = names): Import => ({
    specifier,
    names: isType ? names.map((name) => ({ ...name, typeOnly: true })) : names,
    typeOnly: isType || (entries.length > 0 && entries.every(({ typeOnly }) => typeOnly)),
    line,
  });
  switch (statement.type) {
    case "ImportDeclaration": {
      const names = statement.specifiers.flatMap((one) => {
        if (one.type === "ImportSpecifier") return named(survey, nameOf(one.imported), one, one.importKind === "type");
        const members = takenThrough(survey, one.local.name, undefined);
        if (one.type === "ImportNamespaceSpecifier") return members;
        const below = members.map((member) => ({ ...member, name: "default", rest: [member.name] }));
        return [...named(survey, "default", one), ...below];
      });
      const isWhole = statement.specifiers.some(({ type }) => type !== "ImportSpecifier");
      return [from(statement.source.value, statement.importKind === "type", names, isWhole ? [] : names)];
    }
    case "ExportNamedDeclaration": {
      if (statement.declaration !== null) return declared(survey, statement.declaration);
      const names = statement.specifiers.flatMap((one) =>
        named(survey, nameOf(one.local), one, one.exportKind === "type"),
      );
      return statement.source === null ? [] : [from(statement.source.value, statement.exportKind === "type", names)];
    }
    case "ExportAllDeclaration":
      return [{ ...from(statement.source.value, statement.exportKind === "type", []), form: "all" }];
    case "TSImportEqualsDeclaration": {
      if (statement.moduleReference.type !== "TSExternalModuleReference") return [];
      const names = takenThrough(survey, statement.id.name, undefined);
      const specifier = statement.moduleReference.expression.value;
      return [{ ...from(specifier, statement.importKind === "type", names, []), form: "value" }];
    }
    default:
      return [];
  }
}

/** `passedOn` holds the `require()` calls whose exports become the file's own. */
export function scriptImports(survey: Survey, passedOn: ReadonlySet<object>): Array<Import> {
  return [
    ...survey.program.body.flatMap((statement) => declared(survey, statement)),
    ...survey.loads.flatMap((load) => loaded(survey, load, passedOn.has(load.place.node))),
  ].sort((a, b) => a.line - b.line);
}
