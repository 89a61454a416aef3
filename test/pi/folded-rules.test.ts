import type { Theme, ToolRenderers } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { expect, it } from "vitest";
import { deliveryText, dueBlocks, holdText } from "../../src/domain/rules/model-text.ts";
import { Composer } from "../../src/domain/rules/passage.ts";
import { foldRules } from "../../src/extension/pi/renderers.ts";

type Context = Parameters<NonNullable<ToolRenderers["renderResult"]>>[3];

function blocks(...names: Array<string>) {
  const rules = names.map((name) => ({ path: `/p/${name}`, passage: { key: name, pieces: [`Text\nof ${name}`] } }));
  return dueBlocks("rule", rules, new Composer(() => true), "/p");
}
const delivery = (...names: Array<string>) => deliveryText(["/p/a.ts"], blocks(...names), "/p");
const theme = { fg: (_: string, text: string) => text } as Theme;

/** Like pi's own tools, it draws into the component that it gave last time. */
const tool: ToolRenderers = {
  renderResult: ({ content }, _options, _theme, { lastComponent = new Text("", 0, 0) }) => {
    (lastComponent as Text).setText(content.flatMap((part) => (part.type === "text" ? part.text : [])).join(""));
    return lastComponent;
  },
};

function screen(texts: Array<string>, { expanded = false, isError = false } = {}) {
  const result = { content: texts.map((text) => ({ type: "text" as const, text })), details: undefined };
  const draw = (lastComponent?: Context["lastComponent"]) =>
    foldRules(tool, Text)!.renderResult!(result, { expanded, isPartial: false }, theme, {
      isError,
      lastComponent,
    } as Context);
  return draw(draw())
    .render(200)
    .map((line) => line.trimEnd());
}

it("shows each rule as one line under the output and the notices, and its text when expanded", () => {
  const texts = ["output", `\nedit-guard: a notice\n\n${delivery("a.md", "b.md")}`];
  expect(screen(texts)).toEqual(["output", "edit-guard: a notice", "📏 rule a.md", "📏 rule b.md"]);
  expect(screen(["output", `\n${delivery("a.md")}`], { expanded: true })).toEqual([
    "output",
    "📏 rule a.md",
    "Text",
    "of a.md",
  ]);
});

it("folds the rule of a held write, and counts a crowd of rules", () => {
  const refusal = holdText("/p/a.ts", [], blocks("a.md"), "/p");
  expect(screen([refusal], { isError: true })).toEqual([expect.stringContaining("was not changed"), "📏 rule a.md"]);
  expect(screen(["output", `\n${delivery(..."abcdefg".split(""))}`]).slice(4)).toEqual([
    "📏 rule d",
    "📏 3 more rules",
  ]);
});

it("leaves alone an output that only quotes a rule", () => {
  expect(screen([delivery("a.md")])).toEqual(delivery("a.md").split("\n"));
});
