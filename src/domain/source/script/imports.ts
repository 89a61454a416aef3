import type { Node } from "oxc-parser";
import { type SourceImport, type ImportedName, WHOLE_MODULE } from "../outline.ts";
import type { Load, ScriptUses } from "./uses.ts";
import { propertyName, identifierName, outer, type Position } from "./walk.ts";

/** Helpers that compilers put around `require()`. */
const INTEROP_NAME = /^_*(?:importStar|importDefault|toESM|interopRequire(?:Default|Wildcard))$/;

function named(survey: ScriptUses, name: string | undefined, node: Node, typeOnly = false): Array<ImportedName> {
  return name === undefined ? [] : [{ name, line: survey.lineAt(node.start), typeOnly }];
}

function isInType(place: Position): boolean {
  let user = place.parent;
  while (user?.node.type === "TSQualifiedName" || user?.node.type === "MemberExpression") user = user.parent;
  return /^TS(?:Type(?:Reference|Query)|ClassImplements|InterfaceHeritage)$/.test(user?.node.type ?? "");
}

/** Whether the code around an expression hands its value to code that we do not follow. */
function isHandedOn({ node, parent }: Position): boolean {
  const user = parent?.node;
  switch (user?.type) {
    case "CallExpression":
    case "NewExpression":
      return user.callee !== node;
    case "Property":
    case "PropertyDefinition":
      return user.value === node && parent?.parent?.node.type !== "ObjectPattern";
    case "ArrowFunctionExpression":
      return user.body === node;
    case "ConditionalExpression":
      return user.test !== node;
    case "LogicalExpression":
      return user.operator !== "&&" || user.right === node;
    case "ForInStatement":
      return user.right === node;
    default:
      return /^(?:(?:Array|Yield|Sequence)Expression|ReturnStatement|SpreadElement|JSX(?:SpreadAttribute|ExpressionContainer))$/.test(
        user?.type ?? "",
      );
  }
}

const wholeIfHandedOn = (survey: ScriptUses, place: Position): Array<ImportedName> =>
  isHandedOn(place) ? named(survey, WHOLE_MODULE, place.node) : [];

/** What the code around an expression takes from the module that it yields, or promises. */
type Taker = (survey: ScriptUses, expression: Position, aliases: number) => Array<ImportedName>;

/** A module is followed through this many variables. */
const MOST_ALIASES = 3;

/** What the file takes from the module that `name`, declared in `scope`, stands for. */
function takenThrough(
  survey: ScriptUses,
  name: string,
  scope: Position | undefined,
  aliases = 0,
  take: Taker = takenFrom,
): Array<ImportedName> {
  const found = new Map<string, ImportedName>();
  const keyFor = (one: ImportedName): string => (one.typeOnly ? ` ${one.name}` : one.name);
  for (const use of survey.usesOf(name)) {
    // Finding a scope is the costly part, so it is left out for a member that is already known.
    const fresh = take(survey, use, aliases).filter((one) => !found.has(keyFor(one)));
    if (fresh.length === 0) continue;
    // A variable hides no namespace of types.
    const isNamespace = scope === undefined && isInType(use) && use.parent?.parent?.node.type !== "TSTypeQuery";
    if (isNamespace || survey.scopeOf(use, name)?.node === scope?.node)
      for (const one of fresh) found.set(keyFor(one), one);
  }
  return [...found.values()];
}

/** What is taken from a module that is bound to `pattern`, a child of `owner`. */
function takenBy(
  survey: ScriptUses,
  pattern: Node | null | undefined,
  owner: Position,
  aliases: number,
  take?: Taker,
): Array<ImportedName> {
  if (pattern === undefined || pattern === null) return [];
  if (pattern.type === "ObjectPattern")
    return pattern.properties.flatMap((one) => named(survey, propertyName(one) ?? WHOLE_MODULE, one));
  const whole = named(survey, WHOLE_MODULE, pattern);
  if (pattern.type !== "Identifier" || aliases >= MOST_ALIASES) return whole;
  const isPassedOn =
    owner.parent?.parent?.node.type === "ExportNamedDeclaration" || survey.usesOf(pattern.name).some(isExported);
  const scope = survey.scopeOf({ node: pattern, parent: owner }, pattern.name);
  return [...takenThrough(survey, pattern.name, scope, aliases + 1, take), ...(isPassedOn && !scope ? whole : [])];
}

/** The `a` of `(typeof module)["a"]`. */
function indexed(survey: ScriptUses, query: Position | undefined): Array<ImportedName> {
  const user = query?.node.type === "TSTypeQuery" ? query.parent?.node : undefined;
  if (user?.type !== "TSIndexedAccessType" || user.indexType.type !== "TSLiteralType") return [];
  return named(survey, identifierName(user.indexType.literal), user, true);
}

function takenFrom(survey: ScriptUses, module: Position, aliases: number): Array<ImportedName> {
  const place = outer(module);
  const { node, parent } = place;
  if (parent === undefined) return [];
  const user = parent.node;
  switch (user.type) {
    case "MemberExpression":
    case "JSXMemberExpression": {
      if (user.object !== node) return [];
      const member = user.type === "MemberExpression" ? (propertyName(user) ?? WHOLE_MODULE) : user.property.name;
      return named(survey, member, user.property, isInType(module));
    }
    case "TSQualifiedName":
      return user.left === node ? named(survey, user.right.name, user.right, isInType(module)) : [];
    case "VariableDeclarator":
      return user.init === node ? takenBy(survey, user.id, parent, aliases) : [];
    case "AssignmentExpression":
    case "AssignmentPattern":
      return user.right === node ? takenBy(survey, user.left, parent, aliases) : [];
    case "CallExpression":
    case "NewExpression":
      if (user.callee === node) return named(survey, "default", user);
      return INTEROP_NAME.test(identifierName(user.callee) ?? "")
        ? takenFrom(survey, parent, aliases)
        : wholeIfHandedOn(survey, place);
    case "ClassDeclaration":
    case "ClassExpression":
      return user.superClass === node ? named(survey, "default", node) : [];
    case "AwaitExpression":
      return takenFrom(survey, parent, aliases);
    default:
      return [...indexed(survey, parent), ...wholeIfHandedOn(survey, place)];
  }
}

/** What is taken from a module that is only promised. With `index`, it stands there in the list of a `Promise.all`. */
function takenLater(survey: ScriptUses, promise: Position, aliases: number, index?: number): Array<ImportedName> {
  const { node, parent: user } = outer(promise);
  const above = user === undefined ? undefined : outer(user).parent;
  if (user === undefined || above === undefined) return [];
  const element = (pattern: Node | undefined): Node | null | undefined =>
    index === undefined ? pattern : pattern?.type === "ArrayPattern" ? pattern.elements[index] : undefined;
  if (user.node.type === "AwaitExpression") {
    if (index === undefined) return takenFrom(survey, user, aliases);
    return above.node.type === "VariableDeclarator" ? takenBy(survey, element(above.node.id), above, aliases) : [];
  }
  if (user.node.type === "VariableDeclarator" && user.node.init === node && index === undefined)
    return takenBy(survey, user.node.id, user, aliases, takenLater);
  if (above.node.type !== "CallExpression") return wholeIfHandedOn(survey, outer(promise));
  if (user.node.type === "ArrayExpression" && index === undefined && propertyName(above.node.callee) === "all") {
    const elements: ReadonlyArray<Node | null> = user.node.elements;
    return takenLater(survey, above, aliases, elements.indexOf(node));
  }
  const method = propertyName(user.node);
  if (method === "catch" || method === "finally") return takenLater(survey, above, aliases, index);
  const [callback] = above.node.arguments;
  if (method !== "then" || callback === undefined) return wholeIfHandedOn(survey, outer(promise));
  if (!("params" in callback)) return named(survey, WHOLE_MODULE, callback);
  return takenBy(survey, element(callback.params[0]), { node: callback, parent: above }, aliases);
}

function loaded(survey: ScriptUses, { place, specifier, isGuess }: Load, isStar: boolean): SourceImport {
  const { node } = place;
  const base = { specifier, typeOnly: false, line: survey.lineAt(node.start), ...(isGuess && { isGuess }) };
  if (node.type === "ImportExpression") return { ...base, names: takenLater(survey, place, 0) };
  if (node.type === "TSImportType") {
    let first: Node | null = node.qualifier;
    while (first?.type === "TSQualifiedName") first = first.left;
    const names = first === null ? indexed(survey, place.parent) : named(survey, identifierName(first), node, true);
    return { ...base, typeOnly: true, names };
  }
  return isStar ? { ...base, names: [], form: "all" } : { ...base, names: takenFrom(survey, place, 0), form: "value" };
}

/** Whether this is the `a` of `export { a }` or `export default a`. */
function isExported({ node, parent }: Position): boolean {
  const user = parent?.node;
  const statement = parent?.parent?.node;
  if (user?.type !== "ExportSpecifier") return user?.type === "ExportDefaultDeclaration";
  return user.local === node && statement?.type === "ExportNamedDeclaration" && statement.source === null;
}

function declared(survey: ScriptUses, statement: Node): Array<SourceImport> {
  const line = survey.lineAt(statement.start);
  const from = (specifier: string, isType: boolean, names: Array<ImportedName>, entries = names): SourceImport => ({
    specifier,
    names: isType ? names.map((name) => ({ ...name, typeOnly: true })) : names,
    typeOnly: isType || (entries.length > 0 && entries.every(({ typeOnly }) => typeOnly)),
    line,
  });
  switch (statement.type) {
    case "ImportDeclaration": {
      const names = statement.specifiers.flatMap((one) => {
        if (one.type === "ImportSpecifier")
          return named(survey, identifierName(one.imported), one, one.importKind === "type");
        const members = takenThrough(survey, one.local.name, undefined);
        if (one.type === "ImportNamespaceSpecifier") return members;
        const below = members.map((member) => ({ ...member, name: "default", rest: [member.name] }));
        return [...named(survey, "default", one), ...below];
      });
      const isWhole = statement.specifiers.some(({ type }) => type !== "ImportSpecifier");
      const own = from(statement.source.value, statement.importKind === "type", names, isWhole ? [] : names);
      const isPassedOn = statement.specifiers.some(
        ({ type, local }) => type === "ImportNamespaceSpecifier" && survey.usesOf(local.name).some(isExported),
      );
      return isPassedOn ? [own, { ...own, names: [], form: "all" }] : [own];
    }
    case "ExportNamedDeclaration": {
      if (statement.declaration !== null) return declared(survey, statement.declaration);
      const names = statement.specifiers.flatMap((one) =>
        named(survey, identifierName(one.local), one, one.exportKind === "type"),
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
export function scriptImports(survey: ScriptUses, passedOn: ReadonlySet<object>): Array<SourceImport> {
  return [
    ...survey.program.body.flatMap((statement) => declared(survey, statement)),
    ...survey.loads.map((load) => loaded(survey, load, passedOn.has(load.place.node))),
    ...survey.patterns,
  ].sort((a, b) => a.line - b.line);
}
