// The files and the conversation, moving together in real pi.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, it } from "vitest";
import { conversationOf, rewoundFrom } from "../../src/extension/pi/conversation.ts";
import { BELAY } from "../support/command.ts";
import { scratchEnvironment } from "../support/pi-process.ts";
import { piProject, write } from "../support/pi.ts";

async function twoRuns(settings = {}) {
  const project = piProject();
  const pi = await project.start({ settings });
  await pi.runAs("Keep", write("kept", "1"));
  const middle = pi.session.sessionManager.getLeafId()!;
  await pi.runAs("Zebra", write("dropped", "2"));
  const end = pi.session.sessionManager.getLeafId()!;
  const goTo = async (id: string) => {
    const first = pi.shown.length;
    await pi.session.navigateTree(id);
    return pi.shown.slice(first).join("\n");
  };
  return { project, pi, middle, end, goTo, files: () => fs.readdirSync(project.root).sort() };
}

it("restores the files on the way back and forward, and /redo reverses that", async () => {
  const { pi, middle, end, goTo, files } = await twoRuns({ ask: true });
  expect(await goTo(middle)).toContain("Restore the files too (1 file)\nKeep the files as they are");
  expect(files()).toEqual(["kept"]);
  await goTo(end);
  expect(files()).toEqual(["dropped", "kept"]);
  await pi.command("/redo --yes");
  expect(files()).toEqual(["kept"]);
});

it("shows both sides of a conflict, and changes nothing unless one is picked", async () => {
  const { project, pi, middle, end, goTo } = await twoRuns({ ask: true });
  project.write({ dropped: "mine" });
  pi.picks = undefined;
  expect(await goTo(middle)).toMatch(/now │ mine[^]*1 conflict\. Nothing was changed\.[^]*\/undo \w{8} takes back/);
  expect(project.text("dropped")).toBe("mine");
  await goTo(end);
  const picks = [1, 0];
  Object.defineProperty(pi, "picks", { get: () => picks[Number(pi.shown.at(-1)?.includes("Restore the files too"))] });
  await goTo(middle);
  expect(project.text("dropped")).toBeUndefined();
});

it("names the undo where nobody can be asked, and a bare /undo takes the run that was left", async () => {
  const { pi, middle, goTo, files } = await twoRuns();
  expect(await goTo(middle)).toMatch(
    /the files stayed as they were\.\n\/undo \w{8} takes back the 1 run that you left/,
  );
  expect(await pi.command("/checkpoints")).toMatch(/Left behind on other branches\n.*Zebra/);
  await pi.command("/undo --yes");
  expect(files()).toEqual(["kept"]);
});

it("brings the conversation back with the redo of a rewind, also after a restart", async () => {
  const { project, pi, files } = await twoRuns();
  await pi.command("/undo --yes --rewind");
  await pi.stop();
  const again = await project.start({ resume: true });
  expect(await again.command("/redo --yes")).toMatch(/^Redid checkpoint 2\.[^]*The conversation is back where it was/);
  await again.run();
  expect([files(), again.seen.conversation.includes("Zebra")]).toEqual([["dropped", "kept"], true]);
});

it("tells the model once of what the belay command undid, between prompts and between turns", async () => {
  const { project, pi } = await twoRuns();
  const undo = () =>
    execFileSync(process.execPath, [BELAY, "undo", "--yes"], {
      cwd: project.root,
      env: scratchEnvironment(project.home),
    });
  const notes = () => pi.seen.conversation.match(/The user undid checkpoint \d/g);
  undo();
  await pi.run();
  expect(notes()).toEqual(["The user undid checkpoint 2"]);
  await pi.run(undo, write("third", "3"));
  expect(notes()).toEqual(["The user undid checkpoint 2", "The user undid checkpoint 1"]);
});

it("reads the entries of undos and forks at version 1", async () => {
  const project = piProject();
  const stored = fs.readFileSync(new URL("../fixtures/session-undo-v1.jsonl", import.meta.url), "utf8");
  project.write({ [`${project.agentDirectory}/sessions/old.jsonl`]: stored.replaceAll("/project", project.root) });
  const ctx = (await project.start({ resume: true })).session.extensionRunner.createContext();
  expect(conversationOf(ctx)).toEqual({
    runs: [],
    left: ["r2aaaaaa", "r1aaaaaa"],
    undos: ["u1aaaaaa", "u1aaaaaa"],
    since: 1_700_000_000_000,
    promptsAfter: expect.any(Function),
  });
  expect(rewoundFrom(ctx, "u1aaaaaa")?.id).toBe("e4");
});
