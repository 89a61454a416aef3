import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, it, onTestFinished } from "vitest";
import { startOutlineThread } from "../../src/layers/node/parse/outline-thread.ts";
import { scratchDirectory, writeFiles } from "../support/scratch.ts";

function reading(
  files: Record<string, string | Uint8Array>,
  { names = Object.keys(files), entry = "", hasSecondCore = true, mayBeRough = true } = {},
) {
  const root = scratchDirectory();
  writeFiles(root, files);
  const thread = startOutlineThread(hasSecondCore, entry === "" ? undefined : pathToFileURL(`${root}/${entry}`));
  onTestFinished(() => thread.close());
  thread.begin(
    names.map((name) => `${root}/${name}`),
    mayBeRough,
  );
  return {
    take: (name: string) => thread.take(`${root}/${name}`),
    peek: (name: string) => thread.peek(`${root}/${name}`),
  };
}

const SOURCE = 'import * as pay from "./pay";\n\nexport const sum = pay.charge();\n';
const OUTLINE = {
  exports: [{ name: "sum", line: 3 }],
  imports: [{ specifier: "./pay", line: 1, names: [{ name: "charge" }] }],
};

it("outlines any language, however the file was saved, and roughly only where that is allowed", async () => {
  const files = {
    "windows.ts": `\uFEFF${SOURCE.replaceAll("\n", "\r\n")}`,
    "wide.ts": Buffer.from(`\uFEFF${SOURCE}`, "utf16le"),
    "a.go": 'package a; import "./pay"\n\nvar Sum = pay.charge()',
  };
  const { take, peek } = reading(files, { hasSecondCore: false });
  expect(await peek("a.go")).toMatchObject({ ...OUTLINE, exports: [{ name: "Sum", line: 3 }] });
  expect([await take("windows.ts"), await take("wide.ts")]).toMatchObject([{ ...OUTLINE, isRough: true }, OUTLINE]);
  expect(await take("a.go")).toMatchObject({ packageName: "a" });
  expect(await reading(files, { hasSecondCore: false, mayBeRough: false }).take("wide.ts")).not.toHaveProperty(
    "isRough",
  );
});

it("leaves to its caller what is missing, broken or too deep, and goes on", async () => {
  const files = {
    "broken.ts": "export const = ;",
    "deep.ts": `export const a = ${"(".repeat(100_000)}1${")".repeat(100_000)};`,
    "last.ts": SOURCE,
  };
  const { take } = reading(files, { names: ["missing.ts", ...Object.keys(files)], hasSecondCore: false });
  for (const name of ["unlisted.ts", "missing.ts", "broken.ts", "deep.ts"])
    expect(await take(name), name).toBeUndefined();
  expect(await take("last.ts")).toMatchObject(OUTLINE);
});

const WORKER = new URL("../../src/layers/node/parse/outline-worker.ts", import.meta.url).href;
/** Resolves once a thread has called `mark` in `script`, so that the thread and not this one claims the first file. */
function afterThread(script: string, files: Record<string, string>, names = Object.keys(files)) {
  const marker = `${scratchDirectory()}/claimed`;
  const entry = `import fs from "node:fs"; import { parentPort } from "node:worker_threads";
    const mark = () => fs.writeFileSync(${JSON.stringify(marker)}, ""); ${script}`;
  const reader = reading({ ...files, "entry.mjs": entry }, { names, entry: "entry.mjs" });
  return expect
    .poll(() => fs.existsSync(marker), { timeout: 60_000 })
    .toBe(true)
    .then(() => reader);
}

it("takes a thread's outlines, and leads it past more files than it reads ahead", async () => {
  const names = Array.from({ length: 5000 }, (_, index) => `${index}.ts`);
  const script = `await import(${JSON.stringify(WORKER)}); parentPort.on("message", mark);`;
  const { take } = await afterThread(script, { "0.ts": SOURCE, "4999.ts": SOURCE }, names);
  const outlines = [];
  for (const name of names) outlines.push(await take(name));
  expect(outlines.filter(Boolean)).toMatchObject([OUTLINE, OUTLINE]);
});

it("leaves to its caller the file that a thread had claimed when it failed, and outlines the rest itself", async () => {
  const script = `parentPort.on("message", ([job]) => { job.claimed[0] = 1; mark(); throw new Error("no parser"); });`;
  const { take } = await afterThread(script, { "a.ts": SOURCE, "b.ts": SOURCE });
  expect([await take("a.ts"), await take("b.ts")]).toMatchObject([undefined, OUTLINE]);
});
