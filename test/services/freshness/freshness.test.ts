import { describe, expect } from "@effect/vitest";
import { call, edit, numberedLines, read, write } from "../../support/calls.ts";
import { errors, scene } from "../../support/scene.ts";

describe("freshness", () => {
  const files = { "a.txt": numberedLines(100) };

  scene("shows a small change, which counts from the next message", { files }, function* ({ run, disk, path }) {
    const change = edit("a.txt", "line 7\n", "seven\n");
    const format = () => disk.write(path("a.txt"), numberedLines(100).replace("line 50\n", "fifty\n"));
    const [, first, second, retry] = yield* run(read("a.txt"), format, [change, change], write("a.txt", "new\n"));
    expect(first.text).toBe(
      "edit-guard: a.txt changed since you read it (call #1). The whole change is below and counts as a read: keep it in mind and try again.\n" +
        "@@ -48,5 +48,5 @@\n line 48\n line 49\n-line 50\n+fifty\n line 51\n line 52",
    );
    expect(second.text).toMatch(/changed since you read it \(call #1\)\. A result of this same message shows it/);
    expect(retry.isError).toBe(false);
  });

  scene("asks for a read after a large change", { files }, function* ({ run, disk, path }) {
    const [, stale] = yield* run(read("a.txt"), () => disk.write(path("a.txt"), "other\n"), write("a.txt", "x"));
    expect(stale.text).toBe(
      "edit-guard: a.txt changed since you read it (call #1). Read it again, then make the change.",
    );
  });

  scene("names the unread lines where they are after an edit", { files }, function* ({ run }) {
    const [, , early, , late] = yield* run(
      read("a.txt", { offset: 11, limit: 80 }),
      edit("a.txt", "line 20\n", "a\nb\nc\n"),
      write("a.txt", "x"),
      [read("a.txt", { limit: 10 })],
      write("a.txt", "x"),
    );
    expect(early.text).toBe(
      "edit-guard: write would replace all of a.txt, but you have seen only part of it. Lines still unread: 1-10, 93-102. Read them (offset=1), or use edit.",
    );
    expect(late.text).toContain("Lines still unread: 93-102.");
  });

  scene(
    "lets an edit, but no rewrite, rest on an edit whose read has left the context",
    { files },
    function* ({ run, compact }) {
      const outcomes = yield* run(
        read("a.txt"),
        edit("a.txt", "line 7\n", "7\n"),
        () => compact(1),
        edit("a.txt", "line 8\n", "8\n"),
        write("a.txt", "x"),
      );
      expect(errors(outcomes)).toEqual([false, false, false, true]);
    },
  );

  scene(
    "guards lsp_fix only when it writes, and a tool that the settings add",
    {
      files,
      settings: { freshness: { tools: { patch: { pathField: "file" }, write: false } } },
    },
    function* ({ run }) {
      const outcomes = yield* run(
        call("lsp_fix", { path: "a.txt" }),
        call("lsp_fix", { path: "a.txt", write: true }),
        call("patch", { file: "a.txt" }),
        write("a.txt", "x"),
      );
      expect(errors(outcomes)).toEqual([false, true, true, false]);
    },
  );

  for (const [platform, spelling] of [
    ["darwin", "A.TXT"],
    ["win32", "c:\\Project\\A.txt"],
  ] as const) {
    scene(`knows a file in any letter case on ${platform}`, { files, platform }, function* ({ run }) {
      expect(errors(yield* run(write(spelling, "x"), read(spelling), write("a.txt", "x")))).toEqual([
        true,
        false,
        false,
      ]);
    });
  }
});
