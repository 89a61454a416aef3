import * as Result from "effect/Result";
import { oneLine } from "../../text/text.ts";

export interface UndoRequest {
  /** A checkpoint's number or id, or `pre-undo-<k>`. Without it, the latest run that is not yet undone. */
  readonly target?: string | undefined;
  /** Only these, as the user typed them: relative to the launch directory, or absolute. */
  readonly paths?: ReadonlyArray<string> | undefined;
  /** Do not ask. */
  readonly yes?: boolean | undefined;
  /** Overwrite conflicts. */
  readonly force?: boolean | undefined;
  /** Restore every covered path, whoever changed it. */
  readonly all?: boolean | undefined;
}

const USAGE = "Usage: /undo [n | id | pre-undo-<k>] [--yes] [--force] [--all] [--rewind] [-- path...]";
const FLAGS: ReadonlyArray<string> = ["--yes", "--force", "--all", "--rewind"];
const TARGET = /^(?:[1-9]\d{0,8}|pre-undo-[1-9]\d{0,8}|[a-z][0-9a-z]{7})$/;

/** Splits at spaces. Quotes group, and a backslash escapes only a space or a quote, so that Windows paths survive. */
function words(text: string): Array<string> | undefined {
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

/** Reads what follows `/undo`. The failure says what is wrong, and then gives the usage. */
export function parseUndoArguments(text: string): Result.Result<UndoRequest & { readonly rewind: boolean }, string> {
  const refuse = (message: string): Result.Result<never, string> => Result.fail(`${oneLine(message)}\n${USAGE}`);
  const all = words(text);
  if (all === undefined) return refuse("A quote is not closed.");
  const divider = all.indexOf("--");
  const options = divider < 0 ? all : all.slice(0, divider);
  const paths = divider < 0 ? undefined : all.slice(divider + 1);
  if (paths?.length === 0 || paths?.includes("") === true) return refuse("Name a path after --.");

  const unknown = options.find((word) => word.startsWith("-") && !FLAGS.includes(word));
  if (unknown !== undefined) return refuse(`There is no option ${unknown}.`);
  const [target, extra] = options.filter((word) => !FLAGS.includes(word));
  if (target !== undefined && !TARGET.test(target)) {
    return refuse(`${target} is not a checkpoint's number or id. Paths go after --.`);
  }
  if (extra !== undefined) return refuse(`Name one checkpoint, not also ${extra}. Paths go after --.`);
  const rewind = options.includes("--rewind");
  if (rewind && paths !== undefined) return refuse("--rewind takes back whole runs, so it cannot be used with paths.");
  const yes = options.includes("--yes");
  const force = options.includes("--force");
  return Result.succeed({ target, paths, yes, force, all: options.includes("--all"), rewind });
}
