// The thread that sketches scripts for `belay check`. Whatever is not plain is left to the main thread, which reports it.
import * as fs from "node:fs";
import { parentPort } from "node:worker_threads";
import * as oxc from "oxc-parser";
import { LIMITS } from "../../../domain/limits.ts";
import { narrow } from "../../../domain/source/outline.ts";
import { mayOverflowParser } from "../../../domain/source/script/depth.ts";
import { dialectsOf } from "../../../domain/source/script/dialects.ts";
import { recordOutline } from "../../../domain/source/script/record.ts";
import { decodeSaved } from "../../../domain/text/text.ts";
import { lazyRecord } from "./lazy-record.ts";

export interface Job {
  readonly paths: ReadonlyArray<string>;
  /** Shared: the index of the file that was last asked for. Those before it are no longer wanted. */
  readonly asked: Int32Array;
}

/** The outline is JSON, which crosses faster than its objects would. */
export type Sketch = readonly [index: number, outline: string | undefined];

/** What is sent waits in memory until it is asked for. */
const MOST_AHEAD = 2000;

function sketch(path: string): string | undefined {
  try {
    const info = fs.lstatSync(path);
    if (!info.isFile() || info.size > LIMITS.sourceBytes) return undefined;
    const text = decodeSaved(fs.readFileSync(path));
    const record = mayOverflowParser(text) ? undefined : lazyRecord(oxc, text, dialectsOf(path)[0] ?? {});
    const outline = record && recordOutline(record, text);
    return outline && JSON.stringify({ ...outline, imports: outline.imports.map(narrow) });
  } catch {
    return undefined;
  }
}

// This loads the parser while the main thread starts, and ends the thread where raw transfer is not possible.
lazyRecord(oxc, "", {});

parentPort?.once("message", ({ paths, asked }: Job) => {
  for (let index = 0; ;) {
    const last = Atomics.load(asked, 0);
    index = Math.max(index, last);
    const path = paths[index];
    if (path === undefined) return;
    if (index > last + MOST_AHEAD) Atomics.wait(asked, 0, last);
    else parentPort?.postMessage([index++, sketch(path)] satisfies Sketch);
  }
});
