// What a shell runs before a command can give the command's words another meaning.
import type { ShellScript } from "./script.ts";

/** Whether bash starts with a file that we do not read, or inherits a function named as one of the script's programs. */
export function inheritsCode(script: ShellScript, variables: Readonly<Record<string, string | undefined>>): boolean {
  const names = script.commands.flatMap(({ program = "", wrappers }) => [program, ...wrappers]);
  return Boolean(variables["BASH_ENV"]) || names.some((name) => variables[`BASH_FUNC_${name}%%`] !== undefined);
}

/** A prefix without its plain exports, which we trust as we trust the variables that the shell inherits. */
export function withoutExports(prefix: string): string {
  return prefix.replace(
    /(?<=^|[;\n]|&&)[ \t]*export(?: (?!BASH_)\w+=(?:[\w$:/.,~=-]|"[\w$:/.,~= -]*")*)+[ \t]*(?=$|[;\n]|&&)/g,
    " :",
  );
}

/** Whether a prefix leaves the files, the directory and the meaning of each word as they are. */
export function isInert({ readOnly, entered, entersUnknown }: ShellScript): boolean {
  return readOnly && entered.length === 0 && !entersUnknown;
}

/** Keeps what the text of a command shows, but no longer vouches that it does nothing else. */
export function withoutProof(script: ShellScript): ShellScript {
  return { ...script, readOnly: false, confined: false };
}
