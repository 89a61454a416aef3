import { describe, expect, it } from "vitest";
import { markdown } from "../../support/scratch.ts";
import { always, filesIn, scoped, session } from "./session.ts";

const GO = ".pi/rules/go.md";
const files = { [GO]: scoped("**/*.go", "Wrap errors."), "a.go": "", "x/b.go": "" };

describe("a glob rule", () => {
  it("arrives again once edited, among many that match and by any file of a command", async () => {
    const many = Array.from({ length: 40 }, (_, n) => [`.pi/rules/r${n + 10}.md`, scoped("x/*", `Rule ${n}`)]);
    const s = await session({ files: { ...Object.fromEntries(many), "a.go": "", "x/b.go": "" } });
    expect(filesIn(await s.read("x/b.go"))).toHaveLength(40);
    s.save(".pi/rules/r49.md", scoped("x/*", "Other words"));
    expect(filesIn(await s.bash("cat a.go x/b.go"))).toEqual([".pi/rules/r49.md"]);
  });

  it("arrives with one of the calls that touch its files at once, and not again", async () => {
    const s = await session({ files });
    const results = await Promise.all([s.read("a.go"), s.read("a.go"), s.read("a.go")]);
    expect(results.filter(Boolean)).toEqual([
      "rules: what follows applies to a.go and files like it. Keep to it, and mend any change of yours that does not.\n\n" +
        '<belay-rule file=".pi/rules/go.md">\nWrap errors.\n</belay-rule>',
    ]);
    await s.endTurn();
    expect(await s.read("x/b.go")).toBeUndefined();
  });

  it.each([true, false])("arrives after compaction only with redeliver (%s)", async (redeliver) => {
    const s = await session({ files, settings: { rules: { redeliver } } });
    await s.read("a.go");
    await s.endTurn();
    s.compact();
    expect(filesIn(await s.read("a.go"))).toEqual(redeliver ? [GO] : []);
  });

  it("arrives once more after a reload", async () => {
    const s = await session({ files: { ...files, "x/AGENTS.md": "Note" } });
    await s.read("x/b.go");
    await s.endTurn();
    expect(await s.run(s.rules.reload)).toBe("Reloaded: 1 rule (1 by glob)");
    expect([filesIn(await s.read("x/b.go")), await s.read("a.go"), await s.endTurn()]).toEqual([
      [GO],
      undefined,
      undefined,
    ]);
  });

  it.each([0, 60])("is new at the next touch once it or its import is edited, among %i others", async (others) => {
    const crowd = Array.from({ length: others }, (_, i) => [`.pi/rules/a${i}.md`, scoped(`d${i}/**`, `${i}`)]);
    const s = await session({ files: { ...files, ...Object.fromEntries(crowd), "more.txt": "Old" } });
    await s.read("a.go");
    s.save(GO, scoped("**/*.go", "See\n@more.txt"));
    expect(await s.read("a.go")).toContain("See\nOld");
    s.save("more.txt", "New");
    expect(await s.read("a.go")).toContain("See\nNew");
    s.save(GO, scoped("*.go", "See\n@more.txt"));
    expect(await s.read("a.go")).toBeUndefined();
  });

  it("counts at once when the agent has written it", async () => {
    const s = await session();
    await s.read("pkg/a.go");
    s.save("pkg/.pi/rules/go.md", files[GO]);
    await s.wrote("pkg/.pi/rules/go.md");
    expect(filesIn(await s.read("pkg/a.go"))).toEqual(["pkg/.pi/rules/go.md"]);
  });

  it("matches a file by the name that was used and by where it leads", async () => {
    const s = await session({
      files: { ".pi/rules/a.md": scoped("link/**", "A"), ".pi/rules/b.md": scoped("real/**", "B"), "real/f": "" },
      links: { link: "real" },
    });
    expect(filesIn(await s.read("link/f"))).toEqual([".pi/rules/a.md", ".pi/rules/b.md"]);
  });

  it("matches in the disk's own letter case where the disk ignores it", async () => {
    const s = await session({ platform: "darwin", files });
    expect(filesIn(await s.read("X/B.GO"))).toEqual([GO]);
  });

  it("is its description if it has no body, and is not sent if the prompt has its text", async () => {
    const s = await session({
      files: {
        ...files,
        ".pi/rules/all.md": always("Wrap errors."),
        ".pi/rules/b.md": markdown("description: Use tabs\nglobs: *.go"),
      },
    });
    await s.prompt();
    expect(await s.read("a.go")).toMatch(/not\.\n\n<belay-rule file=".pi\/rules\/b.md">\nUse tabs\n<\/belay-rule>$/);
  });

  it("is not brought by searches, missing files or files outside its base", async () => {
    const s = await session({ files: { ...files, "/away/a.go": "" } });
    const results = [
      await s.search("a.go"),
      await s.read("missing.go", { isError: true }),
      await s.read("/away/a.go"),
      await s.bash("cat missing.go", { changed: ["deleted.go"] }),
    ];
    expect(results).toEqual([undefined, undefined, undefined, undefined]);
  });

  it.each([
    ["cd x && wc -l b.go", {}],
    ["cat x/*.go", { isError: true }],
    ["make", { changed: ["x/b.go"] }],
    ['cd "$D" && pwd && cat b.go', { text: "/project/x\n" }],
  ])("is brought by the shell command %s", async (command, result) => {
    expect(filesIn(await (await session({ files })).bash(command, result))).toEqual([GO]);
  });
});

describe("beforeWrite", () => {
  it("refuses every matching write of a turn, gives the text once, and passes after the turn", async () => {
    const s = await session({ files: { [GO]: scoped("*.go", "Wrap errors.", "beforeWrite: true") } });
    expect(await Promise.all([s.hold("a.go"), s.hold("b.go"), s.hold("c.md")])).toEqual([
      "rules: a.go was not changed, because you must first see .pi/rules/go.md. Read the text below, then make the " +
        'call again, changed if the rules ask for it.\n\n<belay-rule file=".pi/rules/go.md">\nWrap errors.\n</belay-rule>',
      "rules: b.go was not changed, because you must first see .pi/rules/go.md. Read the text in this turn's other " +
        "results, then make the call again, changed if the rules ask for it.",
      undefined,
    ]);
    await s.endTurn();
    expect([await s.hold("a.go"), await s.wrote("a.go")]).toEqual([undefined, undefined]);
    await s.run(s.rules.reload);
    expect(await s.hold("a.go")).toBeUndefined();
    s.compact();
    expect(filesIn(await s.hold("a.go"))).toEqual([GO]);
  });

  it("can be set for all rules, nested ones too, and a rule can opt out", async () => {
    const s = await session({
      settings: { rules: { beforeWrite: true, redeliver: false } },
      files: {
        ...files,
        ".pi/rules/free.md": scoped("**", "Free", "beforeWrite: false"),
        ".pi/rules/top.md": always("Top"),
        "x/.pi/rules/n.md": always("Nested"),
      },
    });
    expect(filesIn(await s.hold("x/b.go"))).toEqual(["x/.pi/rules/n.md", GO]);
    await s.endTurn();
    s.compact();
    expect(await s.hold("x/b.go")).toBeUndefined();
  });
});
