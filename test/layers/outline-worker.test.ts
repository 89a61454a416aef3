import { once } from "node:events";
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import { expect, it } from "vitest";
import { scratchDirectory, writeFiles } from "../support/scratch.ts";

it("outlines the plain files that nobody has begun, from the last to the first", async () => {
  const root = scratchDirectory();
  const files = {
    "first.ts": "export let a;\r\n",
    "begun.ts": "export let b;",
    "broken.ts": "export let (",
    "deep.ts": `x = ${"[".repeat(100_000)}`,
    "last.cjs": "exports.c = 1;",
  };
  writeFiles(root, files);
  const paths = [...Object.keys(files), "gone.ts"].map((name) => `${root}/${name}`);
  const { port1: replies, port2: port } = new MessageChannel();
  const workerData = { paths, port, claims: Uint8Array.of(0, 1, 0, 0, 0, 0) };
  const entry = new URL("../../src/extension/cli/main.ts", import.meta.url);
  await once(new Worker(entry, { workerData, transferList: [port], execArgv: [] }), "exit");
  expect([1, 2, 3].map(() => receiveMessageOnPort(replies)?.message)).toMatchObject([
    { path: `${root}/last.cjs`, outline: { exports: [{ name: "c" }] } },
    { path: `${root}/first.ts`, text: "export let a;\n", outline: { exports: [{ name: "a" }] } },
    undefined,
  ]);
});
