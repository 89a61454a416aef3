// Random histories in which the user works beside the agent: they save during its slow commands, and their server holds
// a database open, while its scripts change an ignored directory. Undos are whole or partial, and are reversed.
import { createHash } from "node:crypto";
import { expect } from "vitest";
import { type Deed, type memoryProject, program } from "./checkpoints.ts";
import { seeded } from "./random.ts";

const SOURCES = ["src/a", "src/b", "src/c"];
const DATA = ["data/x", "data/deep/y", ".env"];
const DATABASE = "app.db";

const blobId = (text: string) => createHash("sha1").update(`blob ${text.length}\0${text}`).digest("hex");

export async function playSharedHistory(
  seed: number,
  project: ReturnType<typeof memoryProject>,
  tally: Record<string, number>,
): Promise<void> {
  const random = seeded(seed);
  const count = (what: string) => (tally[what] = (tally[what] ?? 0) + 1);
  let stamps = 0;
  /** The lines that the user has saved, until they pick that change or the agent rewrites that line. */
  const usersLines = new Map<string, string>();
  const change = (who: string, name: string) => {
    const lines = project.text(name)?.match(/.*\n/g) ?? [];
    const line = `${who}${++stamps}\n`;
    lines.splice(random.below(lines.length + 1), random.below(2), line);
    project.write(name, lines.join(""));
    if (who === "user") usersLines.set(line, name);
    forgetGone();
  };
  const forgetGone = () =>
    usersLines.forEach((name, line) => project.text(name)?.includes(line) === true || usersLines.delete(line));
  const serverWrites = () => project.write(DATABASE, `\0${++stamps}`);

  project.write(".gitignore", `data/\n.env\n${random.pick(["", DATABASE])}\n`);
  for (const name of [...SOURCES, ...DATA])
    project.write(
      name,
      "12345678"
        .split("")
        .map((n) => `${name} ${n}\n`)
        .join(""),
    );
  serverWrites();
  project.holders.push({ path: project.path(DATABASE), pid: "7", program: "server", isWriting: true });
  const agent = project.start();

  const deed = (): Deed => {
    const [source, data] = [random.pick(SOURCES), random.pick(DATA)];
    const usersFile = random.pick([source, data, `src/mine${stamps}`]);
    const command = `./tool${++stamps}`;
    return random.pick([
      { target: project.path(source), act: () => change("agent", source) },
      program(() => (change("agent", data), serverWrites()), command),
      program(
        () => (project.text(data) === undefined || project.disk.remove(project.path(data)), forgetGone()),
        command,
      ),
      project.slow(() => change("agent", source), command),
      project.slow(() => (change("user", usersFile), serverWrites()), command),
    ]);
  };

  const run = async () => {
    await agent.beginRun();
    await agent.idle();
    for (let calls = 1 + random.below(4); calls > 0; calls--) {
      const before = [...SOURCES, ...DATA].flatMap((name) => project.text(name) ?? []);
      await agent.calls(deed());
      const now = Object.values(project.tree()).join();
      for (const text of before.filter((one) => !now.includes(one)))
        expect(await agent.use((c) => c.content(blobId(text))), "what was replaced is saved").toBeDefined();
      if (random.chance(0.2)) change("user", random.pick(SOURCES));
    }
    await agent.use((c) => c.endRun);
    await agent.idle();
  };

  const undo = async () => {
    const named = random.pick([...SOURCES, ...DATA]);
    const flags = random.pick(["", "", "--keep", "--unsure", `-- ${named}`, "-- src"]);
    const before = project.tree();
    const { status, lines } = await agent.undo(`${random.pick(["", "1"])} ${flags}`);
    count(status);
    if (lines.some((line) => line.startsWith("  unsure"))) count("unsure");
    for (const [line, name] of usersLines) {
      const isPicked = flags === "--unsure" || flags === `-- ${name}`;
      if (!isPicked) expect(project.text(name) ?? "", lines.join("\n")).toContain(line);
    }
    expect(project.tree()[DATABASE]).toBe(before[DATABASE]);
    if (status === "done" && lines.join().includes("reverses") && random.chance(0.5)) {
      expect([(await agent.redo()).status, project.tree()]).toEqual(["done", before]);
      count("redone");
    }
    forgetGone();
  };

  try {
    for (let turn = 0; turn < 10; turn++) await (turn === 0 || random.chance(0.5) ? run() : undo());
  } catch (error) {
    throw new Error(`The history of seed ${seed} went wrong`, { cause: error });
  } finally {
    await agent.stop();
  }
}
