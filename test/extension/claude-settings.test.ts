import { expect, it } from "@effect/vitest";
import * as Result from "effect/Result";
import { withMod } from "../../src/extension/claude/settings.ts";
import { many, pick, runs } from "../support/arbitrary.ts";

const MOD = "pi-belay-0123abcd";
const edited = (text: string | undefined, mod?: string) => Result.getOrThrow(withMod(text, mod));
const OWN = { hooks: [{ type: "command", command: "echo mine" }] };

it.prop(
  "keeps every other setting, can be done twice, and is reversed to the byte",
  [
    many(
      3,
      pick([{ hooks: { UserPromptSubmit: [OWN] } }, { hooks: { Stop: [OWN] } }, { enabledPlugins: { a: false } }]),
    ),
    pick(["", "  ", "\t"]),
    pick(["\n", "\r\n"]),
    pick(["", "\uFEFF"]),
  ],
  ([pieces, indent, lineEnd, mark]) => {
    const settings = Object.assign({ model: "é" }, ...pieces);
    const text = mark + `${JSON.stringify(settings, null, indent)}\n`.replaceAll("\n", lineEnd);
    const installed = edited(text, MOD);
    const { enabledPlugins, hooks } = JSON.parse(installed!.slice(mark.length));
    expect(enabledPlugins).toEqual({ ...settings.enabledPlugins, [`${MOD}@skills-dir`]: true });
    expect(hooks.UserPromptSubmit.slice(0, -1)).toEqual(settings.hooks?.UserPromptSubmit ?? []);
    expect(edited(installed, MOD)).toBe(installed);
    expect(edited(installed)).toBe(text);
  },
  runs(60),
);

it("leaves no file where there was none, and replaces the mod of a project that has moved", () => {
  expect(edited(edited(undefined, MOD))).toBeUndefined();
  expect(edited(edited(undefined, "pi-belay-ffffffff"), MOD)).toBe(edited(undefined, MOD));
  expect(edited('{ "hooks":{} }')).toBe('{ "hooks":{} }');
});

it("takes nothing out of a file that holds nothing of ours, and refuses a broken one that does", () => {
  expect(edited("// mine\n{}")).toBe("// mine\n{}");
  expect(Result.isFailure(withMod(`// mine\n${edited(undefined, MOD)}`, undefined))).toBe(true);
});

it.each([
  ["// mine\n{}", "not JSON"],
  ["[]", "object"],
  ['{"hooks":[]}', "hooks"],
  ['{"hooks":{"UserPromptSubmit":{}}}', "UserPromptSubmit"],
  ['{"enabledPlugins":null}', "enabledPlugins"],
])("refuses %j", (text, cause) => {
  expect(Result.getOrThrow(Result.flip(withMod(text, MOD)))).toContain(cause);
});
