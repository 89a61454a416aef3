// Where a Markdown text names other files with `@path`.

/** A line that may be one import and nothing else. */
export interface ImportLine {
  readonly written: string;
  readonly target: string;
}

export interface Imports {
  /** Joined by line feeds, they are the text. */
  readonly pieces: ReadonlyArray<string | ImportLine>;
  /** The paths that stand among other words, each once. Many are no files, but handles, packages or decorators. */
  readonly mentions: ReadonlyArray<string>;
}

const QUOTE_MARKS = /^(?: {0,3}> ?)+/;
const LIST_MARK = /^\s*(?:[-*+]|\d{1,9}[.)])\s+/;
const FENCE = /^(?:`{3,}(?!.*`)|~{3,})/;
const INDENTED = /^(?: {4}| {0,3}\t)/;
const ALONE = /^@(\S.{0,1023})$/;
const MENTION = /(?<=^|[\s([|,"'“‘（：、])[*_]{0,3}@((?:\\ |[^\s\0,;|"“”\]，。、；：）]){1,1024})/g;
const AFTER_PATH = /(?:['’]s)?[.:!?)*_'’]{0,8}$/;

/** Follows a text line by line, and blanks what is code or a comment. */
class Prose {
  #fence: string | undefined;
  #isInComment = false;
  #isInList = false;
  #isInParagraph = false;

  of(written: string): string {
    if (this.#isInComment) return this.#withoutSpans(written);
    const line = written.replace(QUOTE_MARKS, "");
    const content = line.replace(LIST_MARK, "").trim();
    const marks = FENCE.exec(content.slice(0, 200))?.[0];
    const wasInParagraph = this.#isInParagraph;
    this.#isInParagraph = false;
    if (this.#fence !== undefined) {
      if (marks === line.trim() && marks.startsWith(this.#fence)) this.#fence = undefined;
      return "";
    }
    if (content === "" || (INDENTED.test(line) && !this.#isInList && !wasInParagraph)) return "";
    this.#isInList = LIST_MARK.test(line) || (this.#isInList && /^\s/.test(line));
    this.#fence = marks;
    if (marks !== undefined) return "";
    this.#isInParagraph = !content.startsWith("#");
    return this.#withoutSpans(content);
  }

  #withoutSpans(line: string): string {
    const text = this.#isInComment ? `<!--${line}` : line;
    this.#isInComment = false;
    return text.replace(/(?<!`)(`{1,8})(?!`).{0,2000}?(?<!`)\1(?!`)|<!--.*?(?:-->|$)/gs, (span) => {
      this.#isInComment = span.startsWith("<") && !span.endsWith("-->");
      return span.startsWith("<") ? " " : "\0";
    });
  }
}

const unescaped = (path: string): string => path.replaceAll("\\ ", " ");

/** A sentence may end after a path, and a heading may be named after it. */
function mentionsIn(prose: string): Array<string> {
  return [...prose.matchAll(MENTION)].map(([, path = ""]) =>
    unescaped(path.replace(/#.*/, "").replace(AFTER_PATH, "")),
  );
}

/** Only what lies outside code and comments counts. A path may hold spaces where it is alone on its line or in its item. */
export function findImports(text: string): Imports {
  if (!text.includes("@")) return { pieces: [text], mentions: [] };
  const reader = new Prose();
  const pieces: Array<Array<string> | ImportLine> = [];
  const mentions = new Set<string>();
  for (const written of text.split("\n")) {
    const prose = reader.of(written).trim();
    const alone = prose.includes("\0") ? undefined : ALONE.exec(prose)?.[1];
    const isOwnLine = alone !== undefined && prose === written.trim();
    const last = pieces.at(-1);
    if (isOwnLine) pieces.push({ written, target: unescaped(alone) });
    else if (Array.isArray(last)) last.push(written);
    else pieces.push([written]);
    const spaced = alone?.includes(" ") === true && !isOwnLine ? [unescaped(alone)] : [];
    for (const path of [...spaced, ...mentionsIn(prose)]) {
      if (path !== "" && !(isOwnLine && path === unescaped(alone))) mentions.add(path);
    }
  }
  return { pieces: pieces.map((piece) => (Array.isArray(piece) ? piece.join("\n") : piece)), mentions: [...mentions] };
}
