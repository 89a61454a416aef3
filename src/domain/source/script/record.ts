// The outline of a module from the parser's own list of its imports and exports. That spares building the tree, which
// is most of the cost of reading a file. Whatever the list could miss or blur is left to the tree.
import { matchesAt } from "../../text/text.ts";
import { lineFinder } from "../lines.ts";
import type { TextSpan } from "../../syntax.ts";
import type { Export, SourceImport, ImportedName, Outline } from "../outline.ts";
import { commentImports } from "./comment-imports.ts";
import { stringEnd } from "./depth.ts";
import { RARE_LOADER } from "./loaders.ts";
import { ANY_NAME, membersAtMost } from "./members.ts";
import { MAY_LOAD, MAY_WRITE } from "./uses.ts";

/** `default` has only a start, and `*` has neither. */
export interface RecordedName {
  readonly name: string | null;
  readonly start: number | null;
}

export interface ImportStatement extends TextSpan {
  readonly moduleRequest: { readonly value: string; readonly start: number };
  readonly entries: ReadonlyArray<{
    readonly importName: RecordedName;
    readonly localName: { readonly value: string };
    readonly isType: boolean;
  }>;
}

interface ExportEntry {
  readonly start: number;
  readonly moduleRequest: { readonly value: string } | null;
  readonly importName: RecordedName;
  readonly exportName: RecordedName;
  readonly localName: RecordedName;
  readonly isType: boolean;
}

/** The export of an imported name is listed under its import statement. */
export interface ExportStatement {
  readonly start: number;
  readonly entries: ReadonlyArray<ExportEntry>;
}

export interface ModuleRecord {
  readonly staticImports: ReadonlyArray<ImportStatement>;
  readonly staticExports: ReadonlyArray<ExportStatement>;
  readonly comments: ReadonlyArray<TextSpan>;
}

type LineAt = (offset: number) => number;

const DECLARATION = "const|let|var|function|class|type|interface|enum|namespace|module|declare|abstract|async";
const STARTS_STATEMENT = String.raw`(?<=(?:^|[;})])\s*\w+)`;
/** What the list leaves out: loads, CommonJS, and statements such as `export =` and `export {} from`. */
const UNLISTED = new RegExp(
  [
    MAY_LOAD.source,
    MAY_WRITE.source,
    RARE_LOADER.source,
    String.raw`\bimport\b${STARTS_STATEMENT}(?!\.meta|:)`,
    String.raw`\bexport\b${STARTS_STATEMENT}(?!:|\s+(?:${DECLARATION})\s+[\w$]|\s*(?:type\s*)?\{[\w$\s,]*\}(?!\s*from))`,
  ].join("|"),
  "m",
);

const BEFORE_STRING = /export const [\w$]+(?:: string)? =\s*(?=["'])/y;

/** Where the code of an export statement starts. A string that it exports may be a whole embedded program. */
function codeStart(text: string, start: number): number {
  return matchesAt(BEFORE_STRING, text, start) ? stringEnd(text, BEFORE_STRING.lastIndex) + 1 : start + "export".length;
}

/** The text without its comments, its import statements, and the start of each listed export. */
function restOf({ staticImports, staticExports, comments }: ModuleRecord, text: string): string {
  const keywords = staticExports.map(({ start }) => ({ start, end: codeStart(text, start) }));
  const pieces: Array<string> = [];
  let done = 0;
  for (const { start, end } of [...comments, ...staticImports, ...keywords].sort((a, b) => a.start - b.start)) {
    if (start > done) pieces.push(text.slice(done, start));
    done = Math.max(done, end);
  }
  pieces.push(text.slice(done));
  return pieces.join("\n");
}

function importOf(
  { start, moduleRequest, entries }: ImportStatement,
  membersOf: (local: string) => Array<string>,
  lineAt: LineAt,
): SourceImport {
  const line = lineAt(start);
  const names = entries.flatMap(({ importName, localName, isType: typeOnly }): Array<ImportedName> => {
    const own = { name: importName.name ?? "default", line: lineAt(importName.start ?? start), typeOnly };
    if (importName.name !== null) return [own];
    const members = membersOf(localName.value);
    return importName.start === null
      ? members.map((name) => ({ name, line, typeOnly }))
      : [own, ...members.map((name) => ({ ...own, rest: [name] }))];
  });
  const typeOnly = entries.length > 0 && entries.every(({ isType }) => isType);
  return { specifier: moduleRequest.value, names, typeOnly, line };
}

function passedOn({ start, entries }: ExportStatement, lineAt: LineAt): Array<SourceImport> {
  const specifier = entries[0]?.moduleRequest?.value;
  if (specifier === undefined) return [];
  const names = entries.flatMap(({ importName: { name }, isType, start: at }) =>
    name === null ? [] : [{ name, line: lineAt(at), typeOnly: isType }],
  );
  const own = { specifier, names, typeOnly: entries.every(({ isType }) => isType), line: lineAt(start) };
  return [names.length === 0 ? { ...own, form: "all" } : own];
}

const isDefault = ({ exportName }: ExportEntry): boolean =>
  exportName.name === "default" || (exportName.name === null && exportName.start !== null);

const placeOf = ({ exportName, start }: ExportEntry): number =>
  exportName.name === null ? start : (exportName.start ?? start);

function exportOf(entry: ExportEntry, lineAt: LineAt): Export {
  const { exportName, localName, moduleRequest } = entry;
  const base = { modifier: "export", line: lineAt(placeOf(entry)) };
  if (isDefault(entry)) return { name: localName.name ?? "", isDefault: true, ...base };
  return exportName.name === null
    ? { name: "*", from: moduleRequest?.value ?? "", ...base }
    : { name: exportName.name, ...base };
}

const takesWhole = ({ entries }: ImportStatement): boolean =>
  entries.some(({ importName }) => importName.name === null);

/** The list does not say which members are taken from a namespace or a default import. */
export function isRough({ staticImports }: ModuleRecord): boolean {
  return staticImports.some(takesWhole);
}

/** The outline of a text that parsed without error. `undefined` if only the tree can tell. */
export function recordOutline(record: ModuleRecord, text: string): Outline | undefined {
  const { staticImports, staticExports } = record;
  const offered = staticExports.flatMap(({ entries }) => entries).sort((a, b) => placeOf(a) - placeOf(b));
  const rest = restOf(record, text);
  const isBlurred =
    offered.some((entry) => isDefault(entry) && (entry.localName.name ?? "undefined") === "undefined") ||
    staticImports.some(
      ({ entries, start, moduleRequest }) =>
        entries.length === 0 && text.slice(start, moduleRequest.start).trimEnd() !== "import",
    );
  const renamesLoader = staticImports.some(({ entries }) =>
    entries.some(({ importName }) => RARE_LOADER.test(importName.name ?? "")),
  );
  if (isBlurred || renamesLoader || UNLISTED.test(rest)) return undefined;
  const lineAt = lineFinder(text);
  const importStarts = new Set(staticImports.map(({ start }) => start));
  const exporting = new Set(staticExports.map(({ start }) => start));
  const selected = membersAtMost(rest);
  // A module that is imported whole and exported again gives away any name.
  const atMost = (one: ImportStatement): SourceImport =>
    importOf(one, exporting.has(one.start) ? () => [ANY_NAME] : selected, lineAt);
  const imports = [
    ...staticImports.map((one) => ({ at: one.start, found: [atMost(one)] })),
    ...staticExports.map((one) => ({ at: one.start, found: importStarts.has(one.start) ? [] : passedOn(one, lineAt) })),
  ];
  return {
    exports: offered.map((entry) => exportOf(entry, lineAt)),
    imports: [
      ...imports.sort((a, b) => a.at - b.at).flatMap(({ found }) => found),
      ...commentImports(text, record.comments, lineAt),
    ],
    complete: true,
    isCommonJs: false,
    ...(isRough(record) && { isRough: true }),
  };
}
