// The files that two threads outline together. Each thread claims the next one that is free.
import * as fs from "node:fs";
import type * as Oxc from "oxc-parser";
import { LIMITS } from "../../../domain/limits.ts";
import type { Outline } from "../../../domain/source/outline.ts";
import { grammarOutline } from "../../../domain/source/outlining.ts";
import { languageOf } from "../../../domain/source/registry.ts";
import { mayOverflowParser } from "../../../domain/source/script/depth.ts";
import { dialectsOf } from "../../../domain/source/script/dialects.ts";
import { scriptOutline } from "../../../domain/source/script/outline.ts";
import { decodeSaved } from "../../../domain/text/text.ts";
import { loadGrammar } from "./grammars.ts";
import { lazyTree } from "./lazy-record.ts";

export interface OutlineJob {
  readonly paths: ReadonlyArray<string>;
  /** For scripts. The other languages are always read roughly, which lists too many names only in odd cases. */
  readonly mayBeRough: boolean;
  /** Shared: 1 for each file that a thread has claimed. */
  readonly claimed: Int32Array;
  /** Shared: the index of the file whose turn it is. */
  readonly turn: Int32Array;
}

/** The outline is JSON, which crosses between threads faster than its objects would, and takes less memory. */
export type OutlinedFile = readonly [index: number, outline: string | undefined];

/** An outline waits in memory until its turn, so the threads keep within this many files of that. */
export const MOST_AHEAD = 2000;

export function claim({ claimed }: OutlineJob, index: number): boolean {
  return Atomics.compareExchange(claimed, index, 0, 1) === 0;
}

/** Claims the first free file from `start` on. `undefined` if there is none, or it lies too far ahead. */
export function claimNext(job: OutlineJob, start: number): number | undefined {
  const end = Math.min(job.paths.length, Atomics.load(job.turn, 0) + MOST_AHEAD);
  for (let index = start; index < end; index++) if (claim(job, index)) return index;
  return undefined;
}

let oxc: typeof Oxc | undefined;

async function outlineOf(path: string, mayBeRough: boolean): Promise<Outline | undefined> {
  const syntax = languageOf(path)?.syntax;
  const info = fs.lstatSync(path);
  if (syntax === undefined || syntax === "component" || !info.isFile() || info.size > LIMITS.sourceBytes)
    return undefined;
  const text = decodeSaved(fs.readFileSync(path));
  if (syntax !== "script") return grammarOutline(syntax, text, await loadGrammar(syntax.grammar), true);
  oxc ??= await import("oxc-parser");
  const tree = mayOverflowParser(text) ? undefined : lazyTree(oxc, text, dialectsOf(path)[0] ?? {});
  return tree && scriptOutline(tree, text, mayBeRough);
}

/** A file that is out of the ordinary gets no outline here. The services read it themselves, and report what is wrong. */
export function outlineFile({ paths, mayBeRough }: OutlineJob, index: number): Promise<OutlinedFile> {
  return outlineOf(paths[index] ?? "", mayBeRough).then(
    (outline) => [index, JSON.stringify(outline)],
    () => [index, undefined],
  );
}
