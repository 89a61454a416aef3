// Random histories among things that change by themselves or that we cannot save: a log, databases with companions,
// an ignored directory, and a second conversation that works and undoes.
import { expect } from "vitest";
import { type Deed, type Driver, program } from "./checkpoints.ts";
import type { Playground } from "./histories.ts";
import { seeded } from "./random.ts";

const DATABASES = ["ignored.db", "tracked.db", "data/deep.db"];
const SUFFIXES = ["", "-wal", "-shm"];
const contentOf = (state: string | undefined) => /^\d+ (?!directory$)(.*)$/s.exec(state ?? "")?.[1];

/** Rescue's budget holds a few of the files in `data`, and not all. */
export const LIVE_SETTINGS = { snapshots: { rescueMB: 150 / 2 ** 20 } };

export async function playLiveHistory(seed: number, ground: Playground, tally: Record<string, number>): Promise<void> {
  const random = seeded(seed);
  const count = (what: string) => (tally[what] = (tally[what] ?? 0) + 1);
  let stamps = 0;
  const text = (name: string) => contentOf(ground.tree()[name]);
  const filesIn = (directory: string) =>
    Object.keys(ground.tree()).filter(
      (name) => name.startsWith(`${directory}/`) && !name.includes(".db") && text(name) !== undefined,
    );
  const stateOf = (database: string) => SUFFIXES.map((suffix) => text(database + suffix)).join();
  const moments = new Set<string>();
  const noteMoments = () => DATABASES.forEach((database) => moments.add(`${database} ${stateOf(database)}`));

  const remove = (name: string) => name in ground.tree() && ground.remove(name);
  /** A transaction goes to the log, or the log is folded into the main file and closed. */
  const useDatabase = (database: string) => {
    const isClosed = random.chance(0.4) || text(database) === undefined;
    if (isClosed) ground.write(database, `\0main ${++stamps}`);
    for (const suffix of ["-wal", "-shm"]) {
      if (isClosed) remove(database + suffix);
      else ground.write(database + suffix, `\0${suffix} ${++stamps}`);
    }
  };
  let requests = 0;
  const server = () => {
    ground.write("dev.log", `${text("dev.log") ?? ""}request ${++requests}\n`);
    if (random.chance(0.5)) useDatabase(random.pick(DATABASES));
    noteMoments();
  };

  ground.write(".gitignore", "*.log\nignored.db*\ndata/\n");
  const surveys = Array.from({ length: 6 }, (_, n) => `survey ${n};`.padEnd(40));
  surveys.forEach((content, n) => ground.write(`data/${n % 2 ? "deep/" : ""}s${n}`, content));
  for (const name of ["src/a", "src/b"]) ground.write(name, `${name}\n`);
  DATABASES.forEach(useDatabase);
  server();
  const agents = [ground.start([]), ground.start([])];

  /** Each is a list of calls that keeps a copy of every survey in the project. */
  const deeds = (): Array<Deed> => {
    const [from, to, database] = [random.pick(filesIn("data")), `out/x${++stamps}`, random.pick(DATABASES)];
    const copy = () => ground.write(to, `${random.pick(["packed ", ""])}${text(from)}`);
    const source = random.pick(["src/a", "src/b", `src/n${stamps}`]);
    const made = random.pick(filesIn("out"));
    const move = (a: string, b: string) => () => (ground.write(b, ""), ground.remove(b), ground.move(a, b));
    const rest = filesIn("data");
    const choices: Array<Array<Deed> | false> = [
      [{ target: `${ground.root}/${source}`, act: () => ground.write(source, `edit ${stamps}\n`) }],
      [program(() => (ground.write(source, `program ${stamps}\n`), server()))],
      [{ command: "tail dev.log", act: server }],
      [{ command: `sqlite3 ${database} migrate`, act: () => useDatabase(database) }],
      [
        {
          command: `rm -f ${SUFFIXES.map((suffix) => database + suffix).join(" ")}`,
          act: () => SUFFIXES.forEach((suffix) => remove(database + suffix)),
        },
      ],
      from !== undefined && [{ command: `mkdir -p out; mv ${from} ${to}`, act: move(from, to) }],
      from !== undefined && [program(move(from, to))],
      from !== undefined && [program(() => (copy(), ground.remove(from)))],
      from !== undefined && [program(copy), program(() => ground.remove(from))],
      made !== undefined && [{ command: `mv ${made} ${to}`, act: move(made, to) }],
      rest.length > 0 && [
        { command: `tar cf ${to} data`, act: () => ground.write(to, rest.map(text).join()) },
        { command: `rm ${rest.join(" ")}`, act: () => rest.forEach(remove) },
      ],
    ];
    return random.pick(choices.filter((choice) => choice !== false));
  };

  const run = async (agent: Driver) => {
    await agent.beginRun();
    await agent.idle();
    for (let calls = 1 + random.below(3); calls > 0; calls--) {
      for (const deed of deeds()) await agent.calls(deed).then(noteMoments);
      if (random.chance(0.3)) server();
    }
    await agent.use((c) => c.endRun);
    await agent.idle();
  };

  const undo = async (agent: Driver, request: string) => {
    const before = ground.tree();
    const log = text("dev.log");
    const { status, lines, savedAs } = await agent.undo(request);
    await agent.idle();
    count(status);
    for (const why of ["only copy", "one moment", "live data"]) if (lines.join().includes(why)) count(why);
    if (status !== "done") expect(ground.tree()).toEqual(before);
    expect(text("dev.log")).toBe(log);
    for (const database of DATABASES) expect(moments, lines.join("\n")).toContain(`${database} ${stateOf(database)}`);
    const everything = Object.values(ground.tree()).join();
    for (const survey of surveys) expect(everything, lines.join("\n")).toContain(survey);
    return { before, savedAs };
  };

  try {
    for (let turn = 0; turn < 10; turn++) {
      const agent = random.pick(agents);
      const choice = random.below(10);
      if (choice < 5 || turn === 0) await run(agent);
      else if (choice < 6) server();
      else {
        const { before, savedAs } = await undo(agent, random.pick(["", "", "1", "--force", "1 --force"]));
        if (savedAs === undefined || random.chance(0.5)) continue;
        // No byte that existed before an undo is beyond recovery after it.
        await undo(agent, savedAs);
        expect(ground.tree()).toEqual(before);
        count("reversed");
      }
    }
  } catch (error) {
    throw new Error(`The history of seed ${seed} went wrong`, { cause: error });
  } finally {
    for (const agent of agents) await agent.stop();
  }
}
