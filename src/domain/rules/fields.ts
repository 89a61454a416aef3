// Frontmatter by YAML where YAML can read it, and otherwise key by key.
import * as Result from "effect/Result";
import { type FrontmatterField, type Frontmatter, readYamlFields, type Unreadable } from "../text/frontmatter.ts";

/** `value` is `undefined` where YAML cannot read it. */
export interface WrittenField extends FrontmatterField {
  /** All that follows the colon, further lines included. */
  readonly written: string;
}

export interface RuleFields {
  readonly fields: ReadonlyArray<WrittenField>;
  /** Lines that belong to no key. */
  readonly strayLines: ReadonlyArray<number>;
}

interface FieldLines {
  readonly key: string;
  readonly line: number;
  readonly indent: number;
  readonly lines: Array<string>;
}

const KEY_LINE = /^(\s*)["']?([A-Za-z][\w-]{0,64}(?: [A-Za-z]{1,16})?)["']?\s{0,64}(?:[:：]|=(?=\s))(.*)$/s;

/** A key's name without regard to letter case, `-` and `_`. */
export function plainKey(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, "");
}

/** Whether the lines below may hold keys of their own, or text that looks like keys. */
function opensBlock({ lines: [first = ""] }: FieldLines): boolean {
  return /^(?:$|[|>&#{])/.test(first.trim());
}

function splitEntries({ text, line }: Frontmatter): { entries: Array<FieldLines>; strayLines: Array<number> } {
  const entries: Array<FieldLines> = [];
  const strayLines: Array<number> = [];
  let inBlock = false;
  let open: FieldLines | undefined;
  for (const [index, written] of text.split("\n").entries()) {
    const [, { length: indent } = "", key, rest = ""] = KEY_LINE.exec(written) ?? [];
    // Where the closing `---` was forgotten, the rule's own text follows, up to its first horizontal line.
    if (open?.lines.length !== 1 && open?.lines.at(-1) === "" && /^[\p{L}`<]/u.test(written)) open = undefined;
    if (key !== undefined && (open === undefined || indent <= open.indent || !inBlock)) {
      open = { key, line: line + index, indent, lines: [rest] };
      entries.push(open);
      inBlock = opensBlock(open);
    } else if (open !== undefined) open.lines.push(written);
    else if (!/^\s*(?:#|$)/.test(written)) strayLines.push(line + index);
  }
  return { entries, strayLines };
}

const writtenOf = (entry: FieldLines | undefined): string => entry?.lines.join("\n").trim() ?? "";

/** Most keys are never asked for, so the value is read on demand. */
function readAlone(entry: FieldLines): WrittenField {
  let read: ReturnType<typeof readYamlFields> | undefined;
  return {
    key: entry.key,
    line: entry.line,
    written: writtenOf(entry),
    get value(): unknown {
      read ??= readYamlFields({ text: `key: ${entry.lines.join("\n")}\n`, line: entry.line });
      return Result.isSuccess(read) && read.success.length === 1 ? read.success[0]?.value : undefined;
    },
  };
}

/** Fails only on a limit. */
export function readFields(frontmatter: Frontmatter): Result.Result<RuleFields, Unreadable> {
  const { entries, strayLines } = splitEntries(frontmatter);
  const strict = readYamlFields(frontmatter);
  if (Result.isFailure(strict)) {
    if (strict.failure.overLimit === true) return Result.fail(strict.failure);
    return Result.succeed({ fields: entries.map(readAlone), strayLines });
  }
  const byLine = new Map(entries.map((entry) => [entry.line, entry]));
  const fields = strict.success.map((field) => {
    const entry = byLine.get(field.line);
    // To YAML, the line `globs:src/a: b` has another key than it has to us.
    return { ...field, written: entry?.key === field.key ? writtenOf(entry) : "" };
  });
  return Result.succeed({ fields, strayLines: [] });
}
