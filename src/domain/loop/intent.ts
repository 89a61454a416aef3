// What the agent meant by a call, as far as loops are concerned.
import type { Call } from "../call/tool-call.ts";

const WAITING_TOOL = /(?:^|[_.-])(?:sleep|a?wait)(?:$|[_.A-Z-])|^write_stdin$/;
const WAITING_CODE = /\b(?:sleep|setTimeout) ?\(|\bStart-Sleep\b/;
const INTERPRETER = /^(?:python[\d.]*|node|bun|deno|ruby|perl|php|pwsh|powershell)$/;
/** They put into a file only what the command spells out or what another file holds. */
const COPYING_PROGRAM = /^(?:echo|printf|cat|tee|cp|mv|cd|mkdir)$/;

/** Whether the call lets time pass on purpose, so that what it waits for may have happened. */
export function isWait({ tool, input, action }: Call): boolean {
  const sleeps = (code: unknown): boolean => typeof code === "string" && WAITING_CODE.test(code);
  if (action._tag === "Script") return sleeps(input["code"]);
  if (action._tag !== "Shell") return WAITING_TOOL.test(tool) || (tool === "powershell" && sleeps(input["command"]));
  const { waits, commands } = action.script;
  return waits || commands.some(({ program = "", args }) => INTERPRETER.test(program) && args.some(sleeps));
}

/** Whether the agent chose the file's new content. Builds and checkouts also bring old content back. */
export function isEditOf({ action }: Call, path: string): boolean {
  if (action._tag !== "Shell") return action._tag !== "Other";
  const { writes, commands, hereDocuments } = action.script;
  const onlyCopies = commands.every(({ program = "" }) => COPYING_PROGRAM.test(program));
  return (
    hereDocuments.some((document) => document.path === path) ||
    writes.some((write) => write.path === path && (onlyCopies || write.by.endsWith(" -i")))
  );
}
