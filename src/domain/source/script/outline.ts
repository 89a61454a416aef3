import type { Node, Program } from "oxc-parser";
import type { TextSpan } from "../../syntax.ts";
import type { Outline } from "../outline.ts";
import { commentImports } from "./comment-imports.ts";
import { commonJsOffers, defaultOffer, type UnplacedExport, wholeOffers } from "./common-js.ts";
import { scriptImports } from "./imports.ts";
import { isRough, type ModuleRecord, recordOutline } from "./record.ts";
import { type ScriptUses, scriptUses } from "./uses.ts";
import { boundBy, identifierName } from "./walk.ts";

export interface ScriptTree {
  /** It may be built only when asked for. */
  readonly program: Program;
  readonly comments: ReadonlyArray<TextSpan>;
  readonly record?: ModuleRecord;
  /** False if the parser met an error. The program may then stop short of the text's end. */
  readonly complete: boolean;
}

function renamed(exported: Node, local: Node): UnplacedExport {
  const name = identifierName(exported) ?? "";
  return name === "default"
    ? { name: identifierName(local) ?? name, node: exported, isDefault: true }
    : { name, node: exported };
}

function offersOf(found: ScriptUses, statement: Node): Array<UnplacedExport> {
  switch (statement.type) {
    case "ExportNamedDeclaration":
      return [
        ...boundBy([statement.declaration]).map((node) => ({ name: node.name, node })),
        ...statement.specifiers.map(({ exported, local }) => renamed(exported, local)),
      ];
    case "ExportDefaultDeclaration":
      return [defaultOffer(statement.declaration)];
    case "ExportAllDeclaration":
      if (statement.exported !== null) return [renamed(statement.exported, statement.exported)];
      return [{ name: "*", node: statement, from: statement.source.value }];
    case "TSExportAssignment":
      return wholeOffers(found, statement.expression);
    default:
      return [];
  }
}

export function scriptOutline(tree: ScriptTree, text: string, mayBeRough: boolean): Outline {
  const { record } = tree;
  const quick = record && (mayBeRough || !isRough(record)) ? recordOutline(record, text) : undefined;
  return quick ?? treeOutline(tree, text);
}

function treeOutline({ program, comments, complete }: ScriptTree, text: string): Outline {
  const found = scriptUses(program, text);
  const commonJs = commonJsOffers(found);
  const offers = [...program.body.flatMap((statement) => offersOf(found, statement)), ...(commonJs ?? [])];
  const passedOn = new Set(offers.filter(({ from }) => from !== undefined).map(({ node }) => node));
  return {
    exports: offers
      .sort((a, b) => a.node.start - b.node.start)
      .map(({ node, ...offer }) => ({ ...offer, modifier: "export", line: found.lineAt(node.start) })),
    imports: [...scriptImports(found, passedOn), ...commentImports(text, comments, found.lineAt)],
    ...(found.computedLoads.length > 0 && { computedLoads: found.computedLoads }),
    complete,
    isCommonJs: commonJs !== undefined || program.body.some(({ type }) => type === "TSExportAssignment"),
  };
}
