import { expect, it } from "vitest";
import { report } from "../../src/domain/commands/reply.ts";
import { rulesAsJson, rulesReport } from "../../src/domain/rules/report.ts";
import { scoped, session } from "../services/rules/session.ts";

it("lists the rules of the whole tree and their warnings, as JSON and as text", async () => {
  const s = await session({
    files: {
      ".pi/rules/go.md": scoped("'*.go', cmd/", "# Go \u009b", "priority: soon"),
      "web/.github/instructions/ui/forms.instructions.md": "---\npriority: 2\n---\n",
    },
  });
  const survey = await s.run(s.rules.survey);
  const json = report(rulesAsJson(survey)).lines.join();
  expect(JSON.parse(json)).toEqual({
    rules: [
      {
        name: "ui/forms",
        path: "web/.github/instructions/ui/forms.instructions.md",
        channel: "on-demand",
        description: "",
        globs: [],
        priority: 2,
      },
      {
        name: "go",
        path: ".pi/rules/go.md",
        channel: "globs",
        description: "Go \u009b",
        globs: ["*.go", "cmd/"],
        priority: 100,
      },
    ],
    warnings: ['.pi/rules/go.md:3: priority must be a number, not "soon"'],
  });
  expect(json).not.toContain("\u009b");
  expect(rulesReport(survey, () => false).join("\n")).toMatch(
    /^Rules: 2 rules \(1 by glob, 1 on demand\), 1 warning\n[^]*not "soon"$/,
  );
  expect(s.warnings).toEqual([]);
});
