import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseSync } from "oxc-parser";
import { expect, it } from "vitest";
import { BELAY } from "./support/command.ts";
import { CHECKOUT, scratchEnvironment } from "./support/pi-process.ts";
import { scratchDirectory, writeFiles } from "./support/scratch.ts";

function belay(directory: string, ...args: Array<string>) {
  return spawnSync(process.execPath, [BELAY, ...args], {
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
    "src/extension/cli/layer.ts": 'import "../../layers/node/belay.ts";',
    "src/extension/pi/domain.ts": 'import type { Call } from "../../domain/call/tool-call.ts";',
    "src/extension/pi/service.ts": 'import "../../services/checkpoints/checkpoints.ts";',
    "src/layers/pi.ts": 'import "@earendil-works/pi-coding-agent";',
    "src/layers/tree/node.ts": 'import "node:fs";',
    "src/layers/up.ts": 'import "../extension/index.ts";',
    "src/services/checkpoints/across.ts": 'import "../gates/gates.ts";',
    "src/services/node.ts": 'import "fs";',
    "src/services/ports/up.ts": 'import "../project/settings.ts";',
    "src/services/rules/up.ts": 'import "../pipeline/belay.ts";',
    "src/services/up.ts": 'import "../layers/index.ts";',
  };
  writeFiles(copy, planted);
  const { violations } = JSON.parse(belay(copy, "check", "--format", "json").stdout);
  expect(violations.map(({ file }: { file: string }) => file).sort()).toEqual(Object.keys(planted));
});

it("the contributors' page names every folder, and only files that exist", () => {
  const page = fs.readFileSync(path.join(CHECKOUT, "CONTRIBUTING.md"), "utf8");
  const folders = fs.globSync("src/*/*/", { cwd: CHECKOUT }).map((folder) => `${path.basename(folder)}/`);
  expect(folders.length).toBeGreaterThan(20);
  expect(folders.filter((folder) => !page.includes(folder))).toEqual([]);
  const files = page.match(/(?<=`)(?:domain|services|layers|extension)\/[\w/.-]+\.ts(?=`)/g) ?? [];
  expect(files.length).toBeGreaterThan(8);
  expect(files.filter((file) => !fs.existsSync(path.join(CHECKOUT, "src", file)))).toEqual([]);
});

it("declares each exported name once, but for the forms of the library's types that need no Effect", () => {
  const files = fs
    .globSync("src/**/*.ts", { cwd: CHECKOUT })
    .filter((file) => !/(?:index|promise.types|\.d)\.ts$/.test(file));
  const names = files.flatMap((file) => {
    const { staticExports } = parseSync(file, fs.readFileSync(path.join(CHECKOUT, file), "utf8")).module;
    const own = staticExports.flatMap(({ entries }) => entries).filter(({ moduleRequest }) => moduleRequest === null);
    return [...new Set(own.map(({ exportName }) => exportName.name))];
  });
  expect(names.length).toBeGreaterThan(1000);
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});
