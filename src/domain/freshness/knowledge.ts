// What is stored in session files of the model's knowledge of files.
import * as Predicate from "effect/Predicate";
import type { Range, Splice } from "./ranges.ts";

/** The `id` of a file that the model knows to be missing. */
export const GONE = "";

/** The content that a change began with. What was known of it carries over. */
export interface Origin {
  readonly id: string;
  readonly splices: ReadonlyArray<Splice>;
  /** A command made the change, so the model has not seen the new lines. */
  readonly unseen?: true;
  /** Where the file lay, if it was moved. */
  readonly path?: string;
}

/** One thing that a result told the model about a file. */
export interface Knowledge {
  readonly path: string;
  /** The blob id of the whole content. */
  readonly id: string;
  /** The lines that this result showed, or that the model wrote. */
  readonly seen: ReadonlyArray<Range>;
  /** Without it an edit may go anywhere. With it, only to these lines, those in `seen` and those that carry over. */
  readonly open?: ReadonlyArray<Range>;
  readonly from?: Origin;
}

const areTuples = (value: unknown, length: number): boolean =>
  Array.isArray(value) &&
  value.every((tuple) => Array.isArray(tuple) && tuple.length === length && tuple.every(Number.isInteger));

const isOrigin = (value: unknown): boolean =>
  Predicate.isObject(value) &&
  typeof value["id"] === "string" &&
  areTuples(value["splices"], 3) &&
  (value["path"] === undefined || typeof value["path"] === "string");

/** Written by hand, since a much edited file has hundreds of these to check at each call. */
export function isKnowledge(value: unknown): value is Knowledge {
  if (!Predicate.isObject(value)) return false;
  const { path, id, seen, open = [], from } = value;
  const hasLines = areTuples(seen, 2) && areTuples(open, 2);
  return typeof path === "string" && typeof id === "string" && hasLines && (from === undefined || isOrigin(from));
}

/** Knowledge of one file, and the call that gave it. Lists of these are oldest first. */
export interface KnownAt extends Knowledge {
  /** 0 for a file that came with a prompt. */
  readonly call: number;
  /** Orders the calls of one script, which share its number. */
  readonly step?: number;
}

const isBefore = (a: KnownAt, b: KnownAt): boolean => (a.call - b.call || (a.step ?? 0) - (b.step ?? 0)) < 0;

/** All that is known of the file at `path`, under this name and those that it was moved from. */
export function throughMoves(
  path: string,
  knowledgeAt: (path: string) => ReadonlyArray<KnownAt>,
  until?: KnownAt,
): ReadonlyArray<KnownAt> {
  const here = until === undefined ? knowledgeAt(path) : knowledgeAt(path).filter((known) => isBefore(known, until));
  const arrival = here.findLastIndex(({ from }) => from?.path !== undefined);
  const move = here[arrival];
  if (move?.from?.path === undefined) return here;
  return [...throughMoves(move.from.path, knowledgeAt, move), ...here.slice(arrival)];
}
