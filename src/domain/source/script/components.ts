// Vue, Svelte and Astro files: the scripts in their markup, and one outline from those of the scripts.
import { baseName, extension } from "../../paths/paths.ts";
import type { TextSpan } from "../../syntax.ts";
import { blank } from "../lines.ts";
import type { Outline } from "../outline.ts";

export interface ComponentScript {
  /** A file name that tells the script's dialect. */
  readonly name: string;
  /** On the lines that it has in the component. */
  readonly text: string;
  /** Other files can import what it exports. */
  readonly isModule: boolean;
}

interface ScriptBlock extends TextSpan {
  readonly dialect: string;
  readonly isModule: boolean;
  readonly source?: string | undefined;
}

const FRONTMATTER = /^(?:\s|<!--(?:(?!-->)[^])*-->)*---/;
const TAG = /<!--[^]*?(?:-->|$)|<(\/?)(script|style|template|svelte:head)(?=[\s/>])((?:"[^"]*"|'[^']*'|[^"'<>])*)>/g;
/** In Vue, a block such as `<docs>` holds text for some other tool, which may well show a script. */
const CUSTOM_BLOCK = /(?<=^|\n)<(?!(?:script|style|template)\b)([a-z][\w-]*)(?:\s[^<>]*)?>/;
const ATTRIBUTE = /([^\s"'=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?/g;

function attributesOf(text: string): ReadonlyMap<string, string> {
  return new Map([...text.matchAll(ATTRIBUTE)].map(([, name = "", a, b, c]) => [name, a ?? b ?? c ?? ""]));
}

/** `undefined` for a script that is data, or that goes to the browser as it stands. */
function scriptBlock(kind: string, attributes: ReadonlyMap<string, string>, span: TextSpan): ScriptBlock | undefined {
  const isCode = /^(?:module|\w+\/(?:java|type)script)$/.test(attributes.get("type") ?? "module");
  if (!isCode || (kind === ".astro" && [...attributes.keys()].some((name) => name !== "src"))) return undefined;
  const lang = attributes.get("lang") ?? (kind === ".astro" ? "ts" : "js");
  // The exports of Svelte's other script are the component's properties.
  const isModule = kind === ".vue" || attributes.has("module") || attributes.get("context") === "module";
  return { ...span, dialect: lang === "typescript" ? "ts" : lang, isModule, source: attributes.get("src") };
}

/** A block that is never closed ends at infinity. */
function blocksOf(kind: string, text: string): Array<ScriptBlock> {
  const endOf = (closer: string, from: number): number =>
    text.includes(closer, from) ? text.indexOf(closer, from) : Infinity;
  const opening = kind === ".astro" ? FRONTMATTER.exec(text)?.[0].length : undefined;
  const blocks: Array<ScriptBlock> =
    opening === undefined ? [] : [{ start: opening, end: endOf("\n---", opening), dialect: "ts", isModule: true }];
  const tags = new RegExp(kind === ".vue" ? `${TAG.source}|${CUSTOM_BLOCK.source}` : TAG, "g");
  tags.lastIndex = Math.min(blocks[0]?.end ?? 0, text.length);
  let depth = 0;
  for (let tag = tags.exec(text); tag !== null; tag = tags.exec(text)) {
    const [, closes, name, written = "", custom] = tag;
    const isEmpty = written.endsWith("/");
    if (custom !== undefined) {
      if (depth === 0) tags.lastIndex = Math.max(tags.lastIndex, text.indexOf(`</${custom}>`, tags.lastIndex));
    } else if (name === "template" || name === "svelte:head") {
      if (!isEmpty && kind !== ".astro") depth = Math.max(0, depth + (closes ? -1 : 1));
    } else if (name !== undefined && !closes && !/["'`]/.test(text.charAt(tag.index - 1))) {
      const span = { start: tags.lastIndex, end: isEmpty ? tags.lastIndex : endOf(`</${name}`, tags.lastIndex) };
      const block = name === "script" && depth === 0 ? scriptBlock(kind, attributesOf(written), span) : undefined;
      if (block !== undefined) blocks.push(block);
      tags.lastIndex = Math.min(span.end, text.length);
    }
  }
  return depth === 0 ? blocks : [...blocks, { start: text.length, end: Infinity, dialect: "js", isModule: false }];
}

/** Turns markup into statements on the same lines: what it loads, and what it selects from the script's namespaces. */
function usesIn(markup: string, script: string): string {
  const namespaces = new Set([...script.matchAll(/\*\s*as\s+([\w$]+)\s+from\b/g)].map(([, name]) => name));
  const kept =
    /(?<=[{"]\s*|#await\s+|=>\s*)import\((?:"[^"\\\n]+"|'[^'\\\n]+'|`[^`\\\n$]+`)\)|(?<![\w$.])([\w$]+)\.[A-Za-z_$][\w$]*|(?<=[{("]|\.{3})([\w$]+)(?=[})",[])|\n/g;
  const uses = [...markup.replace(/<!--[^]*?(?:-->|$)/g, blank).matchAll(kept)];
  // What the markup does with a module that it holds whole cannot be told, as if it were passed to a function.
  return uses
    .map(([use, owner, name = owner]) =>
      use === "\n" ? use : name === undefined || namespaces.has(name) ? `;_(${use});` : "",
    )
    .join("");
}

/** Astro's frontmatter may return, which a module may not. */
function withoutReturns(code: string): string {
  return code.replace(/(?<![\w$./'"-])return\b([ \t]*(?:[;}\n]|$|\/\/))?/g, (_, end: string | undefined) =>
    end === undefined ? "throw" : `void 0${end}`,
  );
}

/** `isClosed` is false if a script, or the markup before one, has no end. */
export function componentScripts(path: string, text: string): { scripts: Array<ComponentScript>; isClosed: boolean } {
  const kind = extension(path);
  const blocks = blocksOf(kind, text);
  // The markup is read as part of a script, so a component without one gets an empty one.
  if (blocks.length === 0) blocks.push({ start: 0, end: 0, dialect: "js", isModule: false });
  const markup = blocks.reduce(
    (rest, { start, end }) => rest.slice(0, start) + blank(rest.slice(start, end)) + rest.slice(end),
    text,
  );
  const scripts = blocks.map(({ start, end, dialect, isModule, source }) => {
    // Vue takes the default export of such a file for the component.
    const taken = kind === ".vue" ? "component from " : "";
    const written = source === undefined ? text.slice(start, end) : `import ${taken}${JSON.stringify(source)};`;
    const code = kind === ".astro" ? withoutReturns(written) : written;
    const [before, after] = [markup.slice(0, start), markup.slice(end)].map((part) => usesIn(part, code));
    // A comment may end the script, so what follows on its last line is lost with it and harms nothing.
    return { name: `script.${dialect}`, text: `${before}${code}${after}`, isModule };
  });
  return { scripts, isClosed: blocks.every(({ end }) => end !== Infinity) };
}

/** The component is the default export, by its file's name. Astro reads `Props` itself. */
export function componentOutline(
  path: string,
  scripts: ReadonlyArray<{ readonly isModule: boolean; readonly outline: Outline }>,
  isClosed: boolean,
): Outline {
  const name = baseName(path).slice(0, -extension(path).length);
  const others = scripts
    .flatMap(({ isModule, outline }) => (isModule ? outline.exports : []))
    .filter((one) => one.isDefault !== true && !(one.name === "Props" && extension(path) === ".astro"));
  return {
    exports: [{ name, modifier: "export", isDefault: true, line: 1 }, ...others],
    imports: scripts.flatMap(({ outline }) => outline.imports),
    computedLoads: scripts.flatMap(({ outline }) => outline.computedLoads ?? []),
    complete: isClosed && scripts.every(({ outline }) => outline.complete),
  };
}
