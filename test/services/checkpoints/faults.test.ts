// Each operation on the disk, in turn, fails or is the last of its process.
import { describe, expect, it } from "vitest";
import { isTemporaryName } from "../../../src/domain/checkpoints/entry.ts";
import { fileError } from "../../../src/layers/testing/memory-disk.ts";
import { memoryProject, program } from "../../support/checkpoints.ts";

const lines = (second: string, last: string) => `1\n${second}\n3\n4\n${last}\n`;
const FILES = { edited: lines("2", "5"), "gone/deep": "deep\n", swapped: "file\n", "locked/a": "a\n" };
const WRITES = new Set(["write", "append", "rename", "makeDirectory", "makeLink"]);

type Project = ReturnType<typeof memoryProject>;

const FAULTS = {
  "no space": (operation: string, path: string) => WRITES.has(operation) && fileError("NoSpace", path, "no space left"),
  "no permission": (_: string, path: string) => fileError("NoPermission", path, "permission denied"),
  death: () => new Error("killed"),
};

/** A refusal of permission is for one operation; a full disk and death last. */
function inject({ disk }: Project, kind: keyof typeof FAULTS, index: number) {
  const state = { seen: 0, hasStruck: false };
  disk.intercept = (operation, path) => {
    const fault = FAULTS[kind](operation, path);
    if (fault === false || state.seen++ < index || (state.hasStruck && kind === "no permission")) return;
    state.hasStruck = true;
    throw fault;
  };
  return state;
}

function setUp() {
  const project = memoryProject({ files: FILES });
  const { disk, path } = project;
  disk.setMode(path("locked"), 0o555);
  const command = program(() => {
    for (const name of ["gone", "swapped", "locked/a"]) disk.remove(path(name));
    disk.write(path("swapped/inner"), "inner\n");
    disk.makeLink(path("link"), "edited");
  });
  return { project, original: project.tree(), deeds: [project.edit("edited", lines("agent", "5")), command] };
}

describe.for(["no space", "no permission", "death"] as const)("with %s", (kind) => {
  it("at any point of an undo, every file is whole, and a second undo finishes it", async () => {
    for (let index = 0; ; index++) {
      const { project, original, deeds } = setUp();
      const first = project.start();
      await first.run(...deeds);
      await first.idle();
      project.write("edited", lines("agent", "user"));
      const [old, wanted] = [project.tree(), { ...original, edited: `644 ${lines("2", "user")}` }] as Array<
        Record<string, string>
      >;

      const fault = inject(project, kind, index);
      const outcome = await first.undo().catch(() => undefined);
      await first.stop().catch(() => undefined);
      project.disk.intercept = undefined;
      first.kill();
      if (outcome?.status === "done") expect(project.tree(), `operation ${index}`).toEqual(wanted);
      for (const [name, state] of Object.entries(project.tree())) {
        if (state.endsWith("directory") || (kind === "death" && isTemporaryName(name.split("/").at(-1)!))) continue;
        expect([old![name], wanted![name]], `${name} at operation ${index}`).toContain(state);
      }

      const second = project.start(first.runs);
      expect((await second.undo()).status, `operation ${index}`).toMatch(/done|nothing/);
      expect(project.tree(), `operation ${index}`).toEqual(wanted);
      await second.undo("pre-undo-1");
      expect(project.tree(), `reversal at operation ${index}`).toEqual(old);
      await second.stop();
      if (!fault.hasStruck) return expect(index).toBeGreaterThan(10);
    }
  });

  it("at any point of a capture, no file is harmed, and undo gives only states that there were", async () => {
    for (let index = 0; ; index++) {
      const { project, original, deeds } = setUp();
      const first = project.start();
      await first.list();
      const calls = await Promise.all(deeds.map(first.callOf));
      const fault = inject(project, kind, index);
      const run = async () => {
        await first.beginRun();
        for (const [n, call] of calls.entries()) {
          await first.use((c) => c.beginCall(call));
          if (kind === "death" && fault.hasStruck) return;
          deeds[n]!.act();
          await first.use((c) => c.endCall(call));
        }
        await first.use((c) => c.endRun);
        await first.idle();
      };
      await (kind === "death" ? run().catch(() => undefined) : run());
      await first.stop().catch(() => undefined);
      project.disk.intercept = undefined;
      first.kill();
      if (kind === "no space") expect(first.warnings.length, `operation ${index}`).toBeLessThanOrEqual(1);

      const changed = project.tree();
      const second = project.start(first.runs);
      const { status } = await second.undo("--force");
      const after = project.tree();
      if (status !== "done") expect(after).toEqual(changed);
      for (const name of Object.keys({ ...original, ...after })) {
        expect([original[name], changed[name]], `${name} at operation ${index}`).toContain(after[name]);
      }
      await second.stop();
      if (!fault.hasStruck) return expect([index > 10, after]).toEqual([true, original]);
    }
  });
});

it("takes a git that does not answer for a project without a repository", async () => {
  const project = memoryProject({ files: { ".git/HEAD": "", a: "1" } });
  const agent = project.start();
  await agent.run(program(() => project.write("a", "2")));
  expect([(await agent.undo()).status, project.text("a"), agent.warnings]).toEqual(["done", "1", []]);
});
