import fs from "node:fs";
import path from "node:path";
import { bash } from "../test/support/calls.ts";
import type { PiProcess } from "../test/support/pi-process.ts";
import type { Target } from "./figures.ts";

export const PROBE = path.join(import.meta.dirname, "probe.ts");

/** A command that provably only reads would neither wait for a snapshot nor look at the disk. */
export const WRITING_CALL = bash("touch touched.txt");

export interface Setting {
  readonly scratch: string;
  readonly directory: string;
  readonly files: number;
  /** pi-belay as installed from its tarball. */
  readonly installed: string;
}

export async function probe(pi: PiProcess, watch: string = ""): Promise<{ megabytes: number; longestStall: number }> {
  return JSON.parse(await pi.command(`/probe ${watch}`));
}

/** The lines of the debug log. */
export function decisionsIn(home: string): Array<{ part: string; step: string; tool: string; ms: number }> {
  const logs = path.join(home, ".pi/agent/pi-belay/logs");
  return fs
    .readdirSync(logs)
    .flatMap((name) => fs.readFileSync(path.join(logs, name), "utf8").trim().split("\n"))
    .map((line) => JSON.parse(line));
}

/** The targets for time are set at 20,000 files. */
export function targetAt({ files }: Setting, text: string, isMet: boolean): Target | undefined {
  return files === 20_000 ? { text, isMet } : undefined;
}
