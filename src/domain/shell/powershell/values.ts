// What PowerShell's words stand for.
import * as Glob from "effect/Glob";
import { expandHome } from "../../paths/paths.ts";
import type { AskingDisk } from "../questions.ts";
import { type ExpandedWord, inheritedValue, pathInShell, type ShellProcess } from "../state.ts";
import type { WordPart, PowerShellWord } from "./syntax.ts";

const MAX_LENGTH = 4096;

function variable(scope: ShellProcess, name: string): ExpandedWord {
  if (name === "pwd") return scope.directory;
  const own = scope.variables.get(/^(?:home|env:(?:home|userprofile))$/.test(name) ? "HOME" : name);
  return own ?? inheritedValue(scope, name);
}

/** A list in brackets, as in `@("a", "b")`, and `(Join-Path a b)`. */
function inBrackets(scope: ShellProcess, { body }: Extract<WordPart, { body: unknown }>): Array<ExpandedWord> {
  const [first, ...rest] = body.length === 1 && body[0]?.length === 1 ? (body[0][0]?.words ?? []) : [];
  if (first === undefined) return [undefined];
  if (rest.length === 0 && /^["'$]/.test(first.text)) return valuesOf(scope, first);
  const steps = rest.filter(({ text }) => !text.startsWith("-")).flatMap((word) => valuesOf(scope, word));
  return [/^join-path$/i.test(first.text) && !steps.includes(undefined) ? steps.join("/") : undefined];
}

function itemValues(scope: ShellProcess, parts: ReadonlyArray<WordPart>): Array<ExpandedWord> {
  const [first, second] = parts;
  if (first?._tag === "Group" && second === undefined) return inBrackets(scope, first);
  // `$file.FullName` is a property, which `"$file.bak"` cannot be told from here.
  if (first?._tag === "Variable" && second?._tag === "Text" && /^[.[]/.test(second.text)) return [undefined];
  const texts = parts.map((part) =>
    part._tag === "Text" ? part.text : part._tag === "Variable" ? variable(scope, part.name) : undefined,
  );
  const length = texts.reduce((sum, text) => sum + (text?.length ?? Infinity), 0);
  return [length > MAX_LENGTH ? undefined : texts.join("")];
}

/** One for each item of the word's list. */
export function valuesOf(scope: ShellProcess, { items }: PowerShellWord): Array<ExpandedWord> {
  return items.flatMap((parts) => itemValues(scope, parts));
}

/** A path as the other readers spell it. `Env:`, `HKLM:` and the like hold no files. */
export function asPath(scope: ShellProcess, value: ExpandedWord): ExpandedWord {
  if (value === undefined || /^\w{2,}:/.test(value)) return undefined;
  return expandHome(value.replaceAll("\\", "/"), scope.variables.get("HOME") ?? "~");
}

export const hasPowerShellWildcard = (path: ExpandedWord): boolean => path !== undefined && /[*?]|\[.+\]/.test(path);

/** The files that a path with wildcards stands for. They match in any letter case, and names with a dot too. */
export function* matchesOf(scope: ShellProcess, path: ExpandedWord): AskingDisk<Array<ExpandedWord>> {
  if (path === undefined || !hasPowerShellWildcard(path)) return [path];
  let found = [""];
  for (const segment of path.replace(/\/$/, "").split("/")) {
    const pattern = segment.toLowerCase().replace(/\*+/g, "*").replace(/[{}]/g, "\\$&");
    const glob = hasPowerShellWildcard(segment) ? Glob.make(pattern, { dot: true }) : undefined;
    const next: Array<string> = [];
    for (const prefix of found) {
      const directory = pathInShell(scope, prefix || ".");
      if (glob === undefined) next.push(`${prefix}${segment}/`);
      else if (directory === undefined) return [undefined];
      else {
        const entries = yield* scope.run.disk.list(directory);
        next.push(...entries.flatMap(({ name }) => (Glob.match(glob, name.toLowerCase()) ? `${prefix}${name}/` : [])));
      }
    }
    found = next;
  }
  return found.map((match) => match.slice(0, -1));
}
