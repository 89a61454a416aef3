// What a tool that we do not know does, judged by the fields of its input.
import * as Predicate from "effect/Predicate";
import type { Description, Replacement, ToolCall } from "./host-call.ts";
import { namesFiles } from "./patch-text.ts";

type ToolInput = ToolCall["input"];

// Field names are compared in lower case and without `_` or `-`, so `file_path` and `filePath` are one.
const PATH = /^(?:(?:file|absolute|relative)?path|(?:target)?file|filename)$/;
const CONTENT = /^(?:(?:file|new)?contents?|filetext)$/;
/** A search or a message has such a field too, so it is content only for a tool whose name says that it writes. */
const VAGUE_CONTENT = /^(?:text|data|body|code)$/;
const OLD_TEXT = /^(?:old(?:text|str|string|content)?|search|find)$/;
const NEW_TEXT = /^(?:new(?:text|str|string|content)?|replace|replacement)$/;
const CHANGES = /^(?:edits|changes|replacements|patch|diff)$/;
const PATCH = /^(?:patch(?:text)?|diff|input)$/;
const COMMAND = /^(?:command|cmd|commandline)$/;
const DIRECTORY = /^(?:cwd|workdir|working(?:dir|directory))$/;
/** With one of these, as in GitHub's `{ owner, repo, path, content }`, the path or command is not meant for this disk. */
const ELSEWHERE =
  /^(?:host|hostname|server|url|owner|repo|projectid|bucket|container(?:id|name)?|pod|sandboxid|vault)$/;
/** In the name of a tool or a field: the content goes into the file, and does not replace it. */
const PARTLY = /append|prepend|insert|line|offset|position|symbol|anchor|section/i;

function valueAt(input: ToolInput, name: RegExp): unknown {
  const isNamed = ([field, value]: readonly [string, unknown]): boolean =>
    value !== null && value !== undefined && name.test(field.replace(/[_-]/g, "").toLowerCase());
  return Object.entries(input).find(isNamed)?.[1];
}

function textAt(input: ToolInput, name: RegExp): string | undefined {
  const value = valueAt(input, name);
  return typeof value === "string" ? value : undefined;
}

/** The pairs of an old and a new text, in the input itself or in a list such as `edits`. */
export function replacementsIn(input: ToolInput): ReadonlyArray<Replacement> | undefined {
  const listed = valueAt(input, CHANGES);
  const edits: ReadonlyArray<unknown> = Array.isArray(listed) ? listed : [input];
  const replacements = edits.filter(Predicate.isObject).flatMap((edit): Array<Replacement> => {
    const [oldText, newText] = [textAt(edit, OLD_TEXT), textAt(edit, NEW_TEXT)];
    const all = valueAt(edit, /^(?:replace)?all$/) === true;
    return oldText === undefined || newText === undefined ? [] : [{ oldText, newText, all }];
  });
  return replacements.length > 0 && replacements.length === edits.length ? replacements : undefined;
}

function changeOfFile(tool: string, input: ToolInput, path: string): Description | undefined {
  const replacements = replacementsIn(input);
  if (replacements !== undefined) return { _tag: "Edit", path, replacements };
  const content =
    textAt(input, CONTENT) ?? (/write|create|save/i.test(tool) ? textAt(input, VAGUE_CONTENT) : undefined);
  const isPartial = PARTLY.test(tool) || input["mode"] === "append" || Boolean(valueAt(input, PARTLY));
  if (content !== undefined && !isPartial) return { _tag: "Write", path, content };
  return (content ?? valueAt(input, CHANGES) ?? textAt(input, NEW_TEXT)) === undefined
    ? undefined
    : { _tag: "Other", path };
}

/** A patch, a path with new content, or a shell command. A call of any other shape may change anything. */
export function describeByShape({ tool, input, isReadOnly }: ToolCall): Description {
  if (isReadOnly === true || valueAt(input, ELSEWHERE) !== undefined || valueAt(input, /^dryrun$/) === true)
    return { _tag: "Other" };
  const directory = textAt(input, DIRECTORY);
  const isMeantAsPatch = (text: string): boolean =>
    text === textAt(input, PATCH) || text.trimStart().startsWith("*** Begin Patch");
  const patch = Object.values(input).filter(Predicate.isString).filter(isMeantAsPatch).find(namesFiles);
  const path = textAt(input, PATH) || undefined;
  // The content of a file may be a patch.
  const change = path === undefined ? undefined : changeOfFile(tool, input, path);
  if (change !== undefined && (change._tag !== "Other" || patch === undefined)) return change;
  if (patch !== undefined) return { _tag: "Patch", patch, directory };
  // Beside a path, `command` is the tool's own verb, as in `{ command: "view", path }`.
  const command = textAt(input, COMMAND);
  const isVerb = path !== undefined && command?.includes(" ") === false;
  return command === undefined || isVerb ? { _tag: "Other" } : { _tag: "Shell", command, directory };
}

/** The texts in an input that could be paths, whatever their fields are named. */
export function possiblePaths(input: ToolInput): ReadonlyArray<string> {
  return Object.values(input)
    .flat()
    .map((value) => (Predicate.isObject(value) ? textAt(value, PATH) : value))
    .filter(Predicate.isString)
    .filter((text) => /^.{1,1024}$/.test(text));
}
