// The arguments of `/gates`.
import * as Result from "effect/Result";

export type GatesRequest =
  | { readonly _tag: "Report"; readonly path: string | undefined }
  | { readonly _tag: "Init"; readonly directories: ReadonlyArray<string>; readonly strict: boolean }
  | { readonly _tag: "Check"; readonly base: string | undefined; readonly allowContractChanges: boolean }
  | { readonly _tag: "Allow"; readonly always: boolean };

const unquoted = (word: string): string => word.replace(/^(["'])(.*)\1$/, "$2");

function parseInit(words: ReadonlyArray<string>): Result.Result<GatesRequest, string> {
  const directories = words.filter((word) => word !== "--strict");
  return directories.some((word) => word.startsWith("-"))
    ? Result.fail("Usage: /gates init [--strict] [DIR...]")
    : Result.succeed({ _tag: "Init", directories: directories.map(unquoted), strict: words.includes("--strict") });
}

function parseCheck(words: ReadonlyArray<string>): Result.Result<GatesRequest, string> {
  if (words.length === 0) return Result.succeed({ _tag: "Check", base: undefined, allowContractChanges: false });
  const others = words.filter((word) => word !== "--allow-contract-changes");
  const base = /^--base[ =]([^\s-]\S*)$/.exec(others.join(" "))?.[1];
  return base === undefined
    ? Result.fail("Usage: /gates check [--base REV [--allow-contract-changes]]")
    : Result.succeed({ _tag: "Check", base: unquoted(base), allowContractChanges: others.length < words.length });
}

/** The failure is the usage. A path that is spelled like a verb needs `./` or quotes. */
export function parseGatesArguments(text: string): Result.Result<GatesRequest, string> {
  const [verb, ...rest] = text.match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
  if (verb === "init") return parseInit(rest);
  if (verb === "check") return parseCheck(rest);
  if (verb === "allow") {
    return rest.every((word) => word === "--always")
      ? Result.succeed({ _tag: "Allow", always: rest.length > 0 })
      : Result.fail("Usage: /gates allow [--always]");
  }
  return Result.succeed({ _tag: "Report", path: unquoted(text.trim()) || undefined });
}

const NEXT_WORDS: ReadonlyMap<string, ReadonlyArray<string>> = new Map([
  ["init", ["--strict"]],
  ["check", ["--base", "--allow-contract-changes"]],
  ["allow", ["--always"]],
]);

/** The words that may come next, and whether a path may. */
export function gatesCandidates(text: string): { readonly words: ReadonlyArray<string>; readonly paths: boolean } {
  const [verb = "", ...rest] = text.trimStart().split(/\s+/);
  if (rest.length === 0) return { words: [...NEXT_WORDS.keys()], paths: true };
  const words = rest.at(-2) === "--base" ? [] : (NEXT_WORDS.get(verb) ?? []);
  return { words, paths: verb !== "check" && verb !== "allow" };
}
