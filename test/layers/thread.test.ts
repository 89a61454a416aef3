import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { expect, it } from "vitest";
import { startThread } from "../../src/layers/node/scan/thread.ts";
import { scratchDirectory, writeFiles } from "../support/scratch.ts";

const TELLS_OF_STRIPPER = `import { parentPort } from "node:worker_threads";
const hasStripper: boolean = process.moduleLoadList.some((name) => name.includes("amaro"));
parentPort.on("message", () => {}).postMessage(hasStripper);`;

it("only the first thread of a source file loads Node's type stripper, even if it was terminated", async () => {
  const root = scratchDirectory();
  writeFiles(root, { "thread.mts": TELLS_OF_STRIPPER });
  const loadsStripper = async () => {
    const thread = startThread(pathToFileURL(`${root}/thread.mts`), {});
    const [answer] = await once(thread, "message");
    await thread.terminate();
    return answer;
  };
  expect([await loadsStripper(), await loadsStripper()]).toEqual([true, false]);
});
