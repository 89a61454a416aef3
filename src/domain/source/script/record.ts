// The outline of a plain module, from the parser's own list of its imports and exports. That spares building the
// tree, which is most of the cost of judging an edit. Whatever the list could miss or blur is left to the tree.
import type { EcmaScriptModule, Span, StaticExportEntry, StaticImport } from "oxc-parser";
import { countAtMost, lineFinder } from "../lines.ts";
import type { Import, Outline } from "../outline.ts";

export interface ModuleRecord {
  readonly module: EcmaScriptModule;
  readonly comments: ReadonlyArray<Span>;
}

const TELLING_WORDS = /\b(?:import|export|require|exports|createRequire|getBuiltinModule)\b|^this\b/gm;

/** Whether each word that could bring a name in or out begins a listed statement, or stands in a comment. */
function listsAll({ module, comments }: ModuleRecord, text: string): boolean {
  const listed = new Set([...module.staticImports, ...module.staticExports].map(({ start }) => start));
  const commentStarts = comments.map(({ start }) => start);
  for (const { index } of text.matchAll(TELLING_WORDS)) {
    if (!listed.has(index) && index >= (comments[countAtMost(commentStarts, index) - 1]?.end ?? 0)) return false;
  }
  return true;
}

function isByName({ entries, start, moduleRequest }: StaticImport, text: string): boolean {
  if (entries.length === 0) return text.slice(start, moduleRequest.start).trimEnd() === "import";
  return entries.every(({ importName }) => importName.name !== null);
}

function isOwn({ moduleRequest, exportName }: StaticExportEntry): boolean {
  return moduleRequest === null && exportName.name !== null && exportName.name !== "default";
}

/** Of a text that parsed without error. `undefined` if only the tree can tell. */
export function recordOutline(record: ModuleRecord, text: string): Outline | undefined {
  const { staticImports, staticExports } = record.module;
  const offered = staticExports.flatMap(({ entries }) => entries);
  if (!staticImports.every((one) => isByName(one, text)) || !offered.every(isOwn) || !listsAll(record, text))
    return undefined;
  const lineAt = lineFinder(text);
  const imports = staticImports.map(({ entries, start, moduleRequest }): Import => {
    const names = entries.map(({ importName, isType }) => ({
      name: importName.name ?? "",
      line: lineAt(importName.start ?? start),
      typeOnly: isType,
    }));
    const typeOnly = names.length > 0 && names.every((name) => name.typeOnly);
    return { specifier: moduleRequest.value, names, typeOnly, line: lineAt(start) };
  });
  const exports = offered
    .map(({ exportName }) => ({ name: exportName.name ?? "", at: exportName.start ?? 0 }))
    .sort((a, b) => a.at - b.at)
    .map(({ name, at }) => ({ name, modifier: "export", line: lineAt(at) }));
  return { exports, imports, complete: true, isCommonJs: false };
}
