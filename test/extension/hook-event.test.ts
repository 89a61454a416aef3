import * as Result from "effect/Result";
import { expect, it } from "vitest";
import { readHookEvent } from "../../src/extension/cli/claude-hook.ts";
import { judgeCall } from "../../src/layers/command/index.ts";

const edit = (old_string: string, new_string: string, replace_all?: boolean) => ({
  old_string,
  new_string,
  replace_all,
});

const call = (tool_name: string, tool_input: unknown, more = {}) =>
  Result.getOrThrow(readHookEvent(JSON.stringify({ session_id: "s", tool_name, tool_input, ...more }))).call;

it("reads the calls that can change files, and passes over the rest", () => {
  expect(call("Bash", { command: "ls", timeout: 5 })).toEqual({ _tag: "Shell", command: "ls" });
  expect(call("MultiEdit", { file_path: "/a", edits: [edit("a", "b")] })).toEqual({
    _tag: "Edit",
    path: "/a",
    replacements: [{ oldText: "a", newText: "b", all: false }],
  });
  expect(call("NotebookEdit", { notebook_path: "/a" })).toEqual({ _tag: "Other", path: "/a" });
  expect(call("apply_patch", { command: "*** Delete File: a" })).toEqual({
    _tag: "Patch",
    patch: "*** Delete File: a",
  });
  expect(call("Read", { file_path: "/a" })).toBeUndefined();
  expect(call("Bash", { command: "ls" }, { hook_event_name: "PostToolUse" })).toBeUndefined();
});

it.each([
  ["", "JSON"],
  ["[]", "object"],
  ["{}", "tool_name"],
])("says what is wrong with the event %j", (text, cause) => {
  expect(Result.merge(readHookEvent(text))).toContain(cause);
});

it.each([
  ["Write", { file_path: "/a" }, "content"],
  ["apply_patch", { command: "--- a" }, "names no file"],
])("says what a call of %s lacks", async (tool, input, cause) => {
  await expect(judgeCall(call(tool, input)!, ".")).rejects.toThrow(cause);
});
