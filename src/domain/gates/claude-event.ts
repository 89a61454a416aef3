import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import type { ClaudeEdit } from "./claude-edit.ts";

/** A call of Claude Code that can change files. */
export type HookCall =
  | { readonly _tag: "Shell"; readonly command: string }
  /** `content` is `undefined` for a notebook, whose new text the event does not give. */
  | { readonly _tag: "Write"; readonly path: string; readonly content: string | undefined }
  | { readonly _tag: "Edit"; readonly path: string; readonly edits: ReadonlyArray<ClaudeEdit> };

export interface HookEvent {
  readonly cwd: string | undefined;
  /** `undefined` for any other tool or event. */
  readonly call: HookCall | undefined;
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
const EDIT = {
  old_string: Schema.String,
  new_string: Schema.String,
  replace_all: Schema.optionalKey(Schema.NullOr(Schema.Boolean)),
};

function readCall(tool: string, input: unknown): Result.Result<HookCall | undefined, Schema.SchemaError> {
  const read = <A>(
    schema: Schema.Decoder<A>,
    call: (value: A) => HookCall,
  ): Result.Result<HookCall, Schema.SchemaError> => Result.map(Schema.decodeUnknownResult(schema)(input), call);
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
        _tag: "Write",
        path: notebook_path,
        content: undefined,
      }));
    case "Edit":
      return read(Schema.Struct({ ...FILE, ...EDIT }), (edit) => ({
        _tag: "Edit",
        path: edit.file_path,
        edits: [edit],
      }));
    case "MultiEdit":
      return read(Schema.Struct({ ...FILE, edits: Schema.Array(Schema.Struct(EDIT)) }), ({ file_path, edits }) => ({
        _tag: "Edit",
        path: file_path,
        edits,
      }));
    default:
      return Result.succeed(undefined);
  }
}

/** Reads what Claude Code sends to a hook. The failure says what is wrong with it. */
export function readHookEvent(text: string): Result.Result<HookEvent, string> {
  const describe = ({ message }: Schema.SchemaError): string => message.replace(/\s+/g, " ").slice(0, 200);
  const event = Schema.decodeUnknownResult(Event)(text);
  if (Result.isFailure(event)) return Result.fail(describe(event.failure));
  const { hook_event_name = "PreToolUse", cwd, tool_name, tool_input } = event.success;
  if (hook_event_name !== "PreToolUse") return Result.succeed({ cwd, call: undefined });
  if (tool_name === undefined) return Result.fail("it has no tool_name");
  return Result.mapBoth(readCall(tool_name, tool_input), {
    onSuccess: (call) => ({ cwd, call }),
    onFailure: (error) => `the tool_input of ${tool_name}: ${describe(error)}`,
  });
}
