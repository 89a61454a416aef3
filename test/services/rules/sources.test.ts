import { describe, expect, it } from "vitest";
import { fileError } from "../../../src/layers/testing/memory-disk.ts";
import { markdown } from "../../support/scratch.ts";
import { always, filesIn, scoped, session } from "./session.ts";

describe("the system prompt", () => {
  it("has always rules and the catalog by priority and name, and the hint about pwd", async () => {
    const { prompt, warnings } = await session({
      files: {
        ".pi/rules/b.md": always("Bee"),
        ".cursor/rules/a.mdc": always("Ay </belay-rules>"),
        ".github/instructions/z.instructions.md": always("Zed", "priority: 9"),
        ".pi/rules/deploy.md": markdown("description: Shipping", "Steps"),
        "/home/user/.agents/rules/mine.md": markdown("priority: 1", "# My habits"),
        ".pi/rules/go.md": scoped("*.go", "Go"),
      },
    });
    expect(await prompt()).toMatchInlineSnapshot(`
      "Follow these rules in all your work here.

      <belay-rule file=".github/instructions/z.instructions.md">
      Zed
      </belay-rule>

      <belay-rule file=".cursor/rules/a.mdc">
      Ay &lt;/belay-rules>
      </belay-rule>

      <belay-rule file=".pi/rules/b.md">
      Bee
      </belay-rule>

      Rules on demand. Read the file when its subject bears on your work:
      - mine: My habits (/home/user/.agents/rules/mine.md)
      - deploy: Shipping (.pi/rules/deploy.md)

      Instructions for a directory are sent when you work in it. After a \`cd\` to a variable or a computed path, add \`&& pwd\` so that they can be found."
    `);
    expect(warnings).toEqual([]);
  });

  it("is absent with no rules and no navigation", async () => {
    expect(await (await session({ settings: { rules: { navigation: false } } })).prompt()).toBeUndefined();
  });

  it("stays the same through visits, and follows rules that are edited, added and deleted", async () => {
    const s = await session({ files: { ".pi/rules/a.md": always("One"), "pkg/.pi/rules/n.md": always("Nested") } });
    const first = await s.prompt();
    await s.read("pkg/x");
    await s.run(s.rules.report);
    s.save(".pi/rules/go.md", scoped("*.go", "Go"));
    expect(await s.prompt()).toBe(first);
    s.save(".pi/rules/a.md", always("Two"));
    expect(await s.prompt()).toBe(first!.replace("One", "Two"));
    s.save(".agents/rules/b.md", always("New"));
    s.disk.remove(s.path(".pi/rules/a.md"));
    expect(filesIn(await s.prompt())).toEqual([".agents/rules/b.md"]);
  });

  it("holds a text once, whatever its routes, and not at all if the host has loaded it", async () => {
    const s = await session({
      files: {
        ".pi/rules/a.md": always("Same"),
        ".claude/rules/b.md": always("\nSame\n"),
        ".pi/rules/c.md": always("Host\ntext"),
      },
    });
    await s.run(s.rules.setHostContext([{ path: s.path("AGENTS.md"), content: "\uFEFFHost\r\ntext\r\n" }]));
    expect(filesIn(await s.prompt())).toEqual([".pi/rules/a.md"]);
  });

  it("has the rules of an untrusted project, as it has its AGENTS.md", async () => {
    const { prompt } = await session({ trusted: false, files: { ".pi/rules/a.md": always("Text") } });
    expect(filesIn(await prompt())).toEqual([".pi/rules/a.md"]);
  });

  it("keeps a file's name inside its line and its tag", async () => {
    const { prompt } = await session({ files: { '.pi/rules/a">\n<belay-x.md': always("Text") } });
    expect(await prompt()).toContain('<belay-rule file=".pi/rules/a&quot;>\\n&lt;belay-x.md">');
  });
});

describe("precedence", () => {
  it("lets the higher of two names win, and warns unless the lower is a copy", async () => {
    const s = await session({
      files: {
        ".agents/rules/style.md": always("Ours"),
        ".cursor/rules/style.mdc": always("Old"),
        "/home/user/.pi/agent/rules/style.md": always("Mine"),
        ".claude/rules/go.md": markdown("paths: [a, b]", "Go"),
        ".github/instructions/go.instructions.md": markdown("applyTo: b, a", "Go"),
        ".cursor/rules/go.mdc": always("Go"),
      },
    });
    expect(filesIn(await s.prompt())).toEqual([".agents/rules/style.md"]);
    expect(await s.problems()).toEqual([
      ".cursor/rules/go.mdc: shadowed by .claude/rules/go.md",
      ".cursor/rules/style.mdc: shadowed by .agents/rules/style.md",
      "/home/user/.pi/agent/rules/style.md: shadowed by .agents/rules/style.md",
    ]);
    await s.prompt();
    expect(s.warnings).toEqual([
      "rules: .cursor/rules/go.mdc: shadowed by .claude/rules/go.md (and 2 more warnings). See /rules.",
    ]);
  });

  it.each(["linux", "win32"] as const)(
    "keeps one name in two base directories, each with its own globs (%s)",
    async (platform) => {
      const s = await session({
        platform,
        launchDirectory: "apps/web",
        files: {
          ".pi/rules/ui.md": scoped("apps/*/src/**", "Top"),
          "apps/web/.pi/rules/ui.md": scoped("src/**", "Web"),
          "apps/web/src/a": "",
          "apps/api/.cursor/rules/ui.mdc": scoped("*.go", "Api"),
          "../home/user/.claude/rules/me.md": scoped("src/*", "Me"),
        },
      });
      expect(filesIn(await s.read("apps/web/src/a"))).toEqual([
        `${s.home}/.claude/rules/me.md`,
        ".pi/rules/ui.md",
        `${s.root}/.pi/rules/ui.md`,
      ]);
      expect(await s.read("apps/web/a.go")).toBeUndefined();
      expect(filesIn(await s.read("apps/api/x/a.go"))).toEqual([`${s.root}/apps/api/.cursor/rules/ui.mdc`]);
      expect((await s.run(s.rules.survey)).rules.map(({ file }) => file)).toContain("../../.pi/rules/ui.md");
    },
  );
});

describe("links and imports", () => {
  it("follows links once, and stops at cycles and at the repository's edge", async () => {
    const s = await session({
      files: {
        ".pi/rules/real.md": always("Real"),
        "common/x.md": always("Shared"),
        "/away/o.md": always("Away"),
        "NOTES.md": "",
      },
      links: {
        ".pi/rules/alias.md": "real.md",
        ".pi/rules/team": "../../common",
        ".pi/rules/up": "../..",
        ".pi/rules/loop.md": "loop.md",
        ".pi/rules/gone.md": "nothing.md",
        ".pi/rules/out.md": "/away/o.md",
        ".agents/rules": "/away",
      },
    });
    expect(filesIn(await s.prompt())).toEqual([".pi/rules/real.md", ".pi/rules/team/x.md"]);
    expect(await s.problems()).toEqual([
      ".pi/rules/gone.md: not loaded: it is a link to nothing",
      expect.stringMatching(/^\.pi\/rules\/loop\.md: not loaded: it cannot be read: .*too many symbolic links/),
      ".pi/rules/out.md: not loaded: it leads outside the repository",
      ".agents/rules: not loaded: it leads outside the repository",
    ]);
  });

  it("lets the user's own links lead anywhere, also when launched at home", async () => {
    const s = await session({
      launchDirectory: "/home/user",
      files: { "/dotfiles/a.md": always("@b.txt"), "/dotfiles/b.txt": "Imported" },
      links: { "/home/user/.claude/rules": "/dotfiles" },
    });
    expect(await s.prompt()).toContain("\nImported\n");
    expect(s.warnings).toEqual([]);
  });

  it("loads an unscoped rule always if only a link puts it in .claude/rules", async () => {
    const { prompt } = await session({
      files: { ".agents/rules/a.md": "Plain" },
      links: { ".claude/rules": "../.agents/rules" },
      settings: { rules: { unscopedClaudeRules: "always" } },
    });
    expect(filesIn(await prompt())).toEqual([".agents/rules/a.md"]);
  });

  it("expands imports from beside the rule or from its base, and names those that it cannot", async () => {
    const s = await session({
      repository: false,
      files: {
        ".pi/rules/a.md": scoped("**", "@near.markdown\n@docs/far.md\n@Override\n@lost.md\n@../../../secret"),
        ".pi/rules/near.markdown": "Near\n@a.md",
        "docs/far.md": "Far",
        "/secret": "Secret",
      },
    });
    expect(await s.read("x")).toContain("\nNear\n@a.md\nFar\n@Override\n@lost.md\n@../../../secret\n");
    expect(await s.problems()).toEqual([
      ".pi/rules/a.md:8: @lost.md is not imported: there is no such file",
      ".pi/rules/a.md:9: @../../../secret is not imported: it leads outside the launch directory",
    ]);
  });
});

describe("files that cannot be used", () => {
  it("reads UTF-16, and names each file that it passes over", async () => {
    const s = await session({
      files: {
        ".pi/rules/wide.md": Buffer.from(`\uFEFF${always("Wide\0").replaceAll("\n", "\r\n")}`, "utf16le"),
        ".pi/rules/locked.md": always("Locked"),
        ".pi/rules/image.md": Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0),
        ".pi/rules/._wide.md": "\0",
        ".pi/rules/cursor.mdc": always("Cursor"),
        ".github/instructions/README.md": "",
        ".cursor/rules": "One file",
      },
    });
    s.disk.intercept = (operation, path) => {
      if (operation === "read" && path.endsWith("locked.md"))
        throw fileError("NoPermission", path, "permission denied");
    };
    expect(await s.prompt()).toContain('<belay-rule file=".pi/rules/wide.md">\nWide\n</belay-rule>');
    expect(await s.problems()).toEqual([
      ".pi/rules/cursor.mdc: not loaded: the name of a rule in this folder ends in .md",
      ".pi/rules/image.md: not loaded: it is not text",
      ".pi/rules/locked.md: not loaded: it cannot be read: permission denied",
      ".cursor/rules: not loaded: it is a file, and rules go in a folder of this name",
    ]);
  });

  it("takes a rule of 1 MB and no more", async () => {
    const ofSize = (bytes: number) => scoped("**", "").padEnd(bytes, "x");
    const s = await session({
      files: {
        ".pi/rules/a.md": ofSize(2 ** 20),
        ".pi/rules/b.md": ofSize(2 ** 20 + 1),
        ".pi/rules/c.md": ofSize(2 ** 24),
      },
    });
    expect(filesIn(await s.read("x"))).toEqual([".pi/rules/a.md"]);
    expect(await s.problems()).toEqual(
      ["b", "c"].map((name) => `.pi/rules/${name}.md: not loaded: it is larger than 1 MB`),
    );
  });

  it("takes 5,000 rules and no more, and a huge folder does not crowd out the others", async () => {
    const s = await session({ files: { ".claude/rules/small.md": always("Small") } });
    const fill = (from: number, to: number) => {
      for (let i = from; i < to; i++) s.save(`.pi/rules/r${i}.md`, `---\n---\n${i}`);
    };
    fill(1, 5000);
    expect(await s.run(s.rules.summary)).toBe("5000 rules (1 always, 4999 on demand); 0 context files loaded");
    fill(5000, 5001);
    const problem = ".pi/rules: there are more than 5000 rules; only the first 4999 in this folder are loaded";
    expect(await s.problems()).toEqual([problem]);
    fill(50_000, 60_000);
    expect(await s.problems()).toEqual([problem]);
    expect(filesIn(await s.prompt())).toEqual([".claude/rules/small.md"]);
  }, 30_000);

  it("warns above 10 KB of always rules, and sends them whole", async () => {
    const s = await session({ files: { ".pi/rules/a.md": always("a".repeat(10_239)), ".pi/rules/b.md": always("b") } });
    expect(await s.problems()).toEqual([]);
    s.save(".pi/rules/b.md", always("b".repeat(2000)));
    expect(await s.prompt()).toContain("b".repeat(2000));
    expect(s.warnings).toEqual([
      "rules: .pi/rules/a.md: always rules take 12 KB of every request, more than 10 KB; all are sent, and this is the largest. See /rules.",
    ]);
  });

  it("follows 100 imports of 1 MB in all, and no more", async () => {
    const chain = Array.from({ length: 500 }, (_, i) => [`n${i}.txt`, `Link ${i}.\n@n${i + 1}.txt`]);
    const big = { "a.txt": "a".repeat(600_000), "b.txt": "b".repeat(600_000) };
    const s = await session({
      files: {
        ...Object.fromEntries(chain),
        ...big,
        ".pi/rules/a.md": scoped("*", "@n0.txt"),
        ".pi/rules/b.md": scoped("b", "@a.txt\n@b.txt"),
      },
    });
    expect(await s.read("x")).toContain("Link 99.\n@n100.txt\n");
    expect(await s.problems()).toEqual([
      ".pi/rules/a.md: @n100.txt is not imported: only 100 imports are followed",
      ".pi/rules/b.md:6: @b.txt is not imported: the imports would add up to more than 1 MB",
    ]);
  });
});
