// Which context files count, and what they import.
import { describe, expect, it } from "vitest";
import { markdown } from "../../support/scratch.ts";
import { always, filesIn, scoped, session } from "./session.ts";

type Session = Awaited<ReturnType<typeof session>>;
const report = async (s: Session) => (await s.run(s.rules.contextReport)).join(" ").replace(/ +/g, " ");
const visit = async (s: Session, ...files: Array<string>) => {
  for (const file of files) await s.read(file);
  return s.endTurn();
};
const hostLoads = (s: Session, ...files: Array<string>) =>
  s.run(s.rules.setHostContext(files.map((file) => ({ path: s.path(file), content: s.disk.text(s.path(file))! }))));

it("sends AGENTS.override.md in place of AGENTS.md and CLAUDE.md, at any level", async () => {
  const names = ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md", "RULES.md"];
  const paths = [...names, ...names.map((name) => `a/${name}`), "a/b/AGENTS.md"];
  const s = await session({ files: Object.fromEntries(paths.map((path) => [path, `Text of ${path}`])) });
  await hostLoads(s, "AGENTS.override.md");
  expect(filesIn(await visit(s, "a/b/f"))).toEqual(["a/b/AGENTS.md", "a/AGENTS.override.md", "a/RULES.md", "RULES.md"]);
  expect(await report(s)).toContain("a/CLAUDE.md: AGENTS.override.md takes its place");
  s.disk.remove(s.path("a/AGENTS.override.md"));
  expect(filesIn(await visit(s, "a/f"))).toEqual(["a/CLAUDE.md", "a/AGENTS.md"]);
});

it("takes no page for a context file where the disk ignores letter case", async () => {
  const s = await session({
    platform: "darwin",
    files: { "a/agents.md": "1", "a/Claude.md": "2", "b/agents.override.md": "3", "b/AGENTS.md": "4", "page.md": "5" },
    links: { "c/agents.md": "../page.md" },
  });
  expect(filesIn(await visit(s, "a/f", "b/f", "c/f"))).toEqual(["b/AGENTS.md"]);
});

describe("a dependency's instructions", () => {
  const shipped = (at: string) => ({
    [`${at}/AGENTS.md`]: `Context of ${at}`,
    [`${at}/.claude/rules/a.md`]: always(`Always in ${at}`),
    [`${at}/.cursor/rules/b.mdc`]: scoped("*", `Scoped in ${at}`, "beforeWrite: true"),
  });

  it.each(["node_modules/@a/b", "api/env/lib/python3/site-packages/c", "vendor/github.com/d", "ios/Pods/e", "deps/f"])(
    "in %s are never sent",
    async (at) => {
      const s = await session({ files: { ...shipped(at), "RULES.md": "Ours" } });
      expect([await s.hold(`${at}/f`), await s.read(`${at}/f`)]).toEqual([undefined, undefined]);
      expect(filesIn(await s.endTurn())).toEqual(["RULES.md"]);
      expect(await report(s)).toContain(`${at}/AGENTS.md: it belongs to an installed dependency`);
      expect(await s.problems()).toEqual([]);
    },
  );

  it("do not come by a link or an import either", async () => {
    const s = await session({
      files: { ...shipped("node_modules/a"), "b/AGENTS.md": "See @../node_modules/a/AGENTS.md" },
      links: { linked: "node_modules/a", ".pi/rules/a.md": "../../node_modules/a/.claude/rules/a.md" },
    });
    expect(`${await s.prompt()} ${await visit(s, "linked/f", "b/f")}`).not.toMatch(/(?:of|in) node_modules/);
    expect(await s.problems()).toContain(".pi/rules/a.md: not loaded: it belongs to an installed dependency");
  });

  it("are the user's own in a workspace package, or where the agent was started", async () => {
    const linked = await session({ files: { "ui/AGENTS.md": "Ours" }, links: { "node_modules/ui": "../ui" } });
    expect(filesIn(await visit(linked, "node_modules/ui/f"))).toEqual(["ui/AGENTS.md"]);
    const inside = await session({ files: shipped("vendor/a/src"), launchDirectory: "vendor/a" });
    expect(filesIn(await visit(inside, "vendor/a/src/f"))).toEqual(["src/AGENTS.md", "src/.claude/rules/a.md"]);
  });
});

it.each([
  ['"coding-agent"', false],
  ["[code-review, cloud-agent]", false],
  ["\n  - coding-agent", false],
  ["code-review # not coding-agent", true],
])("a Copilot file with excludeAgent: %s is a rule: %s", async (agent, isRule) => {
  const files = { ".github/instructions/a.instructions.md": markdown(`applyTo: "**"\nexcludeAgent: ${agent}`, "Text") };
  const s = await session({ files });
  expect([(await s.read("f")) !== undefined, await s.problems()]).toEqual([isRule, []]);
});

describe("imports", () => {
  it("among words leave the sentence whole, and follow the text once", async () => {
    const text = "Ask @alice about @b.md or @gone.md.\n- again @b.md\n@my c.md";
    const s = await session({ files: { "a/AGENTS.md": text, "a/b.md": "Bee, see @AGENTS.md", "a/my c.md": "Sea" } });
    expect(await visit(s, "a/f")).toContain(
      ">\nAsk @alice about @b.md or @gone.md.\n- again @b.md\nSea\n\nContents of @b.md:\nBee, see @AGENTS.md\n<",
    );
    expect(await report(s)).not.toContain("Skipped");
  });

  it("are not used up by words that name no file", async () => {
    const words = Array.from({ length: 300 }, (_, index) => `@tag${index}`).join(" ");
    const s = await session({ files: { ".pi/rules/a.md": always(`Use ${words} and @b.md`), "b.md": "Bee" } });
    expect([await s.prompt(), await s.problems()]).toEqual([expect.stringContaining("Bee"), []]);
  });

  it("of the host's files stand in the system prompt, from within the repository, until a reload", async () => {
    const s = await session({
      launchDirectory: "app",
      files: {
        "AGENTS.md": "Top, see @docs/style.md and @../secret.md",
        "app/CLAUDE.md": "@../AGENTS.md\n@../docs/style.md",
        "app/sub/AGENTS.md": "Sub\n@../shared.md",
        "docs/style.md": "Style\n@../app/shared.md",
        "app/shared.md": "Shared",
        "../secret.md": "Secret",
      },
    });
    const prompt = () => hostLoads(s, "AGENTS.md", "app/CLAUDE.md").then(s.prompt);
    const first = await prompt();
    expect(first?.match(/Top|Style|Shared|Secret/g)).toEqual(["Style", "Shared"]);
    expect(await visit(s, "app/sub/f")).toContain("Sub\n@../shared.md");
    expect(await report(s)).toMatch(
      /docs\/style.md \(.*@..\/secret.md is not imported: it leads outside the repository/,
    );
    s.save("docs/style.md", "Other style");
    expect(await prompt()).toBe(first);
    await s.run(s.rules.reload);
    expect(await prompt()).toContain("Other style");
  });

  it("of the host's files stay out with rules.navigation off", async () => {
    const s = await session({
      files: { "AGENTS.md": "@a.md", "a.md": "Ay" },
      settings: { rules: { navigation: false } },
    });
    await hostLoads(s, "AGENTS.md");
    expect(await s.prompt()).toBeUndefined();
  });
});

describe("other tools' context files", () => {
  const files = { ".github/copilot-instructions.md": "Copilot", ".cursorrules": "Cursor", a: "" };

  it("are sent where a directory has no other", async () => {
    const s = await session({ files });
    await s.read("a");
    expect(filesIn(await s.endTurn())).toEqual([".github/copilot-instructions.md", ".cursorrules"]);
  });

  it("are listed as skipped beside Claude Code's", async () => {
    const s = await session({ files: { ...files, ".claude/CLAUDE.md": "Claude", "CLAUDE.local.md": "Mine" } });
    await s.read("a");
    expect(filesIn(await s.endTurn())).toEqual([".claude/CLAUDE.md", "CLAUDE.local.md"]);
    expect(await s.run(s.rules.contextReport)).toContain("  .cursorrules: .claude/CLAUDE.md takes its place");
  });
});

it.each([always("Once"), scoped("*", "Once")])(
  "a rule that the host's context file imports is sent once: %j",
  async (rule) => {
    const s = await session({ files: { ".cursor/rules/a.mdc": rule, a: "" } });
    await s.run(s.rules.setHostContext([{ path: s.path("CLAUDE.md"), content: "@.cursor/rules/a.mdc" }]));
    expect(`${await s.prompt()}${await s.read("a")}`.match(/Once/g)).toHaveLength(1);
  },
);

it("a pattern that would match only at another depth earns a warning, at the start too", async () => {
  const rules = {
    ".pi/rules/a.md": scoped("*.spec.ts, api/**, src/*.ts, *.none, /*.spec.ts, src/**", "Text"),
    ".cursor/rules/b.mdc": scoped("*.spec.ts", "Text"),
    "/home/user/.claude/rules/c.md": scoped("*.spec.ts", "Text"),
  };
  const s = await session({ files: { ...rules, "src/api/a.spec.ts": "", "web/src/b.ts": "" } });
  await s.run(s.rules.start);
  expect(s.warnings).toEqual([
    "rules: .pi/rules/a.md: *.spec.ts matches no file, but **/*.spec.ts would (and 1 more warning). See /rules.",
  ]);
  expect(await s.problems()).toEqual(
    ["*.spec.ts", "api/**", "src/*.ts"].map((glob) => `.pi/rules/a.md: ${glob} matches no file, but **/${glob} would`),
  );
});

it("the patterns of one rule share a budget, and it earns 20 complaints", async () => {
  const globs = Array.from({ length: 200 }, (_, index) => `${index}/${"{a,b}".repeat(9)}`);
  const s = await session({ files: { ".pi/rules/a.md": scoped(globs.join(", "), "Text") } });
  expect(await s.problems()).toEqual(Array(20).fill(expect.stringContaining("expand to too many patterns")));
});
