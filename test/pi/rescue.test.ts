import { once } from "node:events";
import { describe, expect, it } from "vitest";
import { bash, piProject } from "../support/pi.ts";

const ROWS = "row\n".repeat(1000);
const FILES = { ".gitignore": "data/\n", "data/rows.csv": ROWS };
const REMOVAL = bash("rm -rf data");

it("brings back an ignored directory that a command removed, and asks nothing", async () => {
  const project = piProject(FILES);
  const pi = await project.start({ settings: { ask: true } });
  await pi.run(REMOVAL);
  expect([project.text("data/rows.csv"), pi.shown]).toEqual([undefined, []]);
  await pi.command("/undo --yes");
  expect(project.text("data/rows.csv")).toBe(ROWS);
});

describe("past the budget", () => {
  const start = async (settings = {}, mode: "rpc" | "tui" = "rpc") => {
    const project = piProject(FILES);
    return { project, pi: await project.start({ mode, settings: { snapshots: { rescueMB: 0.001 }, ...settings } }) };
  };
  const question = expect.stringMatching(/^Run this command without undo\?\n +rm -rf data\ndata cannot be saved/);

  it("runs the command after a yes, and undo names the loss", async () => {
    const { project, pi } = await start({ ask: true });
    const [outcome] = await pi.run(REMOVAL);
    expect([outcome?.isError, project.text("data/rows.csv"), pi.shown]).toEqual([false, undefined, [question]]);
    expect(await pi.command("/undo --yes")).toMatch(/missing +data/);
  });

  it("refuses it after a no", async () => {
    const { project, pi } = await start({ ask: true });
    pi.confirms = false;
    const [outcome] = await pi.run(REMOVAL);
    expect(outcome).toEqual({ isError: true, text: expect.stringContaining("The user did not agree") });
    expect([project.text("data/rows.csv"), pi.shown]).toEqual([ROWS, [question]]);
  });

  it.for([
    ["a stray Enter", 0, ROWS],
    ["Escape", undefined, ROWS],
    ["a yes", 1, undefined],
  ] as const)("asks in the terminal by default, and heeds %s", async ([, picks, left]) => {
    const { project, pi } = await start({}, "tui");
    pi.picks = picks;
    await pi.run(REMOVAL);
    expect([project.text("data/rows.csv"), pi.shown]).toEqual([left, [question]]);
  });

  it("refuses it for an RPC client that has not asked for questions, and names the settings", async () => {
    const { project, pi } = await start();
    const [outcome] = await pi.run(REMOVAL);
    expect(outcome).toEqual({ isError: true, text: expect.stringMatching(/rescueMB.*exclude/) });
    expect([project.text("data/rows.csv"), pi.shown]).toEqual([ROWS, []]);
  });

  it.for(["the run is aborted", "the time is up"])("takes the question away and runs nothing when %s", async (end) => {
    const { project, pi } = await start({ ask: true, askSeconds: end === "the time is up" ? 0.01 : 600 });
    let isWithdrawn = false;
    pi.confirms = async (signal) => {
      const withdrawn = once(signal!, "abort");
      if (end === "the run is aborted") void pi.session.abort();
      await withdrawn;
      isWithdrawn = true;
      // An answer that comes too late counts for nothing.
      return true;
    };
    const [outcome] = await pi.run(REMOVAL);
    expect([outcome?.isError, isWithdrawn, project.text("data/rows.csv")]).toEqual([true, true, ROWS]);

    pi.confirms = true;
    await pi.run(REMOVAL);
    expect([project.text("data/rows.csv"), pi.shown]).toEqual([undefined, [question, question]]);
  });
});
