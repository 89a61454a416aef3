// The arguments of `/gates`.
import * as Result from "effect/Result";

export type GatesRequest =
  | { readonly _tag: "Report"; readonly path: string | undefined }
  | { readonly _tag: "Allow"; readonly always: boolean };

/** The failure is the usage. A path that is spelled like a verb needs `./` or quotes. */
export function parseGatesArguments(text: string): Result.Result<GatesRequest, string> {
  const [verb, ...rest] = text.trim().split(/\s+/);
  if (verb === "allow") {
    return rest.every((word) => word === "--always")
      ? Result.succeed({ _tag: "Allow", always: rest.length > 0 })
      : Result.fail("Usage: /gates allow [--always]");
  }
  return Result.succeed({ _tag: "Report", path: text.trim().replace(/^(["'])(.*)\1$/, "$2") || undefined });
}

/** The words that may come next, and whether a path may. */
export function gatesCandidates(text: string): { readonly words: ReadonlyArray<string>; readonly paths: boolean } {
  const [verb, ...rest] = text.trimStart().split(/\s+/);
  if (rest.length === 0) return { words: ["allow"], paths: true };
  return verb === "allow" ? { words: ["--always"], paths: false } : { words: [], paths: true };
}
