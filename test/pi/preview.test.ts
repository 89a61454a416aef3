import fs from "node:fs";
import { createEditToolDefinition } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import { expect, it } from "vitest";
import { previewEdit } from "../../src/extension/pi/file-tools.ts";
import { seeded } from "../support/random.ts";
import { scratchDirectory } from "../support/scratch.ts";

it("the preview of an edit is what pi's own tool writes", async () => {
  const directory = scratchDirectory();
  const host = { createEditToolDefinition };
  const tool = createEditToolDefinition(directory);
  const random = seeded(7);
  let written = 0;
  for (let round = 0; round < 400; round++) {
    const ending = () => random.pick(round % 3 === 0 ? ["\r\n", "\n"] : ["\n", " \n"]);
    const lines = Array.from(
      { length: 5 },
      (_, line) => `w${line} ${random.pick(["x²", "it\u2019s", "$&", "b"])}${ending()}`,
    );
    const text = random.pick(["", "\uFEFF"]) + lines.join("");
    const edits = [0, 3].slice(random.below(2)).map((line) => ({
      oldText: random.pick([`w${line}`, lines[line], lines[line].replace("\u2019", "'").replace(/\s+$/, "\n")]),
      newText: random.pick(["", "new\n", "a\r\nb", "$1"]),
    }));
    fs.writeFileSync(`${directory}/a`, text);
    const input = { path: "a", edits };
    const hasWritten = await Reflect.apply(tool.execute.bind(tool), undefined, ["id", input]).catch(() => false);
    if (hasWritten === false) continue;
    written++;
    expect(await Effect.runPromise(previewEdit(host, directory, input)(text))).toBe(
      fs.readFileSync(`${directory}/a`, "utf8"),
    );
  }
  expect(written).toBeGreaterThan(300);
});
