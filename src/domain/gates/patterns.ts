import * as Result from "effect/Result";
import { compileGlob, type GlobBudget, hasWildcard, type Matcher } from "../paths/globs.ts";
import { isWithin } from "../paths/paths.ts";

/** A path as people type it, with `./`, a leading or trailing `/`, or Windows separators, in its plain form. */
export function tidyPath(text: string): string {
  const segments: Array<string> = [];
  for (const segment of text.replace(/\\(?![[\]{}()])/g, "/").split("/")) {
    if (segment === ".." && segments.length > 0 && segments.at(-1) !== "..") segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return segments.join("/");
}

function orAnyParent(matches: Matcher): Matcher {
  return (path) => {
    for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) {
      if (matches(path.slice(0, end))) return true;
    }
    return false;
  };
}

/** A file, a directory with all below it, a prefix that ends in `*`, or a glob. The failure says what is wrong. */
export function compilePathEntry(
  text: string,
  ignoresCase: boolean,
  budget?: GlobBudget,
): Result.Result<Matcher, string> {
  const fold = (path: string): string => (ignoresCase ? path.toLowerCase() : path).normalize();
  const pattern = fold(tidyPath(text));
  if (pattern === "") return Result.succeed(() => true);
  if (!hasWildcard(pattern)) return Result.succeed((path) => isWithin(pattern, fold(path)));
  // Reading the prefix as plain text serves names that hold a bracket.
  const prefix = pattern.endsWith("*") ? pattern.slice(0, -1) : `${pattern}/`;
  return Result.map(compileGlob(pattern, budget), (glob) => {
    const matches = orAnyParent((folded) => folded === pattern || folded.startsWith(prefix) || glob(folded));
    return (path) => matches(fold(path));
  });
}
