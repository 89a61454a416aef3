import * as Result from "effect/Result";
import { expect, it } from "vitest";
import { applyClaudeEdits } from "../../../src/domain/gates/claude-edit.ts";
import { readHookEvent } from "../../../src/domain/gates/claude-event.ts";

const edit = (old_string: string, new_string: string, replace_all?: boolean) => ({
  old_string,
  new_string,
  replace_all,
});

it.each([
  ["a b", [edit("a", "$&$1")], "$&$1 b"],
  ["a a", [edit("a", "b")], undefined],
  ["a a", [edit("a", "b", true)], "b b"],
  ["a", [edit("x", "b"), edit("a", "b")], undefined],
  ["a", [edit("a", "b"), edit("b", "c")], "c"],
  ["a\nb", [edit("a\r\nb", "c\r\nd")], "c\nd"],
  ["\u201Cit\u2019s\u201D x", [edit('"it\'s"', "y")], "y x"],
  ["", [edit("", "new"), edit("new", "newer")], "newer"],
  ["old", [edit("", "new")], undefined],
])("applies Claude Code's edits to %j (%#)", (text, edits, result) => {
  expect(applyClaudeEdits(text, edits)).toBe(result);
});

it("reads the calls that can change files, and passes over the rest", () => {
  const call = (tool_name: string, tool_input: unknown, more = {}) =>
    Result.getOrThrow(readHookEvent(JSON.stringify({ session_id: "s", tool_name, tool_input, ...more }))).call;
  expect(call("Bash", { command: "ls", timeout: 5 })).toEqual({ _tag: "Shell", command: "ls" });
  expect(call("MultiEdit", { file_path: "/a", edits: [edit("a", "b")] })).toEqual({
    _tag: "Edit",
    path: "/a",
    edits: [edit("a", "b")],
  });
  expect(call("NotebookEdit", { notebook_path: "/a" })).toEqual({ _tag: "Write", path: "/a", content: undefined });
  expect(call("Read", { file_path: "/a" })).toBeUndefined();
  expect(call("Bash", { command: "ls" }, { hook_event_name: "PostToolUse" })).toBeUndefined();
});

it.each([
  ["", "JSON"],
  ["[]", "object"],
  ["{}", "tool_name"],
  ['{"tool_name":"Write","tool_input":{"file_path":"/a"}}', "content"],
])("says what is wrong with the event %j", (text, cause) => {
  expect(Result.merge(readHookEvent(text))).toContain(cause);
});
