// Ignored files that programs write all day, and databases.
import { DatabaseSync } from "node:sqlite";
import { describe, expect, it } from "vitest";
import { program, remarksOf, started } from "../../support/checkpoints.ts";
import { sharedProject } from "../../support/shared-project.ts";

type World = ReturnType<typeof started>;

describe("an ignored file", () => {
  const files = { ".gitignore": "*.log\n*.db*", "dev.log": "up\n", a: "old" };

  it.for([
    ["echo >> dev.log; ./x", "up\n"],
    ["./rotate dev.log", "up\n"],
    [`python3 -c "open('dev.log', 'a')"`, "up\n"],
    ["tail dev.log; ./x", "up\nmore\n"],
    [`grep x "dev.log" > found`, "up\nmore\n"],
    ["./x .", "up\nmore\n"],
  ] as const)("that changes during %s holds %j after an undo", async ([command, expected]) => {
    const { project, agent } = started(files);
    await agent.run(project.edit("a", "new"), { command, act: () => project.write("dev.log", "up\nmore\n") });
    await agent.undo();
    expect([project.text("a"), project.text("dev.log")]).toEqual(["old", expected]);
  });

  it.for([
    ["./clean", "up\n"],
    ["git clean -fdx", "up\n"],
    ["touch b", undefined],
  ] as const)("that vanishes during %s is %j after an undo", async ([command, expected]) => {
    const { project, agent, disk, path } = started(files);
    await agent.run(project.edit("a", "new"), { command, act: () => disk.remove(path("dev.log")) });
    await agent.undo();
    expect(project.text("dev.log")).toBe(expected);
  });

  it.for([
    ["./reset", "kept dev.log (ignored, and changed since)", "old"],
    [": > dev.log", "conflict dev.log (changed since, and cannot be merged)", "new"],
  ] as const)("that has changed since %s emptied it is: %s", async ([command, remark, a]) => {
    const { project, agent } = started(files);
    await agent.run(project.edit("a", "new"), { command, act: () => project.write("dev.log", "") });
    project.write("dev.log", "request\n");
    expect([remarksOf(await agent.undo()), project.text("a")]).toEqual([[remark], a]);
  });

  describe("that is large and keeps changing", () => {
    const version = (n: number) => `${n}`.padEnd(1_100_000);
    /** A server writes it during each of four calls, and the run goes on. */
    async function busy() {
      const world = started({ ...files, "dev.db": version(0) });
      world.project.holders.push({ path: world.path("dev.db"), pid: "7", program: "server", isWriting: true });
      await world.agent.beginRun();
      for (let n = 1; n <= 4; n++) await world.agent.calls(program(() => world.project.write("dev.db", version(n))));
      world.project.holders.length = 0;
      const copies = () =>
        Object.values(world.disk.tree(world.project.store)).filter(({ length }) => length > 1_000_000).length;
      return { ...world, copies };
    }

    it("is not copied at each change, and undo says that its copy is old", async () => {
      const { project, agent, disk, path, copies } = await busy();
      expect(copies()).toBe(2);
      await agent.calls(program(() => disk.remove(path("dev.db"))));
      expect((await agent.undo()).lines).toContain("  restored  dev.db (from an older copy, as it keeps changing)");
      expect(project.text("dev.db")?.trim()).toBe("1");
    });

    it.for([
      ["once it has come to rest", ({ project }: World): unknown => project.pass(2000)],
      ["in each run", ({ agent }: World): unknown => agent.beginRun()],
    ] as const)("is copied anew before a script %s", async ([, between]) => {
      const world = await busy();
      await between(world);
      await world.agent.calls(program(() => world.disk.remove(world.path("dev.db"))));
      await world.agent.undo();
      expect(world.project.text("dev.db")?.trim()).toBe("4");
    });

    it.for(["sqlite3 dev.db vacuum", "git clean -fdX", "cp other dev.db"])(
      "is copied anew before %s",
      async (command) => {
        const { project, agent } = await busy();
        await agent.calls({ command, act: () => project.write("dev.db", version(5)) });
        expect((await agent.undo()).lines).toContain("  restored  dev.db");
        expect(project.text("dev.db")?.trim()).toBe("4");
      },
    );
  });
});

describe("a database with a log", () => {
  const names = ["dev.db", "dev.db-wal", "dev.db-shm"];
  const files = { ".gitignore": "*.db*", ...Object.fromEntries(names.map((name) => [name, "\0 1"])) };
  const change = ({ project }: World, command: string, some: Array<string>, content: string) => ({
    command,
    act: () => some.forEach((name) => project.write(name, content)),
  });
  const state = ({ project }: World) => names.map((name) => project.text(name)?.at(-1));

  it("goes back after a write that has reached only the log", async () => {
    const world = started(files);
    await world.agent.run(change(world, "sqlite3 dev.db migrate", names.slice(1), "\0 2"));
    await world.agent.undo();
    expect(state(world)).toEqual(["1", "1", "1"]);
  });

  it.for(["1", "1 --force"])("comes back as it was removed, if /undo %s can reach no earlier moment", async (words) => {
    const world = started(files);
    await world.agent.run(
      change(world, "sqlite3 dev.db vacuum", ["dev.db"], "\0 2"),
      change(world, "./serve", names.slice(1), "\0 3"),
      { command: `rm ${names.join(" ")}`, act: () => names.forEach((name) => world.disk.remove(world.path(name))) },
    );
    expect((await world.agent.undo(words)).lines.join()).toContain("only to just before its removal");
    expect(state(world)).toEqual(["2", "3", "3"]);
  });
});

describe.for([
  ["ignored", "echo 'dev.db*' > .gitignore"],
  ["not ignored", "true"],
  ["with ignored companions", "echo 'dev.db-*' > .gitignore"],
] as const)("a real SQLite database, %s", ([, ignore]) => {
  const { agent, reset, bash, sh, path, text } = sharedProject();
  const use = (sql = "") => {
    const database = new DatabaseSync(path("dev.db"));
    database.exec(sql);
    const answer = database.prepare("select count(*) rows, (select * from pragma_integrity_check) health from t").get();
    database.close();
    return { ...answer };
  };
  /** As a server leaves it that is stopped by Ctrl-C: its one row is in the log. */
  async function abandoned() {
    await reset(`${ignore}; echo old > a`);
    const database = new DatabaseSync(path("../away/dev.db"));
    database.exec("pragma journal_mode=wal; create table t(x); insert into t values(1)");
    sh("cp ../away/dev.db* .");
    database.close();
  }

  it("keeps the rows that the user added after a run that opened it", async () => {
    await abandoned();
    await agent.run(
      bash("echo new > a"),
      program(() => use()),
    );
    use("insert into t values(2), (3)");
    await agent.undo();
    expect([text("a"), use()]).toEqual(["old\n", { rows: 3, health: "ok" }]);
  });

  it.for([
    ["deleted its rows", { command: "sqlite3 dev.db 'delete from t'", act: () => use("delete from t") }],
    ["removed it", bash("rm dev.db*")],
    ["removed only its main file", bash("rm dev.db")],
    ["removed only its log", bash("rm dev.db-wal")],
  ] as const)("goes back whole after a run that %s", async ([, deed]) => {
    await abandoned();
    await agent.run(deed);
    expect([remarksOf(await agent.undo()), use()]).toEqual([[], { rows: 1, health: "ok" }]);
  });

  it("does not get an old main file beside a newer log, unless by force, which clears the log", async () => {
    await abandoned();
    use();
    await agent.run({ command: "sqlite3 dev.db 'insert…'", act: () => use("insert into t values(2)") });
    const server = new DatabaseSync(path("dev.db"));
    server.exec("insert into t values(3)");
    sh("cp dev.db* ../away/");
    server.close();
    sh("cp ../away/dev.db* .");
    expect(remarksOf(await agent.undo())).toEqual([
      "kept dev.db (the files of this database cannot all go back to one moment)",
    ]);
    await agent.undo("1 --force");
    expect(use()).toEqual({ rows: 1, health: "ok" });
  });
});
