import { buffer } from "node:stream/consumers";
import * as Result from "effect/Result";
import { decodeSaved, messageOf, oneLine } from "../../domain/index.ts";
import { judgeCall } from "../../layers/command/index.ts";
import { surroundingsOf } from "../surroundings.ts";
import { withClaudePath } from "../claude/dialect.ts";
import { readHookEvent } from "../claude/hook-event.ts";
import type { Printout } from "./terminal.ts";

// Claude Code gives the model standard error after a 2. After a 1 it tells the user, and the call runs.
const ALLOW: Printout = { code: 0 };
const complain = (message: string): Printout => ({ code: 1, stderr: `belay: ${oneLine(message)}` });

async function judge(): Promise<Printout> {
  if (process.stdin.isTTY) return complain("hook claude reads an event from standard input; see belay hook --help");
  const event = readHookEvent(decodeSaved(await buffer(process.stdin)));
  if (Result.isFailure(event)) return complain(`cannot read the hook's input: ${event.failure}`);
  const { call, cwd = "." } = event.success;
  if (call === undefined) return ALLOW;
  const told = new Set<string>();
  // `cwd` follows the agent's `cd`, which may have left the project that Claude Code was started in.
  for (const project of new Set([cwd, process.env["CLAUDE_PROJECT_DIR"] || cwd])) {
    const { refusal, warnings } = await judgeCall(withClaudePath(call, surroundingsOf(cwd)), cwd, project);
    if (refusal !== undefined) return { code: 2, stderr: refusal };
    for (const warning of warnings) told.add(warning);
  }
  return told.size === 0 ? ALLOW : { code: 1, stderr: [...told].join("\n") };
}

export const claudeHook = (): Promise<Printout> => judge().catch((error: unknown) => complain(messageOf(error)));
