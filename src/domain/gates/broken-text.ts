// Text that does not parse can only be compared line by line.
import type { Violation } from "./violation.ts";

const wordsOf = (text: string): Array<string> => text.match(/[\p{L}\p{N}_$]+/gu) ?? [];

export function hasConflictMarkers(text: string): boolean {
  return /^<{7} /m.test(text) && /^>{7} /m.test(text);
}

/** The violations of `text` that stand on a line which `earlier` does not have. */
export function onNewLines(violations: ReadonlyArray<Violation>, text: string, earlier: string): Array<Violation> {
  const known = new Set(earlier.split("\n").map((line) => line.trim()));
  const lines = text.split("\n");
  return violations.filter(({ line }) => !known.has(lines[line - 1]?.trim() ?? ""));
}

/**
 * The violations of `text` of which `broken` shows no sign. A repair may touch the very line, so a line that
 * starts with the same word and holds the same name is sign enough.
 */
export function notShownIn(violations: ReadonlyArray<Violation>, text: string, broken: string): Array<Violation> {
  const signs = new Set<string>();
  for (const words of broken.split("\n").map(wordsOf)) for (const word of words) signs.add(`${words[0]} ${word}`);
  const lines = text.split("\n");
  return onNewLines(violations, text, broken).filter(({ name, line }) => {
    const [first] = wordsOf(lines[line - 1]?.slice(0, 200) ?? "");
    const words = wordsOf(name);
    return words.length === 0 || !words.every((word) => signs.has(`${first} ${word}`));
  });
}
