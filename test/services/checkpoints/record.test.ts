import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import { describe, expect, it } from "vitest";
import { fromBytes } from "../../../src/domain/text/text.ts";
import { fileError } from "../../../src/layers/testing/memory-disk.ts";
import { program, started } from "../../support/checkpoints.ts";

describe("the record of a call", () => {
  it("gives each change of a batch once, with its content", async () => {
    const { project, agent, disk, path } = started({ a: "a0", b: "b0" });
    const shell = program(() => (project.write("b", "b1"), disk.makeLink(path("d/l"), "a")));
    const reported = await agent.calls(
      shell,
      project.edit("a", "a1"),
      program(() => undefined),
    );
    expect(reported.map((changes) => changes.map((change) => change.path))).toEqual([
      [path("b"), path("d/l")],
      [path("a")],
      [],
    ]);
    const [b, link] = reported[0]!;
    const bytes = await Effect.runPromise(Effect.all([b!.before!.bytes, b!.after!.bytes, link!.after!.bytes]));
    expect(bytes.map((content) => fromBytes(content!))).toEqual(["b0", "b1", "a"]);
  });

  it("is empty without a beginning", async () => {
    const { project, agent } = started();
    const call = await agent.callOf(project.edit("a", "1"));
    expect(await agent.use((c) => c.endCall(call))).toEqual([]);
  });

  it("is made with checkpoints off, and can be put back, though no run is kept", async () => {
    const { project, agent } = started({ a: "old" }, { settings: { snapshots: { enabled: false } } });
    await agent.beginRun();
    const [changes] = await agent.calls(program(() => project.write("a", "breach")));
    expect(await agent.use((c) => c.revert(changes!))).toEqual({ paths: [project.path("a")], savedAs: "pre-undo-1" });
    expect([project.text("a"), (await agent.undo()).status]).toEqual(["old", "nothing"]);
    await agent.undo("pre-undo-1");
    expect(project.text("a")).toBe("breach");
  });

  it("makes no checkpoint of what was put back", async () => {
    const { project, agent } = started({ a: "old" });
    await agent.beginRun();
    const [changes] = await agent.calls(program(() => project.write("a", "breach")));
    await agent.use((c) => c.revert(changes!));
    expect((await agent.list())[0]).toBe("No checkpoints in this conversation.");
  });

  it("tells a searcher whether anything has changed, where it can tell", async () => {
    const { project, agent, path } = started({ ".gitignore": ".next/", ".next/a": "", a: "" });
    const look = (name: string) => agent.use((c) => c.look(path(name)));
    expect(await look(".")).toBeUndefined();
    await agent.run(() => agent.idle());
    const first = await look(".");
    expect([await look("a"), await look(".next/a"), await look("/elsewhere")]).toEqual([first, undefined, undefined]);
    project.write("a", "user");
    expect(await look(".")).toBeGreaterThan(first!);
  });

  it("shows a status while it waits for the first snapshot, and can be interrupted", async () => {
    const { project, agent } = started({ a: "1" });
    const call = await agent.callOf(program(() => undefined));
    const shown = await agent.use((c) =>
      Effect.gen(function* () {
        const waiting = yield* Effect.forkChild(c.beginCall(call), { startImmediately: true });
        const status = [...agent.status.values()];
        yield* Fiber.interrupt(waiting);
        return [status, [...agent.status.values()], yield* c.endCall(call)];
      }),
    );
    expect(shown).toEqual([["Taking the first snapshot of the project…"], [undefined], []]);
    expect((await agent.calls(program(() => project.write("a", "2"))))[0]).toHaveLength(1);
  });

  it("keeps a file that it could not read, and says so", async () => {
    const { project, agent, disk, path } = started({ secret: "s" });
    disk.intercept = (operation, at) => {
      if (operation === "read" && at === path("secret")) throw fileError("NoPermission", at, "permission denied");
    };
    await agent.run(program(() => ((disk.intercept = undefined), disk.setMode(path("secret"), 0o600))));
    expect((await agent.undo()).lines[1]).toBe("  kept      secret (not captured, so cannot be restored: unreadable)");
    expect(project.text("secret")).toBe("s");
  });
});

describe("reports", () => {
  it("list the checkpoints in 76 columns, and show a diff", async () => {
    const { project, agent, disk, path } = started({ a: "old\n", tool: "" });
    await agent.runAs(
      "Only look",
      program(() => undefined),
    );
    await agent.runAs(
      `Make \u001b[2J it\nso. ${"Very ".repeat(30)}`,
      project.edit("a", "new\n"),
      project.edit("bin", "\0"),
      program(() => disk.setMode(path("tool"), 0o755)),
    );
    const other = project.start();
    await other.runAs("Elsewhere", project.edit("b", "1"));
    expect(await agent.list(true)).toEqual([
      "Checkpoints",
      "  1  Jan  2 03:04  Make \\u001b[2J it so. Very Very Very V…  (3 files, +1 -1)",
      "Other conversations",
      `  ${other.runs[0]}  Jan  2 03:04  Elsewhere  (1 file, +1)`,
    ]);
    expect((await agent.diff("1")).slice(1)).toEqual([
      "--- a/a",
      "+++ b/a",
      "@@ -1 +1 @@",
      "-old",
      "+new",
      "bin: binary, 0 B became 1 B",
      "tool: was a file of mode 644, became a file of mode 755",
    ]);
    expect(await agent.diff("7")).toEqual(["There is no checkpoint 7. /checkpoints lists them."]);
    expect(await agent.summary()).toEqual([
      "1 checkpoint",
      expect.stringMatching(/^store: \/home\/user\/\.pi\/agent\/pi-belay\/project-\w{16} \([\d.]+ KB\), for snapshots/),
      "not covered for shell commands: .git, files over 50 MB, paths outside the project",
      expect.stringMatching(/^rescued even so: up to 200 MB that a command plainly .* but not caches/),
    ]);
  });
});
