import { describe, expect } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { Checkpoints } from "../../../src/services/checkpoints/checkpoints.ts";
import { Belay } from "../../../src/services/pipeline/belay.ts";
import { bash, call, edit, numberedLines, read, write } from "../../support/calls.ts";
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

describe("shown lines", () => {
  const files = { a: numberedLines(100) };
  const others = () => ({ text: "7:line 7\n", isError: false });
  const grep = bash("grep -n 7 a | head -1");
  const userChange = numberedLines(100).replace("line 50\n", "mine\n");

  scene("do not hide the user's change from other edits", { files, others }, function* ({ run, disk, path }) {
    const far = edit("a", "line 90\n", "90\n");
    const change = () => disk.write(path("a"), userChange);
    const [, , near, first, retry] = yield* run(read("a"), change, grep, edit("a", "line 7\n", "7\n"), far, far);
    expect(first.text).toMatch(/changed since you read it \(call #1\)[^]*\+mine/);
    expect(errors([near, retry])).toEqual([false, false]);
  });

  scene("do not hide that the user put the file back", { files, others }, function* ({ run, disk, path }) {
    const putBack = () => disk.write(path("a"), files.a);
    const outcomes = yield* run(read("a"), write("a", "new\n"), putBack, grep, write("a", "newer\n"));
    expect(outcomes[3].text).toContain("changed since you read it (call #2)");
  });

  scene("earn no diff, which would show more", { files, others }, function* ({ run, disk, path }) {
    const outcomes = yield* run(grep, () => disk.write(path("a"), userChange), edit("a", "line 7\n", "7\n"));
    expect(outcomes[1].text).toMatch(/Read it again, then make the change\.$/);
  });

  scene("open a patch to those lines alone, also through its move", { files, others }, function* ({ run, disk, path }) {
    const belay = yield* Belay;
    yield* run(grep);
    const patch = function* (id: string, line: number, to: string) {
      const steps = [
        { _tag: "Edit", path: "a", replacements: [{ oldText: `line ${line}\n`, newText: "new\n" }] },
        { _tag: "Move", path: "a", to },
      ] as const;
      yield* belay.beginTurn();
      return (yield* belay.beforeCall({ id, tool: "patch", input: {}, does: { _tag: "Patch", patch: steps } }))._tag;
    };
    expect([yield* patch("far", 90, "b"), yield* patch("near", 7, "b")]).toEqual(["Block", "Allow"]);
    disk.remove(path("a"));
    disk.write(path("b"), files.a.replace("line 7\n", "new\n"));
    yield* belay.afterCall("near", { text: "", isError: false });
    yield* belay.beginTurn();
    const next = [edit("b", "new", "newer"), edit("b", "line 90\n", "90\n"), write("a", "again\n")];
    const verdicts = yield* Effect.forEach(next, (one, index) => belay.beforeCall({ id: `${index}`, ...one }));
    expect(verdicts.map(({ _tag }) => _tag)).toEqual(["Allow", "Block", "Allow"]);
  });
});

describe("a command of the agent's", () => {
  let act = (): unknown => undefined;
  const options = { files: { a: numberedLines(9) }, others: () => (act(), { text: "", isError: false }) };

  scene(
    "carries nothing over from a read that has left the context",
    options,
    function* ({ run, compact, disk, path }) {
      act = () => disk.move(path("a"), path("b"));
      const outcomes = yield* run(read("a"), bash("mv a b"), () => compact(1), edit("b", "line 1", "1"));
      expect(outcomes[2].text).toContain("b exists but was not read");
    },
  );

  scene("does not cover what the user changed before it", options, function* ({ run, disk, path }) {
    act = () => disk.write(path("a"), `top\n${disk.text(path("a"))}`);
    const outcomes = yield* run(read("a"), () => act(), bash("format"), edit("a", "line 1", "1"));
    expect(outcomes[2].text).toContain("changed since you read it");
  });

  scene(
    "that plainly writes elsewhere does not cover a change made meanwhile",
    options,
    function* ({ run, disk, path }) {
      act = () => disk.write(path("a"), `top\n${disk.text(path("a"))}`);
      const outcomes = yield* run(read("a"), bash("touch b"), edit("a", "line 1", "1"));
      expect(outcomes[2].text).toContain("changed since you read it");
    },
  );
});

describe("a known file that is gone", () => {
  const files = { a: "1\n" };

  scene("is made again only by a retry in a later message", { files }, function* ({ run, disk, path }) {
    const again = write("a", "2\n");
    const outcomes = yield* run(read("a"), () => disk.remove(path("a")), [again, again], again);
    expect(errors(outcomes)).toEqual([false, true, true, false]);
    expect(outcomes[1].text).toContain("a was removed or moved since you read it (call #1)");
  });

  scene("may be written once a read has found it missing", { files }, function* ({ run, disk, path }) {
    const outcomes = yield* run(read("a"), () => disk.remove(path("a")), read("a"), write("a", "2\n"));
    expect(errors(outcomes)).toEqual([false, true, false]);
  });

  scene("may be written after an undo removed it, that once", {}, function* ({ run, runs, disk, path }) {
    yield* run(write("a", "1\n"));
    yield* (yield* Checkpoints).undo({ runs }, { yes: true });
    expect(disk.text(path("a"))).toBeUndefined();
    expect(errors(yield* run(write("a", "2\n")))).toEqual([false]);
    expect(errors(yield* run(() => disk.remove(path("a")), write("a", "3\n")))).toEqual([true]);
  });

  scene("is refused to one script, and not to the next", { files }, function* ({ run, disk, path }) {
    const belay = yield* Belay;
    yield* run(read("a"), () => disk.remove(path("a")));
    const inScript = function* (id: string) {
      yield* belay.beginTurn();
      yield* belay.beforeCall({ id, tool: "codemode", input: { code: id } });
      return (yield* belay.beforeCall({ id: `${id}/1`, parentId: id, ...write("a", "2\n") }))._tag;
    };
    expect([yield* inScript("first"), yield* inScript("second")]).toEqual(["Block", "Allow"]);
  });
});

describe("the diff in a refusal", () => {
  const ignores = { ".git/info/exclude": "mine.txt\n", ".gitignore": "local/\n*.conf\n!shared.conf\n" };
  const HELD = [
    ".env",
    "web/.env.local",
    "a.pem",
    "tls.key",
    "local/a",
    "app.conf",
    "mine.txt",
    ".git/config",
    "/etc/a",
  ];
  for (const name of ["a.txt", "shared.conf", ...HELD]) {
    const isHeld = HELD.includes(name);
    scene(`${isHeld ? "leaves out" : "shows"} ${name}`, { files: ignores }, function* ({ run, disk, path }) {
      const typeKey = () => disk.write(path(name), "PORT=1\nKEY=secret\n");
      const [, refused] = yield* run(write(name, "PORT=1\nKEY=\n"), typeKey, edit(name, "PORT=1", "PORT=2"));
      expect([refused.isError, refused.text.includes("secret")]).toEqual([true, !isHeld]);
    });
  }
});

describe("a file with the same bytes as a known one", () => {
  const files = { a: numberedLines(9), twin: numberedLines(9), other: "other\n" };

  scene("is known for as long as that is", { files }, function* ({ run, compact }) {
    expect(errors(yield* run(read("a"), edit("twin", "line 2", "2")))).toEqual([false, false]);
    compact(1);
    expect(errors(yield* run(write("twin", "")))).toEqual([true]);
  });

  scene("is known no better than that", { files }, function* ({ run }) {
    const outcomes = yield* run(
      [read("a", { limit: 3 }), write("twin", "")],
      write("twin", ""),
      read("a"),
      write("twin", ""),
    );
    expect(errors(outcomes)).toEqual([false, true, true, false, false]);
  });

  scene("has still changed if the user copied that over it", { files }, function* ({ run, disk, path }) {
    const copy = () => disk.write(path("other"), files.a);
    const outcomes = yield* run(read("a"), read("other"), copy, write("other", ""));
    expect(outcomes[2].text).toContain("changed since you read it");
  });
});

describe("a file that is not UTF-8", () => {
  const files = { a: Buffer.from("caf\u00E9\nplain\n", "latin1"), b: "kept \uFFFD\nplain\n" };

  scene("is kept from a call that would destroy its characters", { files }, function* ({ run }) {
    const [, , ...outcomes] = yield* run(
      [read("a"), read("b")],
      [edit("a", "plain", "new"), write("a", "caf\uFFFD\n"), edit("b", "plain", "new"), write("a", "café\n")],
    );
    expect(errors(outcomes)).toEqual([true, true, false, false]);
    expect(outcomes[0].text).toMatch(/^edit-guard: a is not UTF-8, .*LC_ALL=C sed -i/);
  });
});

scene(
  "rtk's grep opens its lines, though it strips their indentation and shortens the path",
  {
    files: { "src/a/b/c.ts": "f() {\n  const limit = 10;\n  return limit;\n}\n" },
    others: () => ({ text: "1 matches in 1 files:\n\nsrc/.../b/c.ts:2:const limit = 10;", isError: false }),
  },
  function* ({ run }) {
    const [shown, other] = [edit("src/a/b/c.ts", "= 10", "= 20"), edit("src/a/b/c.ts", "return", "yield")];
    expect(errors(yield* run(bash("grep -n const src/a/b/c.ts"), other, shown))).toEqual([false, true, false]);
  },
);
