// A word into the fields that a program receives.
import * as Glob from "effect/Glob";
import { expandBraces } from "./braces.ts";
import type { AskingDisk } from "./questions.ts";
import { noteWildcard } from "./reach.ts";
import { type ExpandedWord, pathInShell, type ShellProcess, valueOf } from "./state.ts";
import { FIELD_BREAK, patternOfWord, unquoted } from "./words.ts";

const MAX_WILDCARD_LENGTH = 1024;
/** Braces are expanded before wildcards, so those that are left are plain text. To the shell `**` is `*`. */
const FOR_GLOB: Readonly<Record<string, string>> = { "{": "\\{", "}": "\\}", "*": "*" };
const MKTEMP = /^"?(?:\$\(|`)mktemp\b[^;&|()`]*[)`]"?$/;
/** Stands for the name that `mktemp` picks, so that `dir=$(mktemp -d); rm -rf "$dir"` has a target that nobody misses. */
const NEW_TEMPORARY = "/tmp/tmp.XXXXXXXXXX";

function hasWildcard(pattern: string): boolean {
  const active = pattern.replace(/\\[^]/g, "x");
  return /[*?]/.test(active) || (active.includes("[") && active.lastIndexOf("]") > active.indexOf("[") + 1);
}

function* matches(scope: ShellProcess, pattern: string): AskingDisk<Array<string>> {
  const { disk } = scope.run;
  const segments = pattern.split("/");
  let found = [""];
  for (const [index, segment] of segments.entries()) {
    const slash = index < segments.length - 1 ? "/" : "";
    if (!hasWildcard(segment)) {
      found = found.map((prefix) => prefix + unquoted(segment) + slash);
      continue;
    }

    const plain = segment.replace(/\\[^]|[{}]|\*+/g, (part) => FOR_GLOB[part.charAt(0)] ?? part);
    const glob = Glob.make(plain, { dot: segment.startsWith(".") });
    const next: Array<string> = [];
    for (const prefix of found) {
      const directory = pathInShell(scope, prefix || ".");
      for (const { name, kind } of directory === undefined ? [] : yield* disk.list(directory)) {
        if ((slash === "" || kind !== "file") && Glob.match(glob, name)) next.push(prefix + name + slash);
      }
    }
    found = next;
  }
  if (hasWildcard(segments.at(-1) ?? "")) return found;
  const existing: Array<string> = [];
  for (const word of found) {
    const path = pathInShell(scope, word);
    if (path !== undefined && (yield* disk.kind(path, false)) !== "missing") existing.push(word);
  }
  return existing;
}

function* expandWildcards(scope: ShellProcess, pattern: string): AskingDisk<Array<ExpandedWord>> {
  if (!hasWildcard(pattern)) return [unquoted(pattern)];
  if (pattern.length > MAX_WILDCARD_LENGTH || pattern.includes("[:")) return [undefined];
  noteWildcard(scope);
  const found = yield* matches(scope, pattern);
  return found.length > 0 ? found : [unquoted(pattern)];
}

/** `wildcards` collects the patterns that were matched against the disk. */
export function* expandWord(
  scope: ShellProcess,
  text: string,
  wildcards?: Array<string>,
): AskingDisk<Array<ExpandedWord>> {
  const { budget } = scope.run;
  if (!budget.spend("expandedCharacters", text.length)) return [undefined];
  const pattern = patternOfWord(text, (name) => valueOf(scope, name), true);
  const alternatives = pattern === undefined ? undefined : expandBraces(pattern, budget);
  if (alternatives === undefined) return [undefined];
  if (pattern === "") return /['"]/.test(text) ? [""] : [];
  const fields: Array<ExpandedWord> = [];
  for (const part of alternatives.flatMap((alternative) => alternative.split(FIELD_BREAK))) {
    const isPattern = hasWildcard(part);
    if (isPattern) wildcards?.push(part);
    const expanded = part === "" ? [] : yield* expandWildcards(scope, part);
    const isPaid = isPattern ? budget.afford("words", expanded.length) : budget.spend("words", expanded.length);
    if (!isPaid) return [undefined];
    fields.push(...expanded);
  }
  return fields;
}

/** The right side of an assignment, which is neither split nor matched against files. */
export function expandValue(scope: ShellProcess, text: string): ExpandedWord {
  const { budget } = scope.run;
  if (!budget.spend("expandedCharacters", text.length)) return undefined;
  if (MKTEMP.test(text)) return NEW_TEMPORARY;
  const pattern = patternOfWord(text, (name) => valueOf(scope, name), false);
  return pattern !== undefined && budget.spend("expandedCharacters", pattern.length) ? unquoted(pattern) : undefined;
}
