// Python's imports that are calls, and those that only a type checker makes.
import type { SyntaxNode } from "../../syntax.ts";
import { type Mention, membersFinder } from "../mentions.ts";
import { isPart } from "../nodes.ts";
import { type SourceImport, WHOLE_MODULE } from "../outline.ts";
import { withWholeModule } from "./python-mentions.ts";

/** A name, and what the file renames it to. */
function spellings(text: string, name: string): Set<string> {
  const renamed = text.matchAll(new RegExp(`\\b${name}\\s+as\\s+(\\w+)|^(\\w+) *= *(?:\\w+\\.)?${name}$`, "gm"));
  return new Set([name, ...[...renamed].map(([, imported, assigned]) => imported ?? assigned ?? name)]);
}

const lastName = (node: SyntaxNode | undefined): string => (node?.field("attribute") ?? node)?.text ?? "";

/** What a condition is when the program runs, if `TYPE_CHECKING` decides that. */
function valueAtRunTime(node: SyntaxNode | undefined, flags: ReadonlySet<string>): boolean | undefined {
  const [first, second] = node?.children.filter(isPart) ?? [];
  const negated = (value: boolean | undefined): boolean | undefined => (value === undefined ? undefined : !value);
  switch (node?.kind) {
    case "parenthesized_expression":
      return valueAtRunTime(first, flags);
    case "not_operator":
      return negated(valueAtRunTime(first, flags));
    case "boolean_operator": {
      const deciding = node.field("operator")?.text === "or";
      return [first, second].some((side) => valueAtRunTime(side, flags) === deciding) ? deciding : undefined;
    }
    case "comparison_operator": {
      if (second?.kind !== "true" && second?.kind !== "false") return undefined;
      const isSame = (second.kind === "true") !== /!=|\bis\s+not\b/.test(node.text);
      return isSame ? valueAtRunTime(first, flags) : negated(valueAtRunTime(first, flags));
    }
    default:
      return flags.has(lastName(node)) ? false : undefined;
  }
}

/** The branches that only a type checker takes. */
export function branchesForTypes(root: SyntaxNode, text: string): Array<SyntaxNode> {
  if (!/TYPE_CHECKING|\bMYPY\b/.test(text)) return [];
  const flags = spellings(text, "TYPE_CHECKING").add("MYPY");
  return root.findAll(["if_statement"]).flatMap((statement) => {
    const branches = [statement, ...statement.fields("alternative")];
    return branches.flatMap((branch, index) => {
      const value = valueAtRunTime(branch.field("condition"), flags);
      return value === undefined ? [] : value ? branches.slice(index + 1) : (branch.field("consequence") ?? []);
    });
  });
}

const literal = (node: SyntaxNode | undefined): string | undefined => /^(["'])([\w.]+)\1$/.exec(node?.text ?? "")?.[2];

function argumentsOf(call: SyntaxNode, names: ReadonlyArray<string>): Array<SyntaxNode | undefined> {
  const given = call.field("arguments")?.children.filter(isPart) ?? [];
  const keyed = given.filter(({ kind }) => kind === "keyword_argument");
  const plain = given.filter(({ kind }) => kind !== "keyword_argument");
  return names.map((name, at) => plain[at] ?? keyed.find((one) => one.field("name")?.text === name)?.field("value"));
}

/** A relative name starts at the package that the call names, or else at the file's own. */
function anchored(name: string, anchor: string | undefined): string {
  const dots = /^\.*/.exec(name)?.[0].length ?? 0;
  if (dots === 0 || anchor === undefined) return name;
  const above = anchor.split(".");
  return [...above.slice(0, above.length - dots + 1), name.slice(dots)].filter((part) => part !== "").join(".");
}

/** `import_module` and `__import__` with a fixed name; with a computed one, the specifier is empty. `mentions` includes those of local variables. */
export function loadsIn(
  root: SyntaxNode,
  text: string,
  mentions: ReadonlyArray<Mention>,
): Array<Omit<SourceImport, "typeOnly"> & { start: number }> {
  if (!/import_module|__import__/.test(text)) return [];
  const loaders = spellings(text, "import_module").add("__import__");
  const functions = root.findAll(["function_definition"]);
  return root.findAll(["call"]).flatMap((call) => {
    const callee = lastName(call.field("function"));
    if (!loaders.has(callee)) return [];
    const [first, anchor, , list] = argumentsOf(call, ["name", "package", "locals", "fromlist"]);
    if (first === undefined) return [];
    const name = literal(first);
    const { start, end, line } = call;
    if (name === undefined) return [{ specifier: "", names: [], line, start }];
    const before = text.slice(Math.max(0, start - 100), start);
    const after = text.slice(end, end + 200);
    const selected = (/getattr\(\s*$/.test(before) ? /^\s*,\s*["'](\w+)["']/ : /^\.(?!__)(\w+)/).exec(after)?.[1];
    const variable = /^[ \t]*(?:#|\n)/.test(after) ? /(?<![\w.])(\w+) *= *$/.exec(before)?.[1] : undefined;
    const scopeEnd = functions.findLast((one) => one.start < start && end <= one.end)?.end ?? Infinity;
    const later = mentions.filter((one) => one.name === variable && end <= one.start && one.start < scopeEnd);
    const listed = list?.findAll(["string"]).flatMap((one) => literal(one) ?? []) ?? [];
    // Without a list, `__import__("a.b")` yields `a`.
    const yieldsIt = callee !== "__import__" || listed.length > 0 || !name.includes(".");
    const isDropped = /(?:^|\n)[ \t]*$/.test(before);
    const used =
      selected ?? (variable === undefined && !isDropped && !after.startsWith(".") ? WHOLE_MODULE : undefined);
    if (used !== undefined) listed.push(used);
    const taken = listed.map((one) => ({ name: one, line, typeOnly: false }));
    const names = yieldsIt ? [...taken, ...membersFinder(later.map(withWholeModule))(variable ?? "")] : [];
    return [{ specifier: anchored(name, literal(anchor)), names, line, start }];
  });
}
