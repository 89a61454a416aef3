// rtk decides what can be rewritten. This decides when it is safe to ask.
import type { ToolCall } from "../call/host-call.ts";
import type { Config, ShellAdapter } from "../settings/schema.ts";
import type { ShellCommand, ShellScript } from "../shell/script.ts";
import { isPosixShell, programName } from "../shell/wrappers.ts";

type ShellInput = Readonly<Record<string, unknown>>;

/** The adapter of a tool whose commands may be rewritten. */
export function adapterOf({ tools }: Config["rtk"], { tool, does }: ToolCall): ShellAdapter | undefined {
  const byName = Object.hasOwn(tools, tool) ? tools[tool] : undefined;
  if (byName === false) return undefined;
  if (does === undefined) return byName;
  return does._tag === "Shell" && does.field !== undefined ? { commandField: does.field } : undefined;
}

/** Whether the call runs without a terminal, in a shell whose syntax rtk writes, in a directory that we know. */
export function runsPlainly(adapter: ShellAdapter, input: ShellInput, platform: string): boolean {
  const value = (field: string | undefined): unknown => (field === undefined ? undefined : input[field]);
  if (value(adapter.ttyField) || typeof (value(adapter.cwdField) ?? "") !== "string") return false;
  if (adapter.shellField === undefined) return true;
  const shell = value(adapter.shellField);
  // The default shell of such a tool on Windows is PowerShell or cmd.
  if (shell === undefined || shell === true) return platform !== "win32";
  return typeof shell === "string" && isPosixShell(programName(shell.trim()).toLowerCase());
}

/** Whether a rewrite would reach only the tool, and its output only the model. */
export function isForModelAlone({ parentId, isJudgedLater }: ToolCall, { enabled, pipelines }: Config["rtk"]): boolean {
  // A rule that denies `kubectl delete` would let `rtk kubectl delete` pass, and a script may save output as data.
  return (isJudgedLater !== true || enabled === true) && (parentId === undefined || pipelines);
}

/** An entry is a program, which may be followed by its first arguments: `git push`. */
function isExcluded({ program, args, wrappers }: ShellCommand, entry: string): boolean {
  const [first = "", ...words] = entry.trim().split(/\s+/);
  const name = programName(first);
  return name === program ? words.every((word, index) => word === args[index]) : wrappers.includes(name);
}

/** Whether only the model reads the command's output, and the command's `rtk` would be the one that we asked. */
export function mayBeReshaped(command: string, script: ShellScript, { exclude, pipelines }: Config["rtk"]): boolean {
  const [first] = script.commands;
  if (command.trim() === "" || command.includes("\0") || !script.complete || script.setsPath) return false;
  if ((first?.wrappers[0] ?? first?.program) === "rtk") return false;
  // rtk 0.38 exits with 0 although the files differ, so `diff a b && …` would take the wrong branch.
  if (script.commands.length > 1 && script.commands.some(({ program }) => program === "diff")) return false;
  if (script.diverts.some((sink) => sink !== "pipe" || !pipelines)) return false;
  return !script.commands.some((each) => exclude.some((entry) => isExcluded(each, entry)));
}
