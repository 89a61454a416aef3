import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import { describeSchemaError, lackOf } from "../call/description.ts";
import type { Description, Replacement } from "../call/host-call.ts";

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
const FILE = { file_path: Schema.NonEmptyString };
const Edit = Schema.Struct({
  old_string: Schema.String,
  new_string: Schema.String,
  replace_all: Schema.optionalKey(Schema.NullOr(Schema.Boolean)),
});

function replacementOf({ old_string, new_string, replace_all }: typeof Edit.Type): Replacement {
  return { oldText: old_string, newText: new_string, all: replace_all === true };
}

function readCall(tool: string, input: unknown): Result.Result<Description | undefined, Schema.SchemaError> {
  const read = <A>(
    schema: Schema.Decoder<A>,
    call: (value: A) => Description,
  ): Result.Result<Description, Schema.SchemaError> => Result.map(Schema.decodeUnknownResult(schema)(input), call);
  switch (tool) {
    case "Bash":
      return read(Schema.Struct({ command: Schema.String }), ({ command }) => ({ _tag: "Shell", command }));
    case "Write":
      return read(Schema.Struct({ ...FILE, content: Schema.String }), ({ file_path, content }) => ({
        _tag: "Write",
        path: file_path,
        content,
      }));
    case "NotebookEdit":
      return read(Schema.Struct({ notebook_path: Schema.NonEmptyString }), ({ notebook_path }) => ({
        _tag: "Other",
        path: notebook_path,
      }));
    case "Edit":
      return read(Schema.Struct({ ...FILE, ...Edit.fields }), (edit) => ({
        _tag: "Edit",
        path: edit.file_path,
        replacements: [replacementOf(edit)],
      }));
    case "MultiEdit":
      return read(Schema.Struct({ ...FILE, edits: Schema.Array(Edit) }), ({ file_path, edits }) => ({
        _tag: "Edit",
        path: file_path,
        replacements: edits.map(replacementOf),
      }));
    case "apply_patch":
      return read(Schema.Struct({ command: Schema.String }), ({ command }) => ({ _tag: "Patch", patch: command }));
    default:
      return Result.succeed(undefined);
  }
}

/** Reads what Claude Code or Codex sends to a hook. The failure says what is wrong with it. */
export function readHookEvent(text: string): Result.Result<HookEvent, string> {
  const event = Schema.decodeUnknownResult(Event)(text);
  if (Result.isFailure(event)) return Result.fail(describeSchemaError(event.failure));
  const { hook_event_name = "PreToolUse", cwd, tool_name, tool_input } = event.success;
  if (hook_event_name !== "PreToolUse") return Result.succeed({ cwd, call: undefined });
  if (tool_name === undefined) return Result.fail("it has no tool_name");
  const call = Result.mapError(readCall(tool_name, tool_input), describeSchemaError);
  const lack = Result.isFailure(call) ? call.failure : call.success && lackOf(call.success, false);
  if (lack !== undefined) return Result.fail(`the tool_input of ${tool_name}: ${lack}`);
  return Result.succeed({ cwd, call: Result.getOrUndefined(call) });
}
