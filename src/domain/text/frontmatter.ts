import * as Result from "effect/Result";
import { type Alias, isMap, isScalar, LineCounter, parseDocument, visit } from "yaml";
import { LIMITS } from "../limits.ts";
import { formatSize, toBytes } from "./text.ts";
import { messageOf } from "./thrown.ts";

/** A fault at a line of the whole file, counted from 1. */
export interface Unreadable {
  readonly line: number;
  readonly message: string;
  /** A limit was passed, so no other way of reading the text should be tried. */
  readonly overLimit?: boolean;
}

export interface Frontmatter {
  readonly text: string;
  /** The line of the file on which `text` starts. */
  readonly line: number;
}

export interface MarkdownFile {
  readonly frontmatter: Frontmatter | undefined;
  readonly body: string;
}

export interface FrontmatterField {
  /** As written; compare it in lower case. */
  readonly key: string;
  readonly value: unknown;
  readonly line: number;
}

/** Splits text that `decodeSaved` gave. Blank lines may come before the opening `---`. */
export function splitFrontmatter(text: string): Result.Result<MarkdownFile, Unreadable> {
  const opening = /^\s*---[^\S\n]*(?:\n|$)/.exec(text)?.[0];
  if (opening === undefined) return Result.succeed({ frontmatter: undefined, body: text });
  const line = opening.trimEnd().split("\n").length;
  const rest = text.slice(opening.length);
  const closing = /^(?:---|\.\.\.)[^\S\n]*(?:\n|$)/m.exec(rest);
  if (closing === null) return Result.fail({ line, message: "the frontmatter has no closing ---" });
  const inner = rest.slice(0, closing.index);
  if (toBytes(inner).length > LIMITS.frontmatterBytes) {
    const message = `the frontmatter is larger than ${formatSize(LIMITS.frontmatterBytes)}`;
    return Result.fail({ line, message, overLimit: true });
  }
  const body = rest.slice(closing.index + closing[0].length);
  return Result.succeed({ frontmatter: { text: inner, line: line + 1 }, body });
}

const tooManyAliases = (line: number): Unreadable => ({
  line,
  message: `the frontmatter uses more than ${LIMITS.yamlAliases} YAML aliases`,
  overLimit: true,
});

/** The top-level keys by strict YAML, in order. A key that stands twice is listed twice. */
export function readYamlFields(frontmatter: Frontmatter): Result.Result<ReadonlyArray<FrontmatterField>, Unreadable> {
  const { text, line } = frontmatter;
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number =>
    line + lineCounter.linePos(Math.max(0, Math.min(offset, text.length - 1))).line - 1;
  // yaml makes an error for each bad token, and their stack traces would take most of its time.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    // The check for unique keys takes quadratic time.
    const document = parseDocument(text, { lineCounter, prettyErrors: false, uniqueKeys: false, logLevel: "error" });
    const [error] = document.errors;
    if (error !== undefined) return Result.fail({ line: lineAt(error.pos[0]), message: error.message });
    const aliases: Array<Alias> = [];
    const anchors = new Set<string>();
    visit(document, {
      Alias: (_, alias) => void aliases.push(alias),
      Value: (_, { anchor }) => {
        if (anchor !== undefined) anchors.add(anchor);
      },
    });
    const unknown = aliases.find(({ source }) => !anchors.has(source));
    if (unknown !== undefined) {
      return Result.fail({ line: lineAt(unknown.range?.[0] ?? 0), message: "a value that starts with * needs quotes" });
    }
    if (aliases.length > LIMITS.yamlAliases) return Result.fail(tooManyAliases(line));
    const { contents } = document;
    if (contents === null) return Result.succeed([]);
    if (!isMap(contents)) return Result.fail({ line, message: "the frontmatter is not a list of `key: value` lines" });
    return Result.succeed(
      contents.items.map(({ key, value }) => ({
        key: isScalar(key) ? String(key.value) : String(key),
        value: value?.toJS(document, { maxAliasCount: LIMITS.yamlAliases + 1 }) ?? null,
        line: lineAt(key?.range[0] ?? 0),
      })),
    );
  } catch (error) {
    // yaml throws on aliases that multiply, and runs out of stack on very deep nesting.
    const message = messageOf(error);
    return Result.fail(/excessive alias/i.test(message) ? tooManyAliases(line) : { line, message });
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}
