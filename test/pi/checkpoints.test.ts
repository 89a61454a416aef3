import { expect, it } from "vitest";
import { treeOf } from "../support/checkpoints.ts";
import { bash, edit, piProject, read, write } from "../support/pi.ts";

it("takes back a batch of edits and commands around the user's edit, and tells the model", async () => {
  const project = piProject({ "list.txt": "a\nb\nc\nd\ne\n", "old/note.txt": "note\n" });
  const pi = await project.start();
  await pi.run(read("list.txt"), [edit("list.txt", "a", "A"), bash("mv old new"), write("new.txt", "1\n")]);
  project.write({ "list.txt": "A\nb\nc\nd\nmine\n" });
  expect(await pi.command("/undo")).toMatch(/merged +list\.txt[^]*\/redo reverses this/);
  expect(Object.keys(treeOf(project.root)).sort()).toEqual(["list.txt", "old", "old/note.txt"]);
  expect(project.text("list.txt")).toBe("a\nb\nc\nd\nmine\n");
  await pi.run();
  expect(pi.seen.conversation).toContain(
    "edit-guard: The user undid checkpoint 1. These paths changed, so read them again before you rely on them: list.txt, new.txt, new/note.txt, old/note.txt",
  );
});

it("takes the conversation back after the files", async () => {
  const pi = await piProject().start();
  await pi.run(write("regret.txt", "1"));
  await pi.command("/undo --yes");
  expect(await pi.command("/undo 1 --rewind")).toBe(
    "Nothing to undo: checkpoint 1 is undone already.\nThe conversation is back before that prompt.",
  );
  await pi.run();
  expect(pi.seen.conversation).not.toContain("regret.txt");
});

it("reverses an undo after a rewind to the very start and a restart", async () => {
  const project = piProject();
  const first = await project.start();
  await first.run(bash("echo work > work.txt"));
  await first.command("/undo --yes --rewind");
  expect(project.text("work.txt")).toBeUndefined();
  await first.stop();
  const pi = await project.start({ resume: true });
  expect(await pi.command("/checkpoints")).toContain("pre-undo-1");
  await pi.command("/undo pre-undo-1 --yes");
  expect(project.text("work.txt")).toBe("work\n");
});

it("lists the runs that changed a path, and points a new conversation to the last one's work", async () => {
  const project = piProject();
  const pi = await project.start();
  for (const name of ["Apple", "Birch"]) await pi.runAs(name, write(`${name}.txt`, "1"));
  expect((await pi.command("/checkpoints -- Apple.txt")).match(/Apple|Birch/g)).toEqual(["Apple"]);
  await pi.stop();
  expect(await (await project.start()).command("/undo")).toMatch(
    /earlier conversation is "Birch"\. \/undo \w{8} takes/,
  );
});

it("tells in /guard log which part refused which call, and why", async () => {
  const pi = await piProject({ "src/MODULE.md": "---\nreadonly: [rates]\n---\n", "notes.md": "mine" }).start();
  await pi.run(write("src/rates", "1"), write("notes.md", "gone"), write("free", "1"));
  expect((await pi.command("/guard log")).split("\n")).toEqual([
    expect.stringMatching(/^\d\d:\d\d:\d\d {2}gates refused write src\/rates: .*readonly/),
    expect.stringMatching(/freshness refused write notes\.md: .*read/),
  ]);
});
