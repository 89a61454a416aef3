// Calls that run side by side share their walks, and that must neither lose a change nor claim the user's.
import { describe, expect, it } from "vitest";
import { type Deed, program, started } from "../../support/checkpoints.ts";

/** A project whose walk takes `milliseconds`, in a run that has its baseline. */
async function slow(milliseconds = 200) {
  const world = started({ a: "old", mine: "draft", slow: "" });
  const { agent, disk, path, project } = world;
  await agent.beginRun();
  await agent.idle();
  const walks = { count: 0, atEnd: (): unknown => undefined };
  disk.intercept = (_, touched) => {
    if (touched !== path("slow")) return;
    walks.count++;
    project.pass(milliseconds);
    walks.atEnd();
  };
  const touch = (name: string): Deed => ({ command: `touch ${name}`, act: () => project.write(name, "") });
  const undone = async () => {
    await agent.use((checkpoints) => checkpoints.endRun);
    await agent.undo();
    return project.tree();
  };
  return { ...world, walks, touch, undone };
}

const BEFORE = { a: "644 old", mine: "644 draft", slow: "644 " };
const WITH_WORK = { ...BEFORE, mine: "644 work" };

it("walks twice for five commands, and gives each what it wrote", async () => {
  const { agent, project, walks, touch, undone, path } = await slow();
  const deeds = [touch("1"), program(() => project.write("2", "")), touch("3"), touch("4"), touch("5")];
  const ends: Array<Awaited<ReturnType<typeof agent.begin>>> = [];
  for (const deed of deeds) ends.push(await agent.begin(deed));
  project.bePatient();
  const reported = await Promise.all(deeds.map((deed, index) => (deed.act(), ends[index]!())));
  expect(walks.count).toBe(2);
  expect(reported.map((files) => files.map((file) => file.path))).toEqual(
    ["1", "2", "3", "4", "5"].map((name) => [path(name)]),
  );
  expect(await undone()).toEqual(BEFORE);
});

describe("what the user saves before a command begins stays", () => {
  it.for([
    ["after as long as a walk takes", 100, 120],
    ["after a dialog, however slow the walk", 9000, 1000],
    ["at once, where a walk is quick", 6, 0],
  ] as const)("%s", async ([, walk, pause]) => {
    const { agent, project, touch, undone } = await slow(walk);
    const first = await agent.begin(touch("b"));
    project.pass(pause);
    project.write("mine", "work");
    const second = await agent.begin(program(() => {}));
    project.write("a", "new");
    await Promise.all([first(), second()]);
    expect(await undone()).toEqual(WITH_WORK);
  });

  it("right after the command before it has ended", async () => {
    const { agent, project, touch, undone } = await slow();
    await agent.calls(touch("b"));
    project.write("mine", "work");
    await agent.calls(program(() => project.write("a", "new")));
    expect(await undone()).toEqual(WITH_WORK);
  });
});

it("walks again for a command that ends while the shared walk is under way", async () => {
  const { agent, project, walks, touch, undone } = await slow();
  const [first, second] = [await agent.begin(touch("b")), await agent.begin(program(() => {}))];
  let late: Promise<unknown> | undefined;
  walks.atEnd = () => {
    walks.atEnd = () => {};
    project.write("a", "new");
    late = second();
  };
  await first();
  await late;
  expect(await undone()).toEqual(BEFORE);
});
