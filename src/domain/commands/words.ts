// The words that follow a slash command.

/**
 * Splits at spaces. Quotes group, and a backslash escapes only a space or a quote, so that Windows paths survive.
 * `undefined` if a quote is not closed.
 */
export function splitWords(text: string): Array<string> | undefined {
  const found: Array<string> = [];
  let word: string | undefined;
  let quote: string | undefined;
  for (let index = 0; index < text.length; index++) {
    const character = text.charAt(index);
    const next = text.charAt(index + 1);
    if (character === "\\" && (quote === undefined ? /[ "']/.test(next) : quote === '"' && next === '"')) {
      word = (word ?? "") + next;
      index++;
    } else if (character === quote) quote = undefined;
    else if (quote === undefined && (character === '"' || character === "'")) [quote, word] = [character, word ?? ""];
    else if (quote !== undefined || !/\s/.test(character)) word = (word ?? "") + character;
    else if (word !== undefined) {
      found.push(word);
      word = undefined;
    }
  }
  if (quote !== undefined) return undefined;
  return word === undefined ? found : [...found, word];
}

/** A word that `splitWords` reads back as it is. */
export function quoteWord(word: string): string {
  return word.replace(/[ "']/g, "\\$&");
}
