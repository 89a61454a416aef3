// Syntax colours for `belay review`, from the library that pi uses, in the terminal's own sixteen colours.
import hljs from "highlight.js/lib/common";
import type { Highlight } from "../../domain/index.ts";

const COLOURS: ReadonlyArray<readonly [RegExp, number]> = [
  [/^(?:comment|quote|meta)/, 90],
  [/^(?:keyword|literal|selector|name|section)/, 35],
  [/^(?:string|regexp|addition|code)/, 33],
  [/^(?:number|built_in|type|symbol|bullet)/, 36],
  [/^(?:title|attr)/, 34],
];
const ENTITIES: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'" };

export const highlight: Highlight = (code, path) => {
  const language = /[^./]*$/.exec(path)?.[0] ?? "";
  if (hljs.getLanguage(language) === undefined) return undefined;
  const open = [39];
  const html = hljs.highlight(code, { language, ignoreIllegals: true }).value;
  const coloured = html.replace(
    /<span class="(?:hljs-)?([^"]*)">|<\/span>|&([^;]+);/g,
    (_, kind?: string, entity?: string) => {
      if (entity !== undefined) return ENTITIES[entity] ?? "";
      if (kind === undefined) open.pop();
      else open.push(COLOURS.find(([kinds]) => kinds.test(kind))?.[1] ?? 39);
      return `\u001B[39m\u001B[${open.at(-1)}m`;
    },
  );
  return coloured.split("\n");
};
