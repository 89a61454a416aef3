import { describe, expect, it } from "@effect/vitest";
import { describeByShape } from "../../../src/domain/call/shape.ts";
import { Belay } from "../../../src/services/pipeline/belay.ts";
import { call, edit, read, type ScriptedCall, write } from "../../support/calls.ts";
import { errors, scene } from "../../support/scene.ts";
import { markdown } from "../../support/scratch.ts";

const patch = (name: string) => `*** Begin Patch\n*** Update File: ${name}\n@@\n-old\n+new\n*** End Patch`;
const diff = (name: string) =>
  `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@ f()\n-old\n+new\n`;

const CHANGES: Record<string, (name: string) => ScriptedCall> = {
  "a patch": (name) => call("apply_patch", { input: patch(name) }),
  "a patch in any field": (name) => call("mend", { what: patch(name) }),
  "a unified diff": (name) => call("mend", { patch: diff(name) }),
  "a path with content": (file_path) => call("put", { file_path, content: "new\n" }),
  "an editor's verb": (path) => call("editor", { command: "create", path, file_text: "new\n" }),
  "a replacement": (filePath) => call("swap", { filePath, old_string: "old", new_string: "new" }),
  "a list of replacements": (path) => call("swap", { path, edits: [{ search: "old", replace: "new" }] }),
  "edits by anchor": (path) => call("edit_lines", { path, edits: [{ pos: "1#AB", lines: ["new"] }] }),
  "an addition": (path) => call("append_file", { path, content: "new\n" }),
  "a path with an @ that the tool may drop": (name) => call("put", { path: `@${name}`, content: "new\n" }),
};

describe("another extension's tool", () => {
  const files = { "MODULE.md": markdown("readonly: [kept]"), kept: "old\n", free: "old\nfree\n" };

  for (const [shape, change] of Object.entries(CHANGES)) {
    scene(`meets the gates and freshness with ${shape}`, { files }, function* ({ run }) {
      const [, readonly, unread, , known] = yield* run(
        read("kept"),
        change("kept"),
        change("free"),
        read("free"),
        change("free"),
      );
      expect([readonly.text, unread.text, known.isError]).toEqual([
        expect.stringMatching(/^gate:/),
        expect.stringMatching(/^edit-guard: free exists but was not read/),
        false,
      ]);
    });
  }

  scene("meets the gates with a command", { files }, function* ({ run }) {
    const [refused] = yield* run(call("process", { action: "start", command: "rm ../kept", cwd: "sub" }));
    expect(refused.text).toMatch(/^gate:/);
  });

  it.each([
    { tool: "create_file", input: { owner: "a", repo: "b", path: "README.md", content: "" } },
    { tool: "ssh", input: { host: "a", command: "rm kept" } },
    { tool: "editor", input: { command: "view", path: "kept" } },
    { tool: "search", input: { path: "kept", text: "old" } },
    { tool: "swap", input: { path: "kept", edits: [{ oldText: "a", newText: "b" }], dryRun: true } },
    { tool: "subagent", input: { task: `Review this:\n${patch("kept")}\n${diff("kept")}` } },
    { tool: "lint", input: { path: "kept", content: "" }, isReadOnly: true },
  ])("is not taken to change a file here: $tool $input", (asked) => {
    expect(describeByShape({ id: "1", ...asked })).toEqual({ _tag: "Other" });
  });

  const others = () => ({ text: "1: old", isError: false });
  scene("opens the lines that it shows of a file that it names", { files, others }, function* ({ run }) {
    const outcomes = yield* run(call("view", { target: "free" }), edit("free", "free", "2"), edit("free", "old", "1"));
    expect(errors(outcomes)).toEqual([false, true, false]);
  });

  scene("that writes on another machine is refused nothing for this disk", { files }, function* ({ run, warnings }) {
    const put = (path: string) => call("put", { path, content: "new\n" });
    const outcomes = yield* run(put("free"), put("new"), put("new"), put("free"), put("kept"), write("free", ""));
    expect(errors(outcomes)).toEqual([true, false, false, false, false, true]);
    expect(warnings).toEqual([expect.stringMatching(/put succeeded but left no file here.* Undo/)]);
  });

  scene(
    "that replaces write takes its siblings along, but no call that its host describes",
    { files },
    function* ({ run }) {
      const belay = yield* Belay;
      const before = (id: string, more = {}) => belay.beforeCall({ id, ...write(id, ""), ...more });
      yield* run();
      yield* before("new");
      yield* belay.afterCall("new", { text: "Done.", isError: false });
      const described = yield* before("kept", { does: { _tag: "Write", path: "kept", content: "" } });
      const sibling = yield* belay.beforeCall({ id: "2", ...edit("kept", "old", "new") });
      expect([described._tag, sibling._tag]).toEqual(["Block", "Allow"]);
    },
  );

  let act = () => {};
  const acting = () => (act(), { text: "Done.", isError: false });
  scene(
    "teaches nothing of the spelling that it did not write",
    { files, others: acting },
    function* ({ run, disk, path }) {
      const keepsTheAt = () => (act = () => disk.write(path("@new"), "new\n"));
      expect(errors(yield* run(keepsTheAt, call("put", { path: "@new", content: "new\n" }), write("new", "")))).toEqual(
        [false, false],
      );
    },
  );

  scene(
    "is audited after a command that in a shell would only read",
    { files, others: acting },
    function* ({ run, disk, path }) {
      const [ran] = yield* run(() => (act = () => disk.write(path("kept"), "")), call("tasks", { command: "ls" }));
      expect(ran.text).toContain("gate: This call broke a module contract");
    },
  );

  scene("is guarded again once it writes here", { files, others: acting }, function* ({ run, disk, path }) {
    act = () => {};
    const put = (name: string) => call("put", { path: name, content: "new\n" });
    const writeHere = () => (act = () => disk.write(path("here"), "new\n"));
    expect(errors(yield* run(put("new"), writeHere, put("here"), put("free")))).toEqual([false, false, true]);
  });
});
