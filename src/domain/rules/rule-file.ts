// The text of a rule file into what it asks for.
import * as Result from "effect/Result";
import { globBudget } from "../paths/globs.ts";
import { splitFrontmatter, type Unreadable } from "../text/frontmatter.ts";
import { plainKey, readFields, type WrittenField } from "./fields.ts";
import { readPatternList } from "./pattern-list.ts";
import { compileRulePattern, type RulePattern } from "./patterns.ts";

export type Channel = "always" | "globs" | "on-demand";

export interface RuleFile {
  readonly channel: Channel;
  readonly description: string;
  /** As written, those that were refused included. */
  readonly globs: ReadonlyArray<string>;
  readonly patterns: ReadonlyArray<RulePattern>;
  readonly priority: number;
  /** `undefined` leaves it to the settings. */
  readonly beforeWrite: boolean | undefined;
  /** By Copilot's `excludeAgent`. */
  readonly excludesCodingAgent: boolean;
  readonly body: string;
  readonly warnings: ReadonlyArray<Unreadable>;
}

export interface RuleDialect {
  /** An `.mdc` file. */
  readonly cursor: boolean;
  /** For a file in `.claude/rules`: its channel if it names no paths. */
  readonly unscoped?: "always" | "on-demand" | undefined;
}

type Warn = (line: number, message: string) => void;

const DEFAULT_PRIORITY = 100;
const PATTERN_KEYS = new Set(["globs", "paths", "applyto"]);
const KEYS = new Set([...PATTERN_KEYS, "alwaysapply", "description", "priority", "beforewrite"]);
/** Slips of the pen, and the keys by which other tools scope a rule. */
const SCOPING_KEY = /^(?:glob|path$|files?$|file(?:match|pattern)|patterns?$|includes?$|appl(?:y|ies)|al+ways)/;
/** The two names by which `excludeAgent` may mean Copilot's coding agent. */
const CODING_AGENT = /\b(?:coding|cloud)[-_ ]?agent\b/i;
const LATE_FRONTMATTER = /^---[^\S\n]*\n(?:\w+:.*\n){0,8}?(?:(?:globs|paths|applyTo):|alwaysApply: *true)/m;

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;

const clipped = (text: string): string => (text.length > 60 ? `${text.slice(0, 59)}…` : text);

function scalarOf({ value, written }: WrittenField): string {
  if (typeof value === "string") return value.trim();
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  return value === null ? "" : written.replace(/\s#.*|\n[^]*/g, "").trim();
}

function flagOf(text: string): boolean | undefined {
  const word = text.replace(/^["'“‘]|["'”’]?[,;]?$/g, "");
  return /^(?:true|yes|on|1)$/i.test(word) ? true : /^(?:false|no|off|0)$/i.test(word) ? false : undefined;
}

const numberOf = (text: string): number | undefined => (Number.isFinite(Number(text)) ? Number(text) : undefined);

/** The last value of a key that can be read. */
function lastValue<A>(
  fields: ReadonlyArray<WrittenField>,
  read: (text: string) => A | undefined,
  expected: string,
  warn: Warn,
): A | undefined {
  let last: A | undefined;
  for (const field of fields) {
    const text = scalarOf(field);
    if (text === "") continue;
    const value = read(text);
    if (value === undefined) warn(field.line, `${field.key} must be ${expected}, not "${clipped(text)}"`);
    else if (last !== undefined && last !== value) warn(field.line, `${field.key} is given twice; this one counts`);
    last = value ?? last;
  }
  return last;
}

function descriptionOf({ value, written }: WrittenField): string {
  // YAML would end "Follows RFC #12" before the number.
  const isCutShort = /^[^"'|>#][^#]*\s#\w/.test(written);
  if (typeof value === "string" && !isCutShort) return value;
  return value === null ? "" : written.replace(/^[|>][+-]?\s/, "").replace(/^(["'])(.*)\1$/s, "$2");
}

function firstHeading(body: string): string {
  const prose = body.replace(/^```[^]*?(?:^```|$(?![^]))/gm, "");
  const [, marked, underlined] = /^ {0,3}#{1,6}[^\S\n]+(\S.*)|^(\S.*)\n={3,}$/m.exec(prose) ?? [];
  return (marked ?? underlined ?? "").replace(/\s#+$/, "");
}

function readPatterns(
  fields: ReadonlyArray<WrittenField>,
  dialect: RuleDialect,
  warn: Warn,
): Pick<RuleFile, "globs" | "patterns"> {
  const globs: Array<string> = [];
  const patterns: Array<RulePattern> = [];
  const budget = globBudget();
  const firstKey = new Map<string, WrittenField>();
  for (const field of fields) {
    const list = readPatternList(field);
    if (list.fault !== undefined) warn(field.line, `in ${field.key}, ${list.fault}`);
    for (const glob of list.patterns) {
      // A file that serves several tools repeats its patterns under the key of each.
      if (!firstKey.has(glob)) firstKey.set(glob, field);
      if (firstKey.get(glob) === field) globs.push(glob);
      const pattern = compileRulePattern(glob, dialect.cursor || plainKey(field.key) === "applyto", budget);
      if (Result.isSuccess(pattern)) patterns.push(pattern.success);
      else warn(field.line, `the pattern ${clipped(glob)} is left out: ${pattern.failure}`);
    }
  }
  // Exclusions that have lost what they were to narrow must not come to mean every other file.
  const lostAll = patterns.every(({ excludes }) => excludes) && globs.some((glob) => !glob.startsWith("!"));
  return { globs, patterns: lostAll ? [] : patterns };
}

/** Says why a rule is only on demand, where its author may have meant more. */
function explainOnDemand(text: string, body: string, fields: ReadonlyArray<WrittenField>, warn: Warn): void {
  const late = LATE_FRONTMATTER.exec(body.slice(0, 2000));
  if (late !== null) {
    const line = lineAt(text, text.length - body.length + late.index);
    warn(line, "this block is not read as frontmatter, since it does not open the file");
  }
  for (const { key, line, written } of fields) {
    const name = plainKey(key);
    const scopes = SCOPING_KEY.test(name) || /\*\*\/|\/\*|\*\.\w|^always(?:_on)?$/.test(written);
    if (scopes && !KEYS.has(name)) warn(line, `${key} is not read; use globs, paths, applyTo or alwaysApply`);
  }
}

/** Takes text that `decodeSaved` gave, and fails only on a limit. */
export function readRuleFile(text: string, dialect: RuleDialect): Result.Result<RuleFile, Unreadable> {
  const warnings: Array<Unreadable> = [];
  const warn: Warn = (line, message) => void warnings.push({ line, message });
  const lost = text.indexOf("\uFFFD");
  if (lost >= 0) warn(lineAt(text, lost), "a character here cannot be read; save the file as UTF-8");
  const split = splitFrontmatter(text);
  if (Result.isFailure(split)) {
    if (split.failure.overLimit === true) return Result.fail(split.failure);
    warnings.push(split.failure);
  }
  const { frontmatter, body } = Result.getOrElse(split, () => ({ frontmatter: undefined, body: text }));
  return Result.map(readFields(frontmatter ?? { text: "", line: 1 }), ({ fields, strayLines: [strayLine] }) => {
    if (strayLine !== undefined) warn(strayLine, "this line is not `key: value`, and is not read");
    const named = (name: string): Array<WrittenField> => fields.filter(({ key }) => plainKey(key) === name);
    const always = lastValue(named("alwaysapply"), flagOf, "true or false", warn);
    const scopes = fields.filter(({ key }) => PATTERN_KEYS.has(plainKey(key)));
    const { globs, patterns } = readPatterns(scopes, dialect, warn);
    const unscoped = always !== true && globs.length === 0 ? dialect.unscoped : undefined;
    const channel = always === true ? "always" : globs.length > 0 ? "globs" : (unscoped ?? "on-demand");
    if (unscoped === "on-demand") {
      warn(1, 'no paths, so it is on demand; rules.unscopedClaudeRules: "always" loads it as Claude Code does');
    } else if (channel === "on-demand" && frontmatter === undefined && Result.isSuccess(split)) {
      warn(1, "no frontmatter, so it is on demand; add globs or alwaysApply to have it sent");
    }
    if (channel === "on-demand" && Result.isSuccess(split)) explainOnDemand(text, body, fields, warn);
    const description = named("description").map(descriptionOf).at(-1)?.trim() || firstHeading(body);
    return {
      channel,
      description: description.replace(/\s+/g, " ").trim(),
      globs,
      patterns,
      priority: lastValue(named("priority"), numberOf, "a number", warn) ?? DEFAULT_PRIORITY,
      beforeWrite: lastValue(named("beforewrite"), flagOf, "true or false", warn),
      excludesCodingAgent: named("excludeagent").some(({ written }) => CODING_AGENT.test(written.replace(/#.*/g, ""))),
      body,
      warnings,
    };
  });
}
