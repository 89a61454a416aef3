import type { ToolResult } from "../call/host-call.ts";
import type { ShellCommand, ShellScript } from "../shell/script.ts";
import { clipped, oneLine, printable, withLineFeeds, withoutColours } from "../text/text.ts";

/** How a run of rtk ended. */
export type RtkAnswer =
  | { readonly _tag: "Exited"; readonly code: number; readonly stdout: string; readonly stderr: string }
  | { readonly _tag: "NoExit"; readonly missing: boolean; readonly cause: string };

export type RewriteOutcome =
  | { readonly _tag: "rewritten"; readonly command: string }
  | { readonly _tag: "unchanged" }
  | { readonly _tag: "skipped" }
  | { readonly _tag: "blocked"; readonly reason: string }
  | { readonly _tag: "failed"; readonly cause: string };

const RUN_AGAIN = "Run the command again; leave out any step that has already run and must not run twice.";
const USAGE = /^\s*Usage:|Usage: rtk/m;

/** Without rtk's notices about other matters. A line of the command itself may look like one. */
export function withoutNotices(printed: string, command: string = ""): string {
  const isNotice = (line: string): boolean => withoutColours(line).startsWith("[rtk]") && !command.includes(line);
  return printed
    .split("\n")
    .filter((line) => !isNotice(line))
    .join("\n")
    .trim();
}

function complaintOf({ stdout, stderr }: RtkAnswer & { _tag: "Exited" }): string {
  return withoutColours(withLineFeeds(withoutNotices(stderr) || withoutNotices(stdout))).trim();
}

/** One line on an answer that was not the expected one. */
export function causeOf(answer: RtkAnswer): string {
  if (answer._tag === "NoExit") return oneLine(answer.cause);
  const [line = ""] = complaintOf(answer).split("\n", 1);
  return `exit ${answer.code}${line === "" ? "" : `: ${oneLine(clipped(line, 200))}`}`;
}

/** What the answer to `rtk rewrite -- command` means. */
export function outcomeOf(command: string, answer: RtkAnswer): RewriteOutcome {
  if (answer._tag === "NoExit") return { _tag: "failed", cause: causeOf(answer) };
  if (answer.code === 0 || answer.code === 3) {
    const offered = withoutNotices(answer.stdout, command);
    return offered === "" || offered === command.trim()
      ? { _tag: "unchanged" }
      : { _tag: "rewritten", command: offered };
  }
  const message = complaintOf(answer);
  if (answer.code === 1 || (answer.code === 2 && message === "")) return { _tag: "unchanged" };
  // rtk's argument parser exits with 2 as well.
  if (answer.code !== 2 || USAGE.test(message)) return { _tag: "failed", cause: causeOf(answer) };
  return { _tag: "blocked", reason: `rtk: ${printable(clipped(message.replace(/^rtk: +/, ""), 2000))}` };
}

/** The parser takes these for programs where they stand astray, as after `rtk for …;`. A shell does not. */
const KEYWORD = /^(?:then|elif|else|fi|do|done|esac|\})$/;

/** Why a rewrite must not run. */
export function flawOf(rewritten: string, { complete, commands }: ShellScript): string | undefined {
  const callsRtk = commands.some(({ program, wrappers }) => program === "rtk" || wrappers.includes("rtk"));
  const isValid =
    complete && !commands.some(({ program = "", wrappers }) => wrappers.length === 0 && KEYWORD.test(program));
  if (isValid && callsRtk) return undefined;
  return `its rewrite ${isValid ? "does not call rtk" : "is not valid shell"}: ${oneLine(clipped(rewritten, 100))}`;
}

const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun|deno|composer)$/;
/** These run an installed program by its name. Any other word may be a script: `pnpm lint`, `npm test`. */
const RUNS_PROGRAM = /^(?:exec|x|dlx)$/;

const mayRunScript = ({ program = "", args }: ShellCommand): boolean =>
  PACKAGE_MANAGER.test(program) && !RUNS_PROGRAM.test(args[0] ?? "");

/** Whether a rewrite bypasses a package's own script, as `rtk lint` for `npm run lint` does. The script may do more. */
export function dropsPackageScript(original: ShellScript, rewritten: ShellScript): boolean {
  return rewritten.commands.filter(mayRunScript).length < original.commands.filter(mayRunScript).length;
}

/** The programs that a command starts through rtk. */
export function programsUnderRtk({ commands }: ShellScript): ReadonlyArray<string> {
  return commands.flatMap(({ program, wrappers }) => (wrappers.includes("rtk") ? (program ?? []) : []));
}

const NOT_STARTED = /^(?:\[?rtk\b|Error:).*\bFailed to (?:run|execute|spawn|start)\b.*/m;

/** Those of `programs` that the result shows rtk could not start, as when it has dropped the `npx` before a local one. */
export function notStarted(programs: ReadonlyArray<string>, { text, isError }: ToolResult): ReadonlyArray<string> {
  const message = NOT_STARTED.exec(text)?.[0];
  if (message === undefined || !text.includes("(os error ")) return [];
  const named = programs.filter((program) => message.includes(program));
  return named.length > 0 || !isError ? named : programs;
}

export function notStartedNote(programs: ReadonlyArray<string>): string {
  return (
    `rtk: this command was rewritten to use rtk, which could not start ${oneLine(programs.join(", "))}. ` +
    `It is not rewritten from now on. ${RUN_AGAIN}`
  );
}

/** As bash, dash, ksh, zsh, env, sudo and timeout put it. */
const NO_RTK =
  /^[^\s:]{1,200}(?::(?: line)? ?\d+)?: (?:[a-z ]{0,30}['‘]?rtk['’]?: (?:(?:command )?not found|No such file)|command not found: rtk\s*$)/m;
const EXIT_127 = /\bexit(?:ed with)? code:? 127\b/i;

/** Whether the result of a rewritten command shows that its shell has no rtk. */
export function lacksRtk(command: string, { commands }: ShellScript, { text, isError }: ToolResult): boolean {
  // One program that succeeds has only printed such words. Among several, the last gives the exit code.
  if (!isError && commands.length < 2 && !EXIT_127.test(text)) return false;
  // With `2>/dev/null` there is only the exit code to go by.
  return NO_RTK.test(text) || (isError && EXIT_127.test(text) && /2> ?[^&\s]/.test(command));
}

export const NO_RTK_NOTE: string = `rtk: this command was rewritten to use rtk, which its shell cannot find. Rewriting is now suspended. ${RUN_AGAIN}`;

/** For the model, which believes that it ran the command as it wrote it. */
export function failureNote(rewritten: string): string {
  return (
    `rtk: this command ran through rtk, as \`${oneLine(clipped(rewritten, 200))}\`, so its output may be shortened. ` +
    "For the full output, run it again with `rtk proxy` in front of the program."
  );
}
