// That something changed during a run does not make it the run's work.
import * as Effect from "effect/Effect";
import { describe, expect, it } from "vitest";
import type { RecordedStep } from "../../../src/domain/checkpoints/store/segments.ts";
import { Attribution, attributionLayer } from "../../../src/services/checkpoints/record/attribution.ts";
import type { RunLog } from "../../../src/services/checkpoints/store/run-log.ts";
import * as Layer from "effect/Layer";
import { NO_EVIDENCE } from "../../../src/domain/checkpoints/record/evidence.ts";
import { testCheckpointPorts } from "../../../src/layers/testing/checkpoint-ports.ts";
import { testFoundation } from "../../../src/layers/testing/foundation.ts";
import { storeLayer } from "../../../src/services/checkpoints/store/store.ts";
import { program, remarksOf, started } from "../../support/checkpoints.ts";

describe("what the user saves during a command", () => {
  it.for([
    ["cat a | grep x", []],
    ["sleep 9; touch b", []],
  ] as const)("stays, where that is %s", async ([command, remarks]) => {
    const { project, agent } = started({ a: "old", mine: "draft" });
    await agent.run(project.edit("a", "new"), { command, act: () => project.write("mine", "work") });
    expect([remarksOf(await agent.undo()), project.tree()]).toEqual([remarks, { a: "644 old", mine: "644 work" }]);
  });
});

it("walks nothing for a command that only reads", async () => {
  const { agent, disk, path } = started({ "deep/a": "" });
  await agent.beginRun();
  await agent.idle();
  const seen: Array<string> = [];
  disk.intercept = (_, touched) => void seen.push(touched);
  await agent.calls({ command: "git status", act: () => {} });
  expect(seen.filter((touched) => touched.startsWith(path("deep")))).toEqual([]);
});

describe("another conversation's work is not this one's", () => {
  it("for as long as its undo lasts", async () => {
    const { project, agent, disk, path } = started({ a: "1", b: "2" });
    const other = project.start();
    await other.run(program(() => ["a", "b"].forEach((name) => disk.remove(path(name)))));
    await other.undo();
    await other.idle();
    // The undo is made to have ended only now, and to have restored `b` while our command ran.
    disk.remove(path("b"));
    await agent.run(
      program(() => {
        project.write("b", "2");
        project.write("ours", "");
        for (const name of Object.keys(disk.tree(`${project.store}/journals`))) {
          const journal = `${project.store}/journals/${name}`;
          disk.write(journal, disk.text(journal)!.replace(/(?<="t":"undone","at":)[\d.]+/, "9e12"));
        }
      }),
    );
    await agent.undo();
    expect(project.tree()).toEqual({ a: "644 1", b: "644 2" });
  });

  it("while its program is still running, but a dead one's call claims nothing", async () => {
    const { project, agent } = started();
    const other = project.start();
    await other.beginRun();
    await other.begin(program(() => {}));
    await agent.run(program(() => project.write("built", "")));
    expect(remarksOf(await agent.undo())).toEqual(["unsure built"]);
    other.kill();
    expect((await agent.undo()).lines[1]).toBe("  removed   built");
  });
});

describe("a subagent", () => {
  const files = { ".gitignore": ".env", ".env": "old", a: "old" };

  it("works for the run that started it, and so do its own subagents", async () => {
    const { project, agent } = started(files);
    const before = project.tree();
    const childOf = (runs: Array<string>) => project.start([], { variables: { PI_BELAY_RUN: runs.at(-1)! } });
    const delegate = async () => {
      const child = childOf(agent.runs);
      const grandchild = () => childOf(child.runs).run(project.edit(".env", "new"), project.edit("/outside", "new"));
      await child.run(project.edit("a", "new"), program(grandchild));
    };
    await agent.run(program(delegate));
    expect(await agent.list(true)).toHaveLength(2);
    expect([remarksOf(await agent.undo()), project.tree(), project.text("/outside")]).toEqual([[], before, undefined]);
  });

  it("does not once that run has ended", async () => {
    const { project, agent } = started(files);
    await agent.run(program(() => project.write("ours", "")));
    const later = project.start([], { variables: { PI_BELAY_RUN: agent.runs[0]! } });
    await agent.run(program(() => later.run(project.edit("a", "new"))));
    await agent.undo("1");
    expect([project.text("ours"), project.text("a")]).toEqual([undefined, "new"]);
  });
});

describe("a formatter", () => {
  const LINES = "1\n2\n3\n4\n5\n6\n";

  it.for(["call", "run"] as const)("works for the run while the host handles the end of a %s", async (of) => {
    const { project, agent, replace } = started({ a: LINES, mine: "draft" });
    const format = async () => {
      await agent.use((c) => c.expectFormatters(of));
      replace("a", "x  =  1", "x = 1")();
      project.write("mine", "work");
      await agent.use((c) => c.endFormatters);
    };
    await agent.run(project.edit("a", LINES.replace("1", "x  =  1")), format, replace("a", "6", "user"));
    await agent.undo();
    expect([project.text("a"), project.text("mine")]).toEqual([LINES.replace("6", "user"), "work"]);
  });

  it("is not what the user did before the run's end", async () => {
    const { project, agent, replace } = started({ a: LINES });
    const atEnd = () => agent.use((c) => c.expectFormatters("run"));
    await agent.run(
      project.edit("a", LINES.replace("1", "x")),
      replace("a", "6", "user"),
      atEnd,
      replace("a", "x", "y"),
    );
    await agent.undo();
    expect(project.text("a")).toBe(LINES.replace("6", "user"));
  });
});

describe("pi's session files", () => {
  const header = (cwd: string) => `{"type":"session","version":3,"id":"x","timestamp":"t","cwd":"${cwd}"}\n`;

  it.for([
    ["talks/2030-01-02T03-04-05-678Z_x.jsonl", "/elsewhere", true],
    ["chat.jsonl", "/project", true],
    ["test/sample.jsonl", "/elsewhere", false],
  ] as const)("%s, begun in %s, is left alone: %s", async ([name, cwd, isLeft]) => {
    const { project, agent } = started({ [name]: header(cwd) });
    const grow = (line: string) => () => project.write(name, project.text(name) + line);
    await agent.run(program(grow("1\n")), { target: project.path(name), act: grow("2\n") }, project.edit("a", ""));
    await agent.undo("--all");
    expect(project.text(name)).toBe(header(cwd) + (isLeft ? "1\n2\n" : ""));
  });
});

it("does not remove a file that has become a conversation", async () => {
  const { project, agent } = started();
  await agent.run(project.edit("chat.jsonl", ""));
  project.write("chat.jsonl", '{"type":"session","cwd":"/project"}\n');
  await agent.undo("--force");
  expect(project.text("chat.jsonl")).toBeDefined();
});

it("gives the run a write that raised no event only if its time lies within one of the run's programs", async () => {
  const recorded: Array<string> = [];
  const step = ({ changes }: RecordedStep) => Effect.sync(() => void recorded.push(...changes.map(({ path }) => path)));
  const run = { step, drift: () => Effect.void } as unknown as RunLog;
  const { disk, layer } = testFoundation();
  const layers = attributionLayer.pipe(Layer.provide([storeLayer, testCheckpointPorts(disk)]), Layer.provide(layer));
  const attribution = await Effect.runPromise(Effect.provide(Effect.service(Attribution), layers));
  const clues = { caption: "", evidence: NO_EVIDENCE, endangered: [], shredded: [], named: [], readsMore: true };
  attribution.open("call", { run, clues, lookedAt: 99, startedAt: 100, endedAt: 200 });
  attribution.close("call", new Set());
  const differences = [50, 150, 200.9, 201].map((silentAt) => ({ path: `/${silentAt}`, silentAt }));
  await Effect.runPromise(attribution.absorb({ kind: "whole", from: 200, at: 300, until: 301, differences }));
  expect(recorded).toEqual(["/150", "/200.9"]);
});

describe("an undo is never silent", () => {
  it("and uses up no checkpoint where it changes nothing", async () => {
    const { project, agent } = started({ a: "main" });
    await agent.run(project.edit("first", "1"));
    await agent.run(project.edit("a", "agent"));
    project.write("a", "main");
    expect((await agent.undo()).lines).toEqual([
      "No file was changed. Nothing of checkpoint 2 is undone: its files are as they were before it.",
    ]);
    expect(project.text("first")).toBe("1");
    expect((await agent.undo()).lines[0]).toBe("Undid checkpoint 1.");
    project.write("a", "agent");
    expect([(await agent.undo()).lines[0], project.text("a")]).toEqual(["Undid checkpoint 2.", "main"]);
  });

  it("and builds nothing where a moved project was", async () => {
    const { project, agent, disk, path } = started({ "src/a": "1" });
    await agent.run(program(() => disk.remove(path("src/a"))));
    await agent.idle();
    disk.move(project.root, "/moved");
    expect((await agent.undo("--force")).lines[0]).toBe(
      "Cannot undo checkpoint 1: the project is no longer at /project. Nothing was changed.",
    );
    expect(disk.node(project.root)).toBeUndefined();
  });

  it("about a file that a script removed from an ignored directory that is over the budget", async () => {
    const { project, agent, disk, path } = started(
      { ".gitignore": "data", "data/deep/a": "1", "data/b": "2".repeat(2000) },
      { settings: { snapshots: { rescueMB: 0.001 } } },
    );
    await agent.run(project.edit("wanted", ""));
    await agent.run(program(() => disk.remove(path("data/deep/a"))));
    expect(remarksOf(await agent.undo())).toEqual([
      "missing data/deep/a (not captured, so cannot be restored: in an ignored directory that was left out)",
    ]);
    expect(project.text("wanted")).toBe("");
  });
});
