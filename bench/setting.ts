import path from "node:path";
import type { PiProcess } from "../test/support/pi-process.ts";
import type { Target } from "./figures.ts";

export const PROBE = path.join(import.meta.dirname, "probe.ts");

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

/** The targets for time are set at 20,000 files. */
export function targetAt({ files }: Setting, text: string, isMet: boolean): Target | undefined {
  return files === 20_000 ? { text, isMet } : undefined;
}
