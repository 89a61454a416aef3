// What the agent meant by a call, as far as loops are concerned.
import type { Call, ToolResult } from "../call/tool-call.ts";
import type { ShellCommand, ShellScript } from "../shell/script.ts";
import { readsAsFailure } from "./output.ts";

const WAITING_TOOL = /(?:^|[_.-])(?:sleep|a?wait)(?:$|[_.A-Z-])|^write_stdin$/;
const WAITING_CODE = /\b(?:sleep|setTimeout) ?\(|\bStart-Sleep\b/;
const INTERPRETER = /^(?:python[\d.]*|node|bun|deno|ruby|perl|php|pwsh|powershell)$/;
/** They put into a file only what the command spells out or what another file holds. */
const COPYING_PROGRAM = /^(?:echo|printf|cat|tee|cp|mv|cd|mkdir)$/;
const SEARCHING_PROGRAM = /^(?:[efpz]?grep|rg|ag|ack|find|fd|ls|which|whereis|locate|lsof|pgrep|pidof)$/;
const NO_SUCH_FILE = ": No such file or directory";
const VERSION_CONTROL = /^(?:git|jj|hg|sl|svn)$/;
const TAKING_BACK = /^(?:stash|shelve|checkout|switch|restore|reset|revert|undo|worktree|bisect)$/;

/** Whether the call lets time pass on purpose, so that what it waits for may have happened. */
export function isWait({ tool, input, action }: Call): boolean {
  const sleeps = (code: unknown): boolean => typeof code === "string" && WAITING_CODE.test(code);
  if (action._tag === "Script") return sleeps(input["code"]);
  if (action._tag !== "Shell") return WAITING_TOOL.test(tool);
  const { waits, commands } = action.script;
  return waits || commands.some(({ program = "", args }) => INTERPRETER.test(program) && args.some(sleeps));
}

/** Whether a command plainly acts on what no look at the files shows: a directory, a mode, git's index. */
export function actsUnseen({ action }: Call): boolean {
  if (action._tag !== "Shell") return false;
  const { writes, made, git } = action.script;
  return writes.length + made.length + git.length > 0;
}

const takesBack = ({ program = "", args }: ShellCommand): boolean =>
  VERSION_CONTROL.test(program) && args.some((word = "") => TAKING_BACK.test(word));

const patches = ({ program, args }: ShellCommand): boolean =>
  program === "patch" || program === "apply_patch" || (program === "git" && args.includes("apply"));

/** `git grep`, `xargs grep` and `test -f` search too. */
const searches = ({ program = "", args }: ShellCommand): boolean =>
  SEARCHING_PROGRAM.test(program) ||
  (/^(?:test|\[)$/.test(program) && /^-[def]$/.test(args[0] ?? "")) ||
  (/^(?:git|xargs)$/.test(program) && args.some((word) => /^(?:grep|rg)$/.test(word ?? "")));

/**
 * How a file came to change. In an `edit` the agent chose the content. It `aimed` a program at the file, or the change
 * is a `side effect` such as a log, or version control brought other content in a `rollback`.
 */
export type Cause = "edit" | "aimed" | "side effect" | "rollback";

function causesIn({ writes, commands, hereDocuments, handed }: ShellScript): (path: string) => Cause {
  if (commands.some(takesBack)) return () => "rollback";
  const onlyCopies = commands.every(({ program = "" }) => COPYING_PROGRAM.test(program));
  const edits = writes.filter(({ by }) => onlyCopies || by.endsWith(" -i"));
  const edited = new Set([...hereDocuments, ...edits].map(({ path }) => path));
  const aimedAt = new Set([...handed, ...writes.flatMap(({ path, kind }) => (kind === "content" ? [] : [path]))]);
  const isPatch = commands.some(patches);
  return (path) => (edited.has(path) ? "edit" : isPatch || aimedAt.has(path) ? "aimed" : "side effect");
}

/** Tells the cause for each file that the call changed. */
export function causesOf({ action }: Call): (path: string) => Cause {
  if (action._tag === "Shell") return causesIn(action.script);
  return () => (action._tag === "Other" ? "aimed" : "edit");
}

/**
 * A failure is `open` if the exit code shows it. Otherwise only the output does: it is `hidden` where a pipe or a later
 * command has replaced the code, as in `npm test | tail`, and `printed` where the one program exited with 0.
 */
export type Failure = "open" | "hidden" | "printed";

export function failureOf({ action }: Call, { text, isError }: ToolResult): Failure | undefined {
  if (isError) return "open";
  // What only shows a file, such as a log, may print any words.
  if (action._tag !== "Shell" || action.script.readOnly || !readsAsFailure(text)) return undefined;
  return action.script.commands.filter(({ program }) => program !== "cd").length > 1 ? "hidden" : "printed";
}

/** Whether a call that failed was to show that the edits work. A search and a run without the edits are not. */
export function checksEdits({ action }: Call, output: string): boolean {
  if (action._tag !== "Shell") return false;
  const { commands, readOnly } = action.script;
  if (commands.some(takesBack) || (readOnly && output.includes(NO_SUCH_FILE))) return false;
  return !commands.some(searches) || (!readOnly && readsAsFailure(output));
}
