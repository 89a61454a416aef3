import type { ExpandedWord } from "./state.ts";

/** How a program reads its arguments. Options go by their name without dashes. */
export interface OptionSyntax {
  /** Options that take a value, separated by spaces. */
  readonly valued?: string;
  /** Letters whose value, if any, is the rest of their word. */
  readonly attached?: string;
  /** Options end at the first operand. */
  readonly ordered?: boolean;
}

export interface Arguments {
  readonly options: ReadonlyArray<readonly [name: string, value: ExpandedWord]>;
  readonly operands: ReadonlyArray<ExpandedWord>;
  /** Whether any of these options, separated by spaces, is given. */
  has(names: string): boolean;
  values(names: string): Array<ExpandedWord>;
}

function isAmong(names: string, name: string): boolean {
  return ` ${names} `.includes(` ${name} `);
}

export function readArguments(args: ReadonlyArray<ExpandedWord>, syntax: OptionSyntax): Arguments {
  const { valued = "", attached = "", ordered = false } = syntax;
  const options: Array<readonly [string, ExpandedWord]> = [];
  const operands: Array<ExpandedWord> = [];
  let ended = false;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index];
    if (ended || arg === undefined || arg === "-" || !arg.startsWith("-")) {
      operands.push(arg);
      ended ||= ordered;
    } else if (arg === "--") ended = true;
    else if (arg.startsWith("--")) {
      const [name = "", ...value] = arg.slice(2).split("=");
      options.push([name, value.length === 0 && isAmong(valued, name) ? args[++index] : value.join("=")]);
    } else {
      for (let at = 1; at < arg.length; at++) {
        const letter = arg.charAt(at);
        if (!attached.includes(letter) && !isAmong(valued, letter)) options.push([letter, ""]);
        else {
          const rest = arg.slice(at + 1);
          options.push([letter, rest !== "" || attached.includes(letter) ? rest : args[++index]]);
          break;
        }
      }
    }
  }
  const values = (names: string): Array<ExpandedWord> =>
    options.filter(([name]) => isAmong(names, name)).map(([, value]) => value);
  return { options, operands, values, has: (names) => options.some(([name]) => isAmong(names, name)) };
}

/** `undefined` unless each option is spelt in full as one of `flags`, or as one that the syntax gives a value. */
export function readKnownArguments(
  words: ReadonlyArray<ExpandedWord>,
  flags: string,
  syntax: OptionSyntax,
): Arguments | undefined {
  // `--o` abbreviates a long option, and would pass for `-o`.
  if (words.some((word) => /^--[^=]?(?:=|(?<!^--)$)/.test(word ?? ""))) return undefined;
  const args = readArguments(words, syntax);
  const known = `${flags} ${syntax.valued ?? ""}`;
  return args.options.every(([name]) => /^[^ ]+$/.test(name) && isAmong(known, name)) ? args : undefined;
}
