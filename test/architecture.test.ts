import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { CHECKOUT, scratchEnvironment } from "./support/pi-process.ts";
import { scratchDirectory, writeFiles } from "./support/scratch.ts";

function belay(directory: string, ...args: Array<string>) {
  const main = path.join(CHECKOUT, "src/extension/cli/main.ts");
  return spawnSync(process.execPath, [main, ...args], {
    cwd: directory,
    env: scratchEnvironment(scratchDirectory()),
    encoding: "utf8",
  });
}

it("our own contracts hold, and refuse each import that points the wrong way", () => {
  const copy = scratchDirectory();
  fs.cpSync(path.join(CHECKOUT, "src"), path.join(copy, "src"), { recursive: true });
  const planted = {
    "src/domain/effect.ts": 'import "effect/Effect";',
    "src/domain/node.ts": 'import "node:path";',
    "src/domain/up.ts": 'import type { Belay } from "../services/belay.ts";',
    "src/layers/pi.ts": 'import "@earendil-works/pi-coding-agent";',
    "src/layers/up.ts": 'import "../extension/index.ts";',
    "src/services/node.ts": 'import "fs";',
    "src/services/up.ts": 'import "../layers/index.ts";',
  };
  writeFiles(copy, planted);
  const { violations } = JSON.parse(belay(copy, "check", "--format", "json").stdout);
  expect(violations.map(({ file }: { file: string }) => file).sort()).toEqual(Object.keys(planted));
});

it("the architecture page shows today's graph", () => {
  const arrows = (text: string) =>
    text
      .split("\n")
      .filter((line) => /-->|\["/.test(line))
      .map((line) => line.replace(/\|.*\|/, ""));
  const drawn = arrows(belay(CHECKOUT, "graph").stdout);
  expect(drawn.length).toBeGreaterThan(4);
  expect(arrows(fs.readFileSync(path.join(CHECKOUT, "CONTRIBUTING.md"), "utf8"))).toEqual(drawn);
});
