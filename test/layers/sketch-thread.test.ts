import { pathToFileURL } from "node:url";
import { expect, it, onTestFinished } from "vitest";
import { startSketchThread } from "../../src/layers/node/parse/sketch-thread.ts";
import { scratchDirectory, writeFiles } from "../support/scratch.ts";

function reading(files: Record<string, string | Uint8Array>, names = Object.keys(files), entry?: string) {
  const root = scratchDirectory();
  writeFiles(root, files);
  const thread = startSketchThread(entry === undefined ? undefined : pathToFileURL(`${root}/${entry}`))!;
  onTestFinished(() => thread.close());
  thread.begin(names.map((name) => `${root}/${name}`));
  return (name: string) => thread.take(`${root}/${name}`);
}

const SOURCE = 'import * as pay from "./pay";\n\nexport const sum = pay.charge();\n';
const SKETCH = {
  exports: [{ name: "sum", line: 3 }],
  imports: [{ specifier: "./pay", line: 1, names: [{ name: "charge" }] }],
  isRough: true,
};

it("sketches a script however it was saved", async () => {
  const files = {
    "plain.ts": SOURCE,
    "windows.ts": `\uFEFF${SOURCE.replaceAll("\n", "\r\n")}`,
    "wide.ts": Buffer.from(`\uFEFF${SOURCE}`, "utf16le"),
  };
  const take = reading(files);
  for (const name of Object.keys(files)) expect(await take(name)).toMatchObject(SKETCH);
});

it("leaves to its caller what is missing, broken, too deep or told only by the tree, and goes on", async () => {
  const files = {
    "broken.ts": "export const = ;",
    "deep.ts": `export const a = ${"(".repeat(100_000)}1${")".repeat(100_000)};`,
    "loads.ts": 'await import("./pay");',
    "last.ts": SOURCE,
  };
  const take = reading(files, ["missing.ts", ...Object.keys(files)]);
  for (const name of ["unlisted.ts", "missing.ts", "broken.ts", "deep.ts", "loads.ts"])
    expect(await take(name), name).toBeUndefined();
  expect(await take("last.ts")).toMatchObject(SKETCH);
});

it("follows its caller past more files than it reads ahead", async () => {
  const names = Array.from({ length: 9000 }, (_, index) => `${index}.ts`);
  const take = reading({ "10.ts": SOURCE, "8999.ts": SOURCE }, names);
  expect([await take("10.ts"), await take("8999.ts")]).toMatchObject([SKETCH, SKETCH]);
});

it("leaves every file to its caller if the thread fails", async () => {
  const take = reading({ "a.ts": SOURCE, "fails.mjs": "throw new Error('no parser');" }, ["a.ts"], "fails.mjs");
  expect(await take("a.ts")).toBeUndefined();
});
