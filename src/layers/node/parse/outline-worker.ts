// Outlines scripts from the end of a list, while the main thread works from its start. Whatever is not plain, such
// as a file that does not parse, is left to the main thread, and so is all the rest if this one fails.
import fs from "node:fs";
import { type MessagePort, workerData } from "node:worker_threads";
import { parseSync } from "oxc-parser";
import { LIMITS } from "../../../domain/limits.ts";
import type { Outline } from "../../../domain/source/outline.ts";
import { mayOverflowParser } from "../../../domain/source/script/depth.ts";
import { dialectsOf } from "../../../domain/source/script/dialects.ts";
import { scriptOutline } from "../../../domain/source/script/outline.ts";
import { decodeSaved } from "../../../domain/text/text.ts";

export interface Job {
  readonly paths: ReadonlyArray<string>;
  /** Shared: for each path, 1 once either thread has begun it. */
  readonly claims: Uint8Array;
  readonly port: MessagePort;
}

export interface Done {
  readonly path: string;
  readonly text: string;
  readonly outline: Outline;
}

/** What is sent waits in memory until the main thread gets that far. */
const MOST_CHARACTERS = 64_000_000;

const { paths, claims, port }: Job = workerData;
let sent = 0;
for (const [index, path] of [...paths.entries()].reverse()) {
  const info = fs.lstatSync(path, { throwIfNoEntry: false });
  if (Atomics.exchange(claims, index, 1) === 1 || !info?.isFile() || info.size > LIMITS.sourceBytes) continue;
  const text = decodeSaved(fs.readFileSync(path));
  if (mayOverflowParser(text)) continue;
  const { program, errors, module, comments } = parseSync("", text, { ...dialectsOf(path)[0], rawTransfer: true });
  if (errors.length > 0) continue;
  const outline = scriptOutline({ program, record: { module, comments }, complete: true }, text);
  port.postMessage({ path, text, outline } satisfies Done);
  if ((sent += text.length) > MOST_CHARACTERS) break;
}
