// How well the reader's picture of a writing program fits one use of it.
import { readArguments, readKnownArguments } from "./options.ts";
import type { ExpandedWord } from "./state.ts";
import { sedOnlyPrints } from "./text-scripts.ts";

/** The options with which a program changes nothing but its targets: those without a value, then those with one. */
const EXACT: Readonly<Record<string, readonly [flags: string, valued: string]>> = {
  chgrp: ["f v", ""],
  chmod: ["f v r w x X", ""],
  chown: ["f v", ""],
  cp: ["a f n p r R T v archive force recursive verbose", "t target-directory"],
  mkdir: ["p v parents", "m mode"],
  mv: ["f n T v force verbose", "t target-directory"],
  rm: ["d f r R v force recursive verbose", ""],
  rmdir: ["v", ""],
  sort: ["b f h n r s u V", "k t o output"],
  tee: ["a i append", ""],
  touch: ["a c m", "d r t"],
  truncate: ["c", "s size"],
  unlink: ["", ""],
};
const ON_OPERANDS = /^(?:dd|git mv|git rm|install|ln|shred|sponge|uniq)$/;

function useOfSed(words: ReadonlyArray<ExpandedWord>): "exact" | "named" | "other" {
  const syntax = { valued: "e expression", attached: "i" };
  // BSD's sed takes the empty suffix as a word of its own.
  const given = words.filter((word, at) => word !== "" || words[at - 1] !== "-i");
  const args = readKnownArguments(given, "n E r s z i in-place", syntax);
  if (args === undefined) return "other";
  const scripts = args.has("e expression") ? args.values("e expression") : args.operands.slice(0, 1);
  if (!sedOnlyPrints(scripts.map((script) => script ?? "x").join("\n"))) return "other";
  return args.values("i in-place").some((suffix) => suffix !== "") ? "named" : "exact";
}

/** An `exact` use changes only the targets that the reader sees. A `named` one keeps to the paths that it is given. */
export function useOf(program: string, words: ReadonlyArray<ExpandedWord>): "exact" | "named" | "other" {
  if (/^g?sed$/.test(program)) return useOfSed(words);
  const exact = Object.hasOwn(EXACT, program) ? EXACT[program] : undefined;
  if (exact !== undefined) {
    const [flags, valued] = exact;
    if (readKnownArguments(words, flags, { valued }) !== undefined) return "exact";
    return program === "sort" ? "other" : "named";
  }
  if (!ON_OPERANDS.test(program)) return "other";
  // Git matches wildcards itself.
  const picksMore =
    program === "git rm" &&
    (readArguments(words, {}).has("pathspec-from-file") || words.some((word) => /^:|[*?[]/.test(word ?? "")));
  return picksMore ? "other" : "named";
}
