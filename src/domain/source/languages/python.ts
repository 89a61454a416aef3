import type { TextSpan, SyntaxNode } from "../../syntax.ts";
import type { Language } from "../language.ts";
import { withinSpans } from "../lines.ts";
import { distinctMentions, membersFinder, type Mention, mentionsIn, namesInTree, type Spelling } from "../mentions.ts";
import { childOf, childrenOf, isPart } from "../nodes.ts";
import type { Export, ImportedName, Outline, SourceImport } from "../outline.ts";
import { qualifiedImports, resolvePath } from "../qualified.ts";
import { type Binding, bindingsOf, unshadowed } from "../scopes.ts";
import { pythonBodies } from "./python-bodies.ts";
import { branchesForTypes, loadsIn } from "./python-loads.ts";
import { mentionsInAnnotations, selectedBy, withWholeModule } from "./python-mentions.ts";
import { locateModule, pythonGap } from "./python-modules.ts";

const SPELLING: Spelling = { names: ["identifier"], comments: ["comment"], separator: ".", afterLabel: /^=(?!=)/ };
const PATTERNS =
  /^(?:pattern_list|(?:tuple|list|list_splat|dictionary_splat)_pattern|as_pattern_target|tuple|type|(?:lambda_)?parameters)$/;
const BLOCKS =
  /^(?:module|block|decorated_definition|(?:if|try|with|for|while|match)_statement|(?:elif|else|except|except_group|finally|case)_clause)$/;
const LISTS = /^(?:list|list_splat|tuple|set|expression_list|argument_list|parenthesized_expression)$/;
const DEFINITIONS = ["function_definition", "class_definition"];
const PARAMETERS = ["parameters", "lambda_parameters"];
const ASSIGNERS = ["assignment", "for_statement", "for_in_clause", "named_expression", "as_pattern_target"];
const COMPREHENSIONS = ["list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression"];

/** The names that a target or a list of parameters binds. */
function targetsOf(node: SyntaxNode | undefined): Array<SyntaxNode> {
  if (node === undefined) return [];
  if (node.kind === "identifier") return [node];
  if (PATTERNS.test(node.kind)) return node.children.flatMap(targetsOf);
  return /^(?:generic_type|\w+_parameter)$/.test(node.kind) ? targetsOf(node.children[0]) : [];
}

function isMainGuard(node: SyntaxNode): boolean {
  const sides = node.field("condition")?.children.map(({ text }) => text.replace(/["']/g, "")) ?? [];
  return ["__name__", "==", "__main__"].every((part) => sides.includes(part));
}

/** What runs at the module's level when it is imported. */
function statementsOf(node: SyntaxNode): ReadonlyArray<SyntaxNode> {
  if (node.kind === "expression_statement") return node.children;
  if (node.kind === "if_statement" && isMainGuard(node)) return node.fields("alternative").flatMap(statementsOf);
  return BLOCKS.test(node.kind) ? node.children.flatMap(statementsOf) : [node];
}

function definedBy(statement: SyntaxNode | undefined): Array<SyntaxNode> {
  switch (statement?.kind) {
    case "function_definition":
    case "class_definition":
      return targetsOf(statement.field("name"));
    case "type_alias_statement":
      return targetsOf(statement.field("left"));
    case "assignment":
      return [...targetsOf(statement.field("left")), ...definedBy(statement.field("right"))];
    default:
      return [];
  }
}

const exported = (name: string, { line }: SyntaxNode): Export => ({ name, modifier: "public", line });

/** The strings that an expression spells out. `gaps` collects the parts of it that are not literal. */
function stringsOf(node: SyntaxNode | undefined, gaps: Array<SyntaxNode>): Array<Export> {
  // What `__all__` held so far is kept in any case.
  if (node === undefined || node.kind === "integer" || (node.kind === "identifier" && node.text === "__all__"))
    return [];
  if (/^(?:concatenated_)?string$/.test(node.kind) && node.findAll(["interpolation"]).length === 0) {
    const pieces = node.findAll(["string_content"]).map(({ text }) => text);
    return [exported(pieces.join(""), node)];
  }
  if (LISTS.test(node.kind) || node.field("operator")?.text === "+")
    return node.children.filter(isPart).flatMap((part) => stringsOf(part, gaps));
  gaps.push(node);
  return [];
}

function exportsOf(root: SyntaxNode): Array<Export> {
  const statements = statementsOf(root);
  const gaps: Array<SyntaxNode> = [];
  let listed: Array<Export> | undefined;
  for (const statement of statements) {
    const subject = (statement.field("left") ?? statement.field("function"))?.text;
    const value = statement.field("right") ?? statement.field("arguments");
    if (value === undefined || !/^__all__(?:\.(?:extend|append|insert|remove))?$/.test(subject ?? "")) continue;
    const names = stringsOf(value, gaps);
    if (subject === "__all__.remove") listed = listed?.filter(({ name }) => name !== names[0]?.name);
    else listed = [...(listed ?? []), ...names];
  }
  if (listed !== undefined && gaps.length === 0) return listed;
  const defined = statements.flatMap(definedBy).filter(({ text }) => !text.startsWith("_"));
  return [...(listed ?? []), ...defined.map((name) => exported(name.text, name))];
}

function declaredBy(node: SyntaxNode): Array<Binding> {
  // The name of a function belongs to the scope around it, so it counts as declared just before.
  if (DEFINITIONS.includes(node.kind))
    return targetsOf(node.field("name")).map((name) => ({ name: name.text, start: node.start - 1 }));
  // Annotations and defaults are read outside the function: `def f(store: store.Store)`.
  if (PARAMETERS.includes(node.kind)) return bindingsOf(targetsOf(node), node.end);
  return bindingsOf(targetsOf(node.field("left") ?? node.field("name") ?? node));
}

const dotted = (node: SyntaxNode | undefined): string =>
  (childOf(node, "import_prefix")?.text.replace(/\s/g, "") ?? "") +
  (node?.findAll(["identifier"]) ?? []).map(({ text }) => text).join(".");

function importsOf(
  statement: SyntaxNode,
  typeOnly: boolean,
  membersOf: (name: string) => Array<ImportedName>,
): Array<SourceImport> {
  const module = dotted(statement.field("module_name"));
  if (childOf(statement, "wildcard_import") !== undefined) {
    return [{ specifier: module, names: [], typeOnly, line: statement.line, form: "wildcard" }];
  }
  return statement.fields("name").map((entry): SourceImport => {
    const path = dotted(entry.field("name") ?? entry);
    const alias = entry.field("alias")?.text;
    const base = { typeOnly, line: entry.line };
    if (module !== "") {
      const specifier = module.endsWith(".") ? module + path : `${module}.${path}`;
      return { ...base, specifier, names: membersOf(alias ?? path), form: "member" };
    }
    // `import a.b` binds `a`; what the file takes from `a.b` comes after the rest of that path.
    const [head = "", ...below] = alias === undefined ? path.split(".") : [alias];
    const names = membersOf(head).flatMap((use) => {
      const chain = [use.name, ...(use.rest ?? [])];
      const [name, ...rest] = chain.slice(below.length);
      const isBelow = below.every((segment, index) => chain[index] === segment);
      return isBelow && name !== undefined ? [{ ...use, name, rest }] : [];
    });
    return { ...base, specifier: path, names };
  });
}

/** `import a.b` also gives the file `a.x`. */
function besideImports(
  statements: ReadonlyArray<SyntaxNode>,
  imports: ReadonlyArray<SourceImport>,
  mentions: ReadonlyArray<Mention>,
): Array<SourceImport> {
  const paths = statements
    .filter(({ kind }) => kind === "import_statement")
    .flatMap((one) => childrenOf(one, "dotted_name"))
    .map(dotted);
  const heads = new Set(paths.map((path) => path.split(".")[0]));
  const selecting = mentions.filter(({ name, rest }) => heads.has(name) && rest.length > 0);
  const isForTypes = (head: string): boolean =>
    imports.every(({ typeOnly, specifier }) => typeOnly || !specifier.startsWith(`${head}.`));
  return qualifiedImports(selecting, ".")
    .filter(({ specifier }) => !paths.some((path) => `${specifier}.`.startsWith(`${path}.`)))
    .map((one) => ({ ...one, typeOnly: isForTypes(one.specifier.replace(/\..*/, "")) }));
}

function outline(root: SyntaxNode, text: string, unparsed: ReadonlyArray<TextSpan>): Omit<Outline, "complete"> {
  const statements = root.findAll(["import_statement", "import_from_statement"]);
  const isForTypes = withinSpans(branchesForTypes(root, text));
  const functions = root.findAll(["function_definition", "lambda", ...COMPREHENSIONS]);
  const isLocal = withinSpans(functions);
  const bindings = root.findAll([...DEFINITIONS, ...PARAMETERS, ...ASSIGNERS]).flatMap(declaredBy);
  const inCode = mentionsIn(root, text, SPELLING, statements, namesInTree(root, SPELLING, unparsed));
  const written = [...inCode.map((one) => selectedBy(text, one)), ...mentionsInAnnotations(root)];
  // `except ImportError: store = None` leaves the import its name, so the module's own bindings only count against `*`.
  const locals = bindings.filter(({ start }) => isLocal(start));
  const mentions = unshadowed(written, functions, locals);
  const membersOf = membersFinder(mentions.map(withWholeModule));
  const imports = statements.flatMap((statement) => importsOf(statement, isForTypes(statement.start), membersOf));
  const calls = loadsIn(root, text, written).map(({ start, ...load }) => ({ ...load, typeOnly: isForTypes(start) }));
  const loads = calls.filter(({ specifier }) => specifier !== "");
  const exports = exportsOf(root);
  const own = new Set([
    ...bindings.filter(({ start }) => !isLocal(start)).map(({ name }) => name),
    ...statements
      .flatMap((one) => one.fields("name"))
      .map((entry) => (entry.field("alias") ?? entry).text.split(".")[0]),
  ]);
  const listed = exports.map(({ name, line }) => ({ name, line, typeOnly: false }));
  const hasWildcard = imports.some(({ form }) => form === "wildcard");
  return {
    exports,
    imports: [...imports, ...besideImports(statements, imports, mentions), ...loads],
    computedLoads: calls.filter(({ specifier }) => specifier === "").map(({ line }) => ({ line, prefix: "" })),
    mentions: hasWildcard ? distinctMentions([...mentions, ...listed].filter(({ name }) => !own.has(name))) : [],
  };
}

export const python: Language = {
  extensions: [".py", ".pyi", ".pyw"],
  syntax: {
    grammar: "python",
    // The grammar knows no lazy import, and no default for a type parameter.
    mend: (text) =>
      text
        .replace(/^([ \t]*)lazy (?=import |from )/gm, "$1")
        .replace(/^[ \t]*(?:(?:async )?def|class|type) \w+\[(?:[^[\]\n]|\[[^[\]\n]*\])*\]/gm, (head) =>
          head.replaceAll("=", ","),
        ),
    outline,
    bodies: pythonBodies,
  },
  *resolve(disk, file, imported) {
    const { specifier, form } = imported;
    const path = specifier.replace(/\.$/, "").split(".");
    const modules = form === "qualified" ? 1 : path.length - (form === "member" ? 1 : 0);
    const locate = (full: ReadonlyArray<string>): ReturnType<typeof locateModule> =>
      locateModule(disk, file.path, full, modules);
    const found = yield* resolvePath(disk, file, imported, path, { separator: ".", locate });
    return found.filter(({ target }) => form !== "qualified" || target._tag !== "Package");
  },
  gapOf: pythonGap,
};
