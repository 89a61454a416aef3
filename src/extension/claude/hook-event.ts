import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import type { Description } from "../../domain/index.ts";
import { describeClaudeCall } from "./dialect.ts";
import { unchecked } from "../child/dialect.ts";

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
