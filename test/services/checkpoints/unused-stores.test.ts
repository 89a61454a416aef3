import fs from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { isUnused } from "../../../src/domain/checkpoints/store/unused-store.ts";
import { diskProject, memoryProject } from "../../support/checkpoints.ts";
import { scratchDirectory, writeFiles } from "../../support/scratch.ts";

const DAY = 24 * 60 * 60 * 1000;
const STORES = "/home/user/.pi/agent/pi-belay";
const setting = (keepDays: number) => JSON.stringify({ belay: { snapshots: { keepDays } } });

/** A project that has a store, and a way to let a pi work in another one. */
async function withStore(keepDays = 30) {
  const project = memoryProject({ files: { ".env": "KEY=1", "/other/.git/HEAD": "" } });
  const owner = project.start([], { settings: { snapshots: { keepDays } } });
  await owner.run(project.edit("a", "1"));
  await owner.idle();
  const { store } = project;
  const isThereAfter = async (days: number) => {
    project.pass(days * DAY);
    // As if pi had been used every day meanwhile.
    project.disk.remove(`${STORES}/clock.json`);
    const other = project.start([], { launchDirectory: "/other", settings: { snapshots: { keepDays: 1 } } });
    await other.run();
    await other.idle();
    await other.stop();
    expect(other.warnings).toEqual([]);
    return JSON.stringify(project.disk.tree(STORES)).includes("KEY=1");
  };
  return { project, owner, store, isThereAfter };
}

describe("another project's store", () => {
  it("goes once nothing has used it for its own keepDays", async () => {
    const { project, owner, isThereAfter } = await withStore(10);
    await owner.stop();
    expect([await isThereAfter(9), await isThereAfter(2)]).toEqual([true, false]);
    expect(
      Object.keys(project.disk.tree(STORES)).filter((path) => !/^(?:other-|clock|\.gitignore|CACHEDIR)/.test(path)),
    ).toEqual([]);
  });

  it("stays while its process lives", async () => {
    const { owner, isThereAfter } = await withStore();
    expect(await isThereAfter(99)).toBe(true);
    owner.kill();
    expect(await isThereAfter(0)).toBe(false);
  });

  it.for([
    [30, { "/project/.pi/settings.json": setting(2), [`${STORES}/../settings.json`]: setting(3) }],
    [50, { "/project/.pi/settings.json": setting(50), [`${STORES}/../settings.json`]: setting(40) }],
    [60, { "/project/.pi/settings.json": setting(50), [`${STORES}/../settings.json`]: setting(60) }],
  ] as const)("that records no keepDays is kept for the longest that applies: %d days", async ([days, files]) => {
    const { project, owner, store, isThereAfter } = await withStore();
    await owner.stop();
    project.write(`${store}/format.json`, '{"version":1,"id":"abcdefgh","root":"/project"}');
    for (const [path, text] of Object.entries(files)) project.write(path, text);
    expect([await isThereAfter(days - 1), await isThereAfter(2)]).toEqual([true, false]);
  });

  it("stays while the settings that would decide cannot be understood", async () => {
    const { project, owner, store, isThereAfter } = await withStore();
    await owner.stop();
    project.write(`${store}/format.json`, '{"version":1,"id":"abcdefgh","root":"/project"}');
    project.write(".pi/settings.json", setting(500).slice(0, -1));
    expect(await isThereAfter(99)).toBe(true);
  });

  it("stays when a process marks it as used after it was first found unused", async () => {
    const { project, owner, store, isThereAfter } = await withStore();
    await owner.stop();
    const marked = project.text(`${store}/format.json`)!.replace(/"openedAt":\d+/, '"openedAt":9e12');
    project.disk.intercept = (_, path) => path.includes(".dropped-") && project.write(`${store}/format.json`, marked);
    expect(await isThereAfter(99)).toBe(true);
  });

  it("cannot be moved into a bin that was made before a process opened it", async () => {
    const { project, owner, store } = await withStore();
    await owner.stop();
    project.disk.makeDirectory(`${store}.dropped-abcdefgh`);
    await project.start().use((checkpoints) => checkpoints.revert([]));
    expect(project.disk.node(`${store}.dropped-abcdefgh`)).toBeUndefined();
  });

  it.for([1, 2, 3, 4, 6, 8, 10])("that is dropped at step %d of its opening is begun anew", async (step) => {
    const { project, owner, store } = await withStore();
    await owner.stop();
    const bin = `${store}.dropped-abcdefgh`;
    project.disk.makeDirectory(bin);
    let steps = 0;
    project.disk.intercept = (operation, path) => {
      if (operation !== "stat" && path.startsWith(store) && ++steps === step && project.disk.node(bin))
        project.disk.move(store, `${bin}/store`);
    };
    const agent = project.start();
    await agent.run(project.edit("a", "2"));
    expect([(await agent.undo()).status, project.text("a"), agent.warnings]).toEqual(["done", "1", []]);
  });

  it("whose writer cannot be asked is kept for 30 days at least", () => {
    const use = { keepDays: 1, modifiedAt: 1e12, recordedAt: 0, writers: [false, undefined] };
    expect([29, 31].map((days) => isUnused(use, 1e12 + days * DAY))).toEqual([false, true]);
  });
});

it("takes what was set aside or abandoned too, and nothing else that lies among the stores", async () => {
  const project = diskProject(scratchDirectory());
  onTestFinished(project.stopAll);
  const stores = `${project.agentDirectory}/pi-belay`;
  const format = '{"version":2,"id":"abcdefgh","keepDays":5}';
  const hash = "0123456789abcdef";
  const going = {
    [`old-${hash}/format.json`]: format,
    [`old-${hash}.damaged-17/objects/x`]: "",
    [`old-${hash}.new-abcdefgh/HEAD`]: "",
    [`old-${hash}.dropped-abcdefgh/store/objects/x`]: "",
  };
  const staying = {
    [`old-${hash}.backup/format.json`]: format,
    "notes/format.json": format,
    [`newer-${hash}/format.json`]: '{"version":4,"keepDays":5}',
    [`newer-${hash}.damaged-17/format.json`]: '{"version":4}',
    [`photos-${hash}/a.jpg`]: "",
    [`file-${hash}`]: "",
    [`lately-${hash}/format.json`]: format,
  };
  writeFiles(stores, { ...going, ...staying, [`${project.home}/far/format.json`]: format });
  project.sh(`cd ${stores}; ln -s ~/far linked-${hash}; ln -s ~/far old-${hash}/objects
    find . ~/far -exec touch -ht 202001010000 {} +; touch lately-${hash}/format.json`);
  const agent = project.start();
  await agent.run();
  await agent.idle();
  const left = fs
    .readdirSync(stores)
    .filter((name) => !name.startsWith("project-") && !["clock.json", ".gitignore", "CACHEDIR.TAG"].includes(name));
  expect(left.sort()).toEqual([...Object.keys(staying).map((path) => path.split("/")[0]!), `linked-${hash}`].sort());
  expect([fs.readdirSync(`${project.home}/far`), agent.warnings]).toEqual([["format.json"], []]);
});
