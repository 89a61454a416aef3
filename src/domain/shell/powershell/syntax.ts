// As much of PowerShell's syntax as shows its commands: statements, pipelines, words, and what brackets hold.
import { matchAt } from "../../text/text.ts";
import { MAX_DEPTH } from "../budget.ts";

export type WordPart =
  | { readonly _tag: "Text"; readonly text: string }
  | { readonly _tag: "Variable"; readonly name: string }
  /** `{…}` is code that may run, and `(…)` gives a value. */
  | { readonly _tag: "Block" | "Group"; readonly body: Script };

export interface PowerShellWord {
  /** As written. */
  readonly text: string;
  /** One for each value of a list such as `a, b`. */
  readonly items: ReadonlyArray<ReadonlyArray<WordPart>>;
}

export interface Command {
  readonly words: ReadonlyArray<PowerShellWord>;
  readonly redirects: ReadonlyArray<{ readonly operator: string; readonly target: PowerShellWord }>;
}

export type PowerShellPipeline = ReadonlyArray<Command>;
export type Script = ReadonlyArray<PowerShellPipeline>;

const SPACE = /(?:[^\S\n]|`\r?\n|<#[^]*?#>|#[^\n]*)+/y;
const SEPARATOR = /[;\n]|&&|\|\|/y;
const PIPE = /\|(?!\|)\s*/y;
const COMMA = /[^\S\n]*,\s*/y;
const JOINED_STREAM = /[\d*]>&\d/y;
const REDIRECT = /[\d*]?>>?/y;
/** The call operator, and the sign of an assignment. */
const OPERATOR = /&(?!&)|=(?!=)/y;
const OPENING = /[$@]?\(|@?\{/y;
const VARIABLE = /\$(?:\{([^}]*)\}|(\w+(?::\w+)?))/y;
const ASSIGNED = /\$[\w:]+(?=\+?=)/y;
const LITERAL_STRING = /@'\r?\n([^]*?)(?:\r?\n'@|$)|'((?:[^']|'')*)'/y;
const BARE_TEXT = /[^\s;|&,<>(){}$`'"]+|\$/y;
const QUOTED_TEXT = /[^$`"\n]+|[^]/y;
const ESCAPE = /`([^])/y;

class Parser {
  /** False once it has met something that it cannot read. */
  complete = true;
  readonly #source: string;
  #at = 0;
  #depth = 0;

  constructor(source: string) {
    this.#source = source;
  }

  /** Up to the end, or to `closing`. The statement in which reading fails is left out. */
  script(closing?: string): Script {
    const pipelines: Array<PowerShellPipeline> = [];
    this.complete &&= ++this.#depth < MAX_DEPTH;
    while (this.complete) {
      if (this.#take(SPACE) || this.#take(SEPARATOR)) continue;
      if (closing === undefined ? this.#at >= this.#source.length : this.#takeText(closing)) break;
      const start = this.#at;
      const pipeline = [this.#command()];
      while (this.#take(PIPE)) pipeline.push(this.#command());
      this.complete &&= this.#at > start;
      if (this.complete) pipelines.push(pipeline);
    }
    this.#depth--;
    return pipelines;
  }

  #command(): Command {
    const words: Array<PowerShellWord> = [];
    const redirects: Array<Command["redirects"][number]> = [];
    while (this.complete) {
      if (this.#take(SPACE) || this.#take(JOINED_STREAM)) continue;
      // After a command, `&` sends it to the background, and another may follow.
      if (this.#source[this.#at] === "&" && (words.at(-1)?.text ?? "=") !== "=") break;
      const operator = this.#take(REDIRECT)?.[0];
      this.#take(SPACE);
      const word = this.#word();
      this.complete &&= operator === undefined || word !== undefined;
      if (word === undefined) break;
      if (operator === undefined) words.push(word);
      else redirects.push({ operator, target: word });
    }
    return { words, redirects };
  }

  #word(): PowerShellWord | undefined {
    const start = this.#at;
    const sign = this.#take(OPERATOR) ?? this.#take(ASSIGNED);
    const items: Array<Array<WordPart>> = [sign ? [{ _tag: "Text", text: sign[0] }] : this.#item()];
    if (this.#at === start) return undefined;
    while (this.#take(COMMA)) items.push(this.#item());
    return { text: this.#source.slice(start, this.#at), items };
  }

  #item(): Array<WordPart> {
    const parts: Array<WordPart> = [];
    for (let next = this.#parts(); next !== undefined && this.complete; next = this.#parts()) parts.push(...next);
    return parts;
  }

  #parts(): Array<WordPart> | undefined {
    const literal = this.#take(LITERAL_STRING);
    if (literal) return [{ _tag: "Text", text: literal[1] ?? literal[2]?.replaceAll("''", "'") ?? "" }];
    if (this.#take(/@"\r?\n/y)) return this.#quoted('\n"@');
    if (this.#takeText('"')) return this.#quoted('"');
    const opening = this.#take(OPENING)?.[0];
    if (opening?.endsWith("{")) return [{ _tag: "Block", body: this.script("}") }];
    if (opening !== undefined) return [{ _tag: "Group", body: this.script(")") }];
    const part = this.#expansion() ?? this.#text(BARE_TEXT);
    this.complete &&= part !== undefined || this.#source[this.#at] !== "'";
    return part && [part];
  }

  #quoted(closing: string): Array<WordPart> {
    const parts: Array<WordPart> = [];
    while (this.complete) {
      if (closing === '"' && this.#takeText('""')) parts.push({ _tag: "Text", text: '"' });
      else if (this.#takeText(closing)) break;
      else if (this.#takeText("$(")) parts.push({ _tag: "Group", body: this.script(")") });
      else {
        const part = this.#expansion() ?? this.#text(QUOTED_TEXT);
        if (part === undefined) this.complete = false;
        else parts.push(part);
      }
    }
    return parts;
  }

  #expansion(): WordPart | undefined {
    const variable = this.#take(VARIABLE);
    if (variable) return { _tag: "Variable", name: (variable[1] ?? variable[2] ?? "").toLowerCase() };
    const escaped = this.#take(ESCAPE)?.[1];
    return escaped === undefined
      ? undefined
      : { _tag: "Text", text: { n: "\n", r: "\r", t: "\t" }[escaped] ?? escaped };
  }

  #text(pattern: RegExp): WordPart | undefined {
    const text = this.#take(pattern)?.[0];
    return text === undefined ? undefined : { _tag: "Text", text };
  }

  #take(pattern: RegExp): RegExpExecArray | undefined {
    const match = matchAt(pattern, this.#source, this.#at) ?? undefined;
    this.#at += match?.[0].length ?? 0;
    return match;
  }

  #takeText(text: string): boolean {
    const isNext = this.#source.startsWith(text, this.#at);
    if (isNext) this.#at += text.length;
    return isNext;
  }
}

/** What came before a part that it cannot read still counts. */
export function parsePowerShell(source: string): { readonly script: Script; readonly complete: boolean } {
  // PowerShell takes typographic quotes for plain ones, and a lone CR for a line end.
  const parser = new Parser(
    source
      .replace(/[‘-‛]/g, "'")
      .replace(/[“-„]/g, '"')
      .replace(/\r(?!\n)/g, "\n"),
  );
  const script = parser.script();
  return { script, complete: parser.complete };
}
