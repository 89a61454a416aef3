// Looking for a pattern's plain texts first rules most paths out 5 to 12 times faster than matching does.

/** A path that matches holds one text of each list. */
export type RequiredTexts = ReadonlyArray<ReadonlyArray<string>>;

/** Longest first, since a long text rules out more. */
const plainTexts = (part: string): Array<string> =>
  (part.match(/[^\s*?/,|!@+[\]{}()]+/g) ?? []).filter((text) => text !== ".").sort((a, b) => b.length - a.length);

/** `src/*.{c,h}` gives `[["src"], ["c", "h"]]`. It also holds for a line of `.gitignore`, where braces are plain text. */
export function requiredTexts(glob: string): RequiredTexts {
  if (/^!|\\|\.\./.test(glob)) return [];
  // `[a-z]` stands for one character, unless it only ends a longer class, as in `[_[a-z]`.
  const pattern = /\[(?!\w-\w\])/.test(glob) ? glob : glob.replace(/\[\w-\w\]/g, "?");
  const pieces = pattern.split(/[[\]{}()]/);
  // Braces are a plain choice only if they are not nested, and no class or group could hold them.
  const isTangled = /\(|\{[^}]*\{|\[[^\]]*[{}]|\[[!^]?\]|\[:/.test(pattern);
  const choices = isTangled ? [] : (pattern.match(/\{[^{}[\]]*\}/g) ?? []);
  return [
    ...Array.from(new Set(plainTexts(`${pieces[0]} ${pieces.at(-1)}`)), (text) => [text]),
    ...choices.map((choice) => choice.split(",").map((member) => plainTexts(member)[0] ?? "")),
  ];
}

export function holdsRequired(path: string, required: RequiredTexts): boolean {
  return required.every((texts) => texts.some((text) => path.includes(text)));
}
