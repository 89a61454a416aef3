// What `check` could not judge, as one warning for each cause.
import { extension, isWithin, relative, type Show } from "../paths/paths.ts";
import type { ImportGap } from "../source/gaps.ts";
import { counted } from "../text/text.ts";
import { limitsSource, type ModuleChain } from "./contract.ts";
import { type Finding, warningAt } from "./report.ts";

/** A gap, and the file that met it. */
export type MetGap = ImportGap & { readonly path: string };

const OTHER_LANGUAGES: Readonly<Record<string, string>> = {
  "C or C++": ".c .h .cc .cpp .cxx .hh .hpp",
  "C#": ".cs",
  Clojure: ".clj .cljs .cljc",
  CoffeeScript: ".coffee",
  Cython: ".pyx",
  Dart: ".dart",
  Elixir: ".ex .exs",
  Elm: ".elm",
  Erlang: ".erl",
  "F#": ".fs",
  Glimmer: ".gjs .gts",
  Groovy: ".groovy",
  Haskell: ".hs",
  Jupyter: ".ipynb",
  Julia: ".jl",
  Lua: ".lua",
  Marko: ".marko",
  MDX: ".mdx",
  Nim: ".nim",
  "Objective-C": ".m .mm",
  OCaml: ".ml",
  Perl: ".pm",
  PHP: ".php",
  R: ".r",
  ReScript: ".res",
  Ruby: ".rb",
  Solidity: ".sol",
  Swift: ".swift",
  Zig: ".zig",
};
const BY_EXTENSION = new Map(
  Object.entries(OTHER_LANGUAGES).flatMap(([name, endings]) => endings.split(" ").map((ending) => [ending, name])),
);

/** The language of a source file that we cannot read. */
export function otherLanguageOf(path: string): string | undefined {
  return BY_EXTENSION.get(extension(path));
}

/** Whether a contract would have a say about this file, if we could read it. A script beside the source is no loss. */
export function isLoss(chain: ModuleChain, path: string, root: string, sourceRoot: string): boolean {
  const isInSourceRoot = sourceRoot !== root && isWithin(sourceRoot, path);
  return chain.some(limitsSource) || isInSourceRoot || /(?:^|\/)src\//.test(relative(root, path) ?? "");
}

export function otherLanguageWarnings(paths: ReadonlyArray<string>, show: Show): Array<Finding> {
  return [...Map.groupBy(paths, otherLanguageOf)].map(([language, [first = "", ...rest]]) => {
    const files = rest.length === 0 ? "this file" : `this file and ${rest.length} more`;
    return warningAt(show(first), `${language} cannot be read, so the exports and imports of ${files} are not checked`);
  });
}

/** `others` counts the further gaps that have the same cause. */
function describeGap(gap: ImportGap, others: number, show: Show): string {
  const also = others === 0 ? "" : ` (${counted(others, "more import")} like it)`;
  switch (gap._tag) {
    case "Unknown":
      return `"${gap.specifier}" leads to no file and to no declared package, so it may hide a violation${also}`;
    case "NoFile":
      return `"${gap.specifier}" leads nowhere: ${show(gap.cause)} does not exist${also}`;
    case "Misplaced":
      return `"${gap.specifier}" is not checked: ${show(gap.cause)} is not where its package would be looked for${also}`;
    case "Unfollowed":
      return `${gap.cause} is not followed, so it may hide a violation${others === 0 ? "" : ` (also in ${counted(others, "more place")})`}`;
    case "Unlinked":
      return `"${gap.specifier}" is taken for a package and not checked, though ${show(gap.cause)} puts it in this repository${also}`;
    case "Escapes":
      return `"${gap.specifier}" is passed on whole, so the names taken from ${show(gap.cause)} are unchecked${also}`;
    case "Beside": {
      const module = show(gap.cause);
      return `"${gap.specifier}" is unchecked, since ${module}.rs lies outside ${module}; as ${module}/mod.rs it would break the contract${also}`;
    }
    case "NoConfig":
      return `cannot find ${gap.names.join(", ")}, so aliases set there are not known`;
    case "BrokenConfig":
      return "this is not valid JSON, so some of its aliases and packages may be missed";
  }
}

/** Configuration comes first, since it may be the cause of the rest. */
export function gapWarnings(gaps: ReadonlyArray<MetGap>, show: Show): Array<Finding> {
  const sorted = gaps.toSorted((a, b) => Number("line" in a) - Number("line" in b));
  return [...Map.groupBy(sorted, ({ _tag, cause }) => `${_tag} ${cause}`).values()].flatMap(([gap, ...rest]) => {
    if (gap === undefined) return [];
    const place = "line" in gap ? { file: show(gap.path), line: gap.line } : { file: show(gap.cause) };
    return [{ ...place, message: describeGap(gap, rest.length, show), isError: false }];
  });
}
