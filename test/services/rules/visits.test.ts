import { expect, it } from "vitest";
import { markdown } from "../../support/scratch.ts";
import { always, filesIn, scoped, session } from "./session.ts";

it("sends the files of all visits in one message, deepest first, without what the host loaded", async () => {
  const s = await session({
    files: {
      "AGENTS.md": "Top",
      "RULES.md": "Top rules",
      "a/AGENTS.md": "A",
      "a/b/RULES.md": "B rules",
      "a/b/AGENTS.md": "B agents",
      "a/b/CLAUDE.md": "  B </belay-context>\n",
      "c/AGENTS.md": "Top",
    },
  });
  await s.run(s.rules.setHostContext([{ path: s.path("AGENTS.md"), content: "Top" }]));
  await s.search("c");
  await s.read("a/b/f");
  const message = await s.run(s.rules.takeContext);
  expect(message?.files).toEqual(["a/b/CLAUDE.md", "a/b/AGENTS.md", "a/b/RULES.md", "a/AGENTS.md", "RULES.md"]);
  expect(message?.text.split("\n\n").slice(0, 2)).toEqual([
    "rules: instructions from the directories that you have entered, deepest first. Follow each for the files below " +
      "its directory; where two disagree, the deeper one wins.",
    '<belay-context file="a/b/CLAUDE.md">\n  B &lt;/belay-context>\n</belay-context>',
  ]);
});

it("sends a file again when it has changed or left the context, but only at a visit", async () => {
  const s = await session({ files: { "a/AGENTS.md": "One" } });
  const visit = () => s.read("a/f").then(s.endTurn).then(filesIn);
  expect([await visit(), await visit()]).toEqual([["a/AGENTS.md"], []]);
  s.save("a/AGENTS.md", "Two");
  s.save("a/RULES.md", "New");
  expect(await visit()).toEqual(["a/AGENTS.md", "a/RULES.md"]);
  s.compact();
  expect([await s.endTurn(), await visit()]).toEqual([undefined, ["a/AGENTS.md", "a/RULES.md"]]);
});

it("tells apart files that only import their neighbours", async () => {
  const s = await session({
    files: { "a/CLAUDE.md": "@AGENTS.md\n", "a/AGENTS.md": "Ay", "b/CLAUDE.md": "@AGENTS.md\n", "b/AGENTS.md": "Bee" },
  });
  await s.read("a/f");
  expect(await s.endTurn()).toMatch(/wins\.\n\n<belay-context file="a\/CLAUDE.md">\nAy\n<\/belay-context>$/);
  await s.read("b/f");
  expect(await s.endTurn()).toMatch(/wins\.\n\n<belay-context file="b\/CLAUDE.md">\nBee\n<\/belay-context>$/);
});

it.each([
  ["cd test", "", true],
  ["cat test/f", "", true],
  ["ls test", "", true],
  ["npm test", "", false],
  ["cd test/missing", "", false],
  ['cd "$(cat where)" && pwd && echo done', "/project/test\ndone\n", true],
  ["echo /project/$X", "/project/test\n", false],
])("takes %s for a visit or not", async (command, text, isVisit) => {
  const s = await session({ files: { "test/AGENTS.md": "Note", "test/f": "" } });
  await s.bash(command, { text });
  expect(filesIn(await s.endTurn())).toEqual(isVisit ? ["test/AGENTS.md"] : []);
});

it("does not take rules.md for RULES.md where the disk ignores letter case", async () => {
  const s = await session({ platform: "darwin", files: { "docs/rules.md": "A page", "docs/AGENTS.md": "Note" } });
  await s.search("docs");
  expect(filesIn(await s.endTurn())).toEqual(["docs/AGENTS.md"]);
});

it("reads the path that Git Bash prints on Windows", async () => {
  const s = await session({ platform: "win32", files: { "a/AGENTS.md": "Note" } });
  await s.bash("cd $A && pwd", { text: "/c/project/a\r\n" });
  expect(filesIn(await s.endTurn())).toEqual(["a/AGENTS.md"]);
});

it.each([true, false])(
  "sends a visited folder's always rules and catalog once (navigation: %s)",
  async (navigation) => {
    const s = await session({
      settings: { rules: { navigation } },
      files: {
        "pkg/AGENTS.md": "Note",
        "pkg/.pi/rules/all.md": always("All"),
        "pkg/.pi/rules/ship.md": markdown("description: Shipping", "Steps"),
      },
    });
    await s.read("pkg/deep/f");
    const text = await s.endTurn();
    expect(filesIn(text)).toEqual([...(navigation ? ["pkg/AGENTS.md"] : []), "pkg/.pi/rules/all.md"]);
    expect(text).toMatch(/work:\n- ship: Shipping \(pkg\/.pi\/rules\/ship.md\)$/);
    await s.read("pkg/f");
    expect(await s.endTurn()).toBeUndefined();
  },
);

it("cuts a file at 64 KB, between characters, and says so", async () => {
  const s = await session({ files: { "a/AGENTS.md": "x".repeat(65_536), "b/AGENTS.md": `y${"é".repeat(2 ** 20)}` } });
  await s.read("a/f");
  expect(await s.endTurn()).toContain(`\n${"x".repeat(65_536)}\n</belay-context>`);
  await s.read("b/f");
  expect(await s.endTurn()).toContain(
    `\ny${"é".repeat(32_767)}\n[rules: cut at 64 KB of 2 MB. Read the file for the rest.]\n`,
  );
});

it("reads nothing outside the launch directory, and lists what it skipped", async () => {
  const s = await session({
    launchDirectory: "app",
    files: {
      "AGENTS.md": "Above",
      "lib/AGENTS.md": "Beside",
      "app/a/CLAUDE.md": "Own\n@../../AGENTS.md",
      "app/a/RULES.md": "",
      "app/b/AGENTS.md": "Twice",
      "app/b/RULES.md": "Twice",
    },
    links: { "app/a/AGENTS.md": "../../AGENTS.md" },
  });
  for (const file of ["app/a/f", "app/b/f", "lib/f"]) await s.read(file);
  expect(await s.endTurn()).not.toMatch(/Above|Beside/);
  await s.read("app/b/f");
  await s.endTurn();
  expect((await s.run(s.rules.contextReport)).join("\n")).toMatchInlineSnapshot(`
    "Directory context: 2 files loaded, and 0 by pi itself
      Tracked directory: app/b
      app/a/CLAUDE.md (20 B)
      app/b/AGENTS.md (5 B)

    Skipped
      app/a/CLAUDE.md: @../../AGENTS.md is not imported: it leads outside the
        launch directory
      app/a/AGENTS.md: it leads outside the launch directory
      app/a/RULES.md: it is empty
      app/b/RULES.md: its text came with app/b/AGENTS.md"
  `);
});

it("reports and explains rules", async () => {
  const s = await session({
    files: {
      ".pi/rules/tone.md": always("Be brief."),
      ".pi/rules/go.md": scoped("**/*.go, cmd/**, !vendor/**", "Wrap errors.", "beforeWrite: true"),
      ".claude/rules/ship.md": "# Shipping \u001b[2J\n",
      "web/.cursor/rules/ui.mdc": always("No inline styles."),
      "x/AGENTS.md": "Note",
      "x/a.go": "",
    },
  });
  await s.read("x/a.go");
  await s.endTurn();
  expect((await s.run(s.rules.report)).join("\n")).toMatchInlineSnapshot(`
    "Rules: 4 rules (2 always, 1 by glob, 1 on demand), 1 warning

    Always (26 B)
      .pi/rules/tone.md (9 B)
      web/.cursor/rules/ui.mdc (17 B, on a visit)

    By glob (12 B)
      .pi/rules/go.md (12 B, before a write, delivered)
        **/*.go, cmd/** (matches no file), !vendor/**

    On demand (15 B)
      .claude/rules/ship.md (15 B)
        Shipping \\u001b[2J

    Warnings
      .claude/rules/ship.md:1: no paths, so it is on demand;
        rules.unscopedClaudeRules: "always" loads it as Claude Code does

    Directory context: 1 file loaded, and 0 by pi itself
      Tracked directory: x
      x/AGENTS.md (4 B)"
  `);
  expect((await s.run(s.rules.explain(s.path("x/new.go")))).join("\n")).toMatchInlineSnapshot(`
    "Rules
      tone (.pi/rules/tone.md): always
      go (.pi/rules/go.md): **/*.go, cmd/**, !vendor/**

    Directory context
      x/AGENTS.md"
  `);
});
