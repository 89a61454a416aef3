import { buffer } from "node:stream/consumers";
import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import { decodeSaved, type Description, messageOf, oneLine } from "../../domain/index.ts";
import { judgeCall } from "../../layers/command/index.ts";
import { surroundingsOf } from "../surroundings.ts";
import { describeClaudeCall, withClaudePath } from "../claude/dialect.ts";
import { unchecked } from "../child/dialect.ts";
import type { Printout } from "./terminal.ts";

export interface HookEvent {
  readonly cwd: string | undefined;
  /** `undefined` for an event or a tool that changes no file. */
  readonly call: Description | undefined;
}

const Event = Schema.fromJsonString(
  Schema.Struct({
    hook_event_name: Schema.optionalKey(Schema.String),
    cwd: Schema.optionalKey(Schema.String),
    tool_name: Schema.optionalKey(Schema.String),
    tool_input: Schema.optionalKey(Schema.Unknown),
  }),
);

function readCall(tool: string, input: Readonly<Record<string, unknown>>): Description | undefined {
  if (tool === "apply_patch") return unchecked({ _tag: "Patch", patch: input["command"] });
  const does = describeClaudeCall(tool, input);
  const namesNoFile = does._tag === "Nothing" || (does._tag === "Other" && does.path === undefined);
  return namesNoFile || does._tag === "Read" || does._tag === "Search" ? undefined : does;
}

/** Reads what Claude Code or Codex sends to a hook. The failure says what is wrong with it. */
export function readHookEvent(text: string): Result.Result<HookEvent, string> {
  const event = Schema.decodeUnknownResult(Event)(text);
  if (Result.isFailure(event)) return Result.fail(event.failure.message.replace(/\s+/g, " ").slice(0, 200));
  const { hook_event_name = "PreToolUse", cwd, tool_name, tool_input } = event.success;
  if (hook_event_name !== "PreToolUse") return Result.succeed({ cwd, call: undefined });
  if (tool_name === undefined) return Result.fail("it has no tool_name");
  return Result.succeed({ cwd, call: readCall(tool_name, Predicate.isObject(tool_input) ? tool_input : {}) });
}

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
