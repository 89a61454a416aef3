// From what a host tells of a call to a description that can be relied on.
import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import type { ShellAdapter, WritingTool } from "../settings/schema.ts";
import { oneLine } from "../text/text.ts";
import type { Description, ToolCall } from "./host-call.ts";
import { namesFiles } from "./patch-text.ts";
import { replacementsIn } from "./shape.ts";
import { guardedPath } from "./tool-call.ts";

/** The tools that the settings know by name. */
export interface KnownTools {
  readonly shells: ReadonlyMap<string, ShellAdapter>;
  readonly writers: Readonly<Record<string, WritingTool | false>>;
}

const SEARCH_TOOLS: ReadonlySet<string> = new Set(["grep", "find", "ls"]);
const FILE_TOOLS: ReadonlySet<string> = new Set(["read", "write", "edit"]);

export const isPowerShell = (tool: string | undefined): boolean => tool?.toLowerCase() === "powershell";

/** What a call does that goes by pi's names or by the settings, with its paths as they are written. */
export function describeByName(call: ToolCall, tools: KnownTools): Description | undefined {
  const { tool, input } = call;
  const adapter = tools.shells.get(tool);
  const command = adapter && input[adapter.commandField];
  if (adapter !== undefined && typeof command === "string") {
    const directory = adapter.cwdField === undefined ? undefined : input[adapter.cwdField];
    return { _tag: "Shell", command, directory: typeof directory === "string" ? directory : undefined };
  }
  // It has no adapter, since rtk's rewrites are for POSIX shells.
  if (isPowerShell(tool) && typeof input["command"] === "string") return { _tag: "Shell", command: input["command"] };
  if (tool === "codemode") return { _tag: "Script" };
  const ofFile = describeFileTool(tool, input, typeof input["path"] === "string" ? input["path"] : undefined);
  const guarded = guardedPath(tools.writers, call);
  // `lsp_fix` without `write: true` is known too, as a call that names no file to change.
  const isKnown = guarded !== undefined || (tools.writers[tool] && !FILE_TOOLS.has(tool));
  return ofFile ?? (isKnown ? { _tag: "Other", path: guarded } : undefined);
}

/** What a call of `read`, `write`, `edit`, `grep`, `find` or `ls` does at `path`. */
export function describeFileTool(
  tool: string,
  input: ToolCall["input"],
  path: string | undefined,
): Description | undefined {
  const { content } = input;
  if (SEARCH_TOOLS.has(tool)) return { _tag: "Search", path };
  if (path === undefined) return undefined;
  if (tool === "read") return { _tag: "Read", path };
  if (tool === "edit") return { _tag: "Edit", path, replacements: replacementsIn(input) };
  return tool === "write" && typeof content === "string" ? { _tag: "Write", path, content } : undefined;
}

/** What a call lacks that has the name of one of pi's tools. */
export function lackByName({ tool, input }: ToolCall, { shells }: KnownTools): string | undefined {
  const fields = [FILE_TOOLS.has(tool) ? "path" : shells.get(tool)?.commandField, tool === "write" && "content"];
  const missing = fields.filter(Predicate.isString).find((field) => typeof input[field] !== "string");
  return missing && `a call of ${oneLine(tool)} has no text in input.${missing}, and no "does" that describes it`;
}

const Path = Schema.NonEmptyString;
const Directory = Schema.optional(Schema.String);
const Lines = Schema.Struct({ first: Schema.Finite, count: Schema.optional(Schema.Finite) });
const Replacements = Schema.Array(
  Schema.Struct({ oldText: Schema.String, newText: Schema.String, all: Schema.optional(Schema.Boolean) }),
);
const Write = Schema.TaggedStruct("Write", { path: Path, content: Schema.String });
const Step = Schema.Union([
  Write,
  Schema.TaggedStruct("Edit", { path: Path, replacements: Replacements }),
  Schema.TaggedStruct("Move", { path: Path, to: Path }),
  Schema.TaggedStruct("Remove", { path: Path }),
]);
const Described: Schema.Decoder<Description> = Schema.Union([
  Schema.TaggedStruct("Read", { path: Path, lines: Schema.optional(Lines) }),
  Write,
  Schema.TaggedStruct("Edit", { path: Path, replacements: Schema.optional(Replacements) }),
  Schema.TaggedStruct("Patch", { patch: Schema.Union([Schema.String, Schema.Array(Step)]), directory: Directory }),
  Schema.TaggedStruct("Shell", { command: Schema.String, directory: Directory, field: Schema.optional(Path) }),
  Schema.TaggedStruct("Search", { path: Directory }),
  Schema.TaggedStruct("Nothing", {}),
  Schema.TaggedStruct("Script", {}),
  Schema.TaggedStruct("Other", { path: Schema.optional(Path) }),
]);

/** What is wrong with a host's description, if anything. It holds what the model wrote, so its type proves nothing. */
export function lackOf(does: unknown, hasApplyEdit: boolean): string | undefined {
  const read = Schema.decodeUnknownResult(Described)(does);
  if (Result.isFailure(read)) return read.failure.message.replace(/\s+/g, " ").slice(0, 200);
  const { success } = read;
  if (success._tag === "Edit" && success.replacements === undefined && !hasApplyEdit) return "it has no replacements";
  if (success._tag !== "Patch") return undefined;
  const hasFiles = typeof success.patch === "string" ? namesFiles(success.patch) : success.patch.length > 0;
  return hasFiles ? undefined : "its patch names no file to add, update or delete";
}

/** Whether a call can change no file, whatever its other fields are. */
export function onlyLooks(does: unknown): boolean {
  return Predicate.isTagged(does, "Read") || Predicate.isTagged(does, "Search");
}
