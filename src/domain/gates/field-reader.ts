import * as Predicate from "effect/Predicate";
import { LIMITS } from "../limits.ts";
import { type GlobBudget, globBudget } from "../paths/globs.ts";
import type { FrontmatterField } from "../text/frontmatter.ts";
import { nearest } from "../text/text.ts";
import type { Flaw } from "./contract.ts";

/** A word processor or a chat puts these in place of the quotes that YAML knows. */
const TYPOGRAPHIC_QUOTES = /^[“”„‘’‚«»](.*)[“”‘’«»"']$/su;

function splitOutsideBraces(text: string): Array<string> {
  const parts = [""];
  let depth = 0;
  for (const character of text) {
    if (character === "{") depth++;
    if (character === "}") depth--;
    if ((character === "," || character === "\n") && depth <= 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts.filter((part) => part.trim() !== "");
}

/** Reads the values of one frontmatter as people type them, and collects what is wrong with them. */
export class FieldReader {
  readonly flaws: Array<Flaw> = [];
  readonly globBudget: GlobBudget = globBudget();
  readonly #source: string;
  #spellings: ReadonlyMap<string, string> | undefined;

  constructor(source: string) {
    this.#source = source;
  }

  warn({ line }: FrontmatterField, message: string): void {
    this.#note({ line, message, isError: false });
  }

  fail({ line }: FrontmatterField, message: string): void {
    this.#note({ line, message, isError: true });
  }

  /** By key in lower case. A key that stands twice keeps both values. */
  group(fields: ReadonlyArray<FrontmatterField>, keys: ReadonlyArray<string>): Map<string, Array<FrontmatterField>> {
    const groups = Map.groupBy(fields, ({ key }) => key.trim().toLowerCase());
    for (const [key, [first, second]] of groups) {
      if (first !== undefined && !keys.includes(key)) {
        this.warn(first, `unknown key "${first.key}"; the nearest valid one is "${nearest(key, keys)}"`);
      } else if (second !== undefined) this.warn(second, `${key} stands twice; both apply`);
    }
    return groups;
  }

  /** The keys of a field that holds a mapping. */
  members(field: FrontmatterField, keys: ReadonlyArray<string>): Map<string, Array<FrontmatterField>> {
    const mappings = [field.value ?? []].flat();
    if (!mappings.every(Predicate.isObject)) this.fail(field, `${field.key} takes the keys ${keys.join(" and ")}`);
    const entries = mappings.filter(Predicate.isObject).flatMap((mapping) => Object.entries(mapping));
    return this.group(
      entries.map(([key, value]) => ({ key, value, line: field.line })),
      keys,
    );
  }

  /** For a key whose absence and whose empty list mean opposite things: `undefined` unless a value is given. */
  stated(fields: ReadonlyArray<FrontmatterField>): Array<FrontmatterField> | undefined {
    const given = fields.filter((field) => {
      if (field.value === null) this.warn(field, `${field.key} has no value and limits nothing; [] allows none`);
      return field.value !== null;
    });
    return given.length === 0 ? undefined : given;
  }

  /** A list, one value, or values with commas or line ends between them. */
  items({ value }: FrontmatterField): Array<unknown> {
    if (typeof value === "string") return splitOutsideBraces(value);
    if (!Array.isArray(value)) return value === null ? [] : [value];
    return value.map((item: unknown) => item ?? this.#spelling(null)).filter((item) => item !== undefined);
  }

  texts(field: FrontmatterField): Array<string> {
    return this.items(field).flatMap((item) => this.text(field, item) ?? []);
  }

  text(field: FrontmatterField, item: unknown): string | undefined {
    if (typeof item === "number" || typeof item === "boolean") return this.#spelling(item) ?? String(item);
    const text = typeof item === "string" ? item.trim().replace(TYPOGRAPHIC_QUOTES, "$1").trim() : "";
    if (text !== "") return text;
    this.fail(field, `an entry of ${field.key} is not a name or a path, and is not used`);
    return undefined;
  }

  /** YAML reads the directory `001` as a number and the name `True` as a boolean. This finds what was typed. */
  #spelling(value: number | boolean | null): string | undefined {
    const read = (word: string): string => (/^[a-z]/i.test(word) ? word.toLowerCase() : String(Number(word || NaN)));
    this.#spellings ??= new Map(this.#source.split(/[\s,[\]{}]+/).map((word) => [read(word), word]));
    return this.#spellings.get(String(value));
  }

  #note(flaw: Flaw): void {
    if (this.flaws.some(({ line, message }) => line === flaw.line && message === flaw.message)) return;
    if (this.flaws.length < LIMITS.complaintsPerFile) return void this.flaws.push(flaw);
    // An error decides the exit code, so it takes the place of a warning.
    const warning = flaw.isError ? this.flaws.findLastIndex(({ isError }) => !isError) : -1;
    if (warning >= 0) this.flaws[warning] = flaw;
  }
}
