import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import { describeSchemaError, lackOf, onlyLooks } from "../call/description.ts";
import type { Description } from "../call/host-call.ts";
import { describeClaudeCall } from "../host/claude.ts";
import { unchecked } from "../host/dialect.ts";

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
  return namesNoFile || onlyLooks(does) ? undefined : does;
}

/** Reads what Claude Code or Codex sends to a hook. The failure says what is wrong with it. */
export function readHookEvent(text: string): Result.Result<HookEvent, string> {
  const event = Schema.decodeUnknownResult(Event)(text);
  if (Result.isFailure(event)) return Result.fail(describeSchemaError(event.failure));
  const { hook_event_name = "PreToolUse", cwd, tool_name, tool_input } = event.success;
  if (hook_event_name !== "PreToolUse") return Result.succeed({ cwd, call: undefined });
  if (tool_name === undefined) return Result.fail("it has no tool_name");
  const call = readCall(tool_name, Predicate.isObject(tool_input) ? tool_input : {});
  const lack = call && lackOf(call, false);
  return lack === undefined ? Result.succeed({ cwd, call }) : Result.fail(`the tool_input of ${tool_name}: ${lack}`);
}
