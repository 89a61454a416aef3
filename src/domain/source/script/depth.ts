// oxc recurses in native code, where running out of stack ends the process. Its deepest frames take about 3 KB for a
// level, and a thread has 8 MB. This estimate errs on the high side: a false alarm only costs a child process.

/** A bracket counts `BRACKET`, and any other token of an unfinished statement or list item counts 1. */
const SAFE_DEPTH = 1500;
const BRACKET = 8;

// A comment, a string, a word, or any one other character that is not a space.
const TOKEN = /\/\/.*|\/\*[^]*?(?:\*\/|$)|"[^"\n]*"|'[^'\n]*'|[\w$]+|[^ \t\r]/g;
const CONTINUES = /^(?:else|in|instanceof|as|satisfies|extends|new|typeof|await|yield|void|delete|keyof|do)$/;

export function mayOverflowParser(text: string): boolean {
  if (text.length * BRACKET < SAFE_DEPTH) return false;
  const outer: Array<{ readonly floor: number; readonly depth: number; readonly angles: number }> = [];
  let [floor, depth, angles] = [0, 0, 0];
  let [mayEnd, hasEnded] = [false, false];
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(text); match !== null; match = TOKEN.exec(text)) {
    const token = match[0];
    const first = token.charAt(0);
    if (first === "/" && token.length > 1) continue;
    if (first === "\n" || first === ";") {
      hasEnded ||= mayEnd || first === ";";
      continue;
    }
    const isWord = /[\w$"']/.test(first);
    const continues = isWord && CONTINUES.test(token);
    if (hasEnded && isWord && !continues) [depth, angles] = [floor, 0];
    [mayEnd, hasEnded] = [isWord && !continues, false];
    if (first === "(" || first === "[" || first === "{") {
      outer.push({ floor, depth: depth + 1, angles });
      [floor, angles] = [(depth += BRACKET), 0];
    } else if (first === ")" || first === "]" || first === "}") {
      ({ floor, depth, angles } = outer.pop() ?? { floor, depth, angles });
      mayEnd = true;
    } else if (first === "," && angles <= 0) depth = floor;
    else depth++;
    if (first === "<") angles++;
    else if (first === ">" && angles > 0) angles--;
    if (depth > SAFE_DEPTH) return true;
  }
  return false;
}
