import { expect, it } from "vitest";
import { lackOf } from "../../src/domain/call/description.ts";
import { CLAUDE } from "../../src/extension/claude/dialect.ts";
import { keptConversation } from "../../src/extension/child/conversation.ts";
import { OPENCODE } from "../../src/extension/opencode/dialect.ts";

const here = { launchDirectory: "/project", home: "/home", platform: "linux" };
const claude = (tool: string, input = {}) =>
  CLAUDE.describe({ step: "before", call: { id: "1", tool, input }, directory: "/now" }, here);
const opencode = (tool: string, input = {}, permissions?: ReadonlyArray<unknown>) =>
  OPENCODE.describe({ step: "before", call: { id: "1", tool, input }, permissions }, here);

const EDIT = { _tag: "Edit", path: "a", replacements: [{ oldText: "x", newText: "y", all: true }] };

it.each<Array<object>>([
  [
    claude("Read", { file_path: "a", offset: 3, limit: 2 }),
    { _tag: "Read", path: "/now/a", lines: { first: 3, count: 2 } },
  ],
  [opencode("read", { filePath: "a", offset: 0, limit: null }), { _tag: "Read", path: "a", lines: { first: 1 } }],
  [claude("Write", { file_path: " ~/a ", content: "" }), { _tag: "Write", path: "/home/a", content: "" }],
  [opencode("write", { filePath: "a", content: "" }), { _tag: "Write", path: "a", content: "" }],
  [
    claude("Edit", { file_path: "a", old_string: "x", new_string: "y", replace_all: true }),
    { ...EDIT, path: "/now/a" },
  ],
  [opencode("edit", { filePath: "a", oldString: "x", newString: "y", replaceAll: true }), EDIT],
  [claude("NotebookEdit", { notebook_path: "a" }), { _tag: "Other", path: "/now/a" }],
  [opencode("apply_patch", { patchText: "*** Delete File: a" }), { _tag: "Patch", patch: "*** Delete File: a" }],
  [claude("Bash", { command: "ls" }), { _tag: "Shell", command: "ls", directory: "/now" }],
  [claude("Monitor", { command: "ls" }), { _tag: "Shell", command: "ls", directory: "/now" }],
  [opencode("bash", { command: "ls", workdir: "sub" }), { _tag: "Shell", command: "ls", directory: "sub" }],
  [claude("Grep"), { _tag: "Search", path: "/now" }],
  [opencode("glob", { path: null }), { _tag: "Search" }],
  ...["Agent", "AskUserQuestion", "ExitPlanMode", "TaskGet"].map((tool) => [claude(tool), { _tag: "Nothing" }]),
  ...["task", "question", "todowrite"].map((tool) => [opencode(tool), { _tag: "Nothing" }]),
  [claude("mcp__files__ListAndWipe"), { _tag: "Other" }],
  [opencode("files_task"), { _tag: "Other" }],
])("describes a host's call as %j", (does, expected) => {
  expect(does).toEqual(expected);
  expect(lackOf(does, false)).toBeUndefined();
});

it("leaves a call without its fields to be found as a fault", () => {
  const bare = [
    ...["Read", "Write", "Edit", "MultiEdit", "NotebookEdit", "Bash"].map((tool) => claude(tool)),
    ...["read", "write", "edit", "apply_patch", "bash"].map((tool) => opencode(tool)),
  ];
  expect(bare.filter((does) => lackOf(does, false) === undefined)).toEqual([]);
});

it.each([
  [true, "git status", [undefined, "allow", { edit: "ask", bash: { "*": "allow" } }]],
  [true, "ls src/a", [[{ permission: "question", pattern: "*", action: "deny" }]]],
  [false, "git status", undefined],
  [false, "git status", ["ask"]],
  [false, "git status", [{ bash: "allow" }, { bash: { "*": "allow", "git push *": "deny" } }]],
  [false, "git status", [{ "*": "ask" }]],
  [false, "git status", [[{ permission: "bash", pattern: "git *", action: "ask" }]]],
  ...["/etc/passwd", "'/etc/passwd'", "../a", "~/a", "$HOME/a"].map((path) => [false, `cat ${path}`, []] as const),
] as const)("rtk may rewrite in opencode: %s, for %s under %j", (may, command, permissions) => {
  expect(opencode("bash", { command }, permissions)).toMatchObject({ field: may ? "command" : undefined });
});

it("reads the ids that a host has kept", () => {
  expect(keptConversation(["a", "undo:u", "b", "a"])).toEqual({ runs: ["a", "b"], undos: ["u"] });
});
