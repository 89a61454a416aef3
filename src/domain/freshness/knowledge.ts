import * as Predicate from "effect/Predicate";
import { follow, merge, missing, type Range, type Splice } from "./ranges.ts";

/** One thing that a result told the model about a file. It is stored in session files. */
export interface Knowledge {
  readonly path: string;
  /** The blob id of the whole content. */
  readonly id: string;
  /** The lines that this result showed, or that the model wrote. */
  readonly seen: ReadonlyArray<Range>;
  /** Set where the content came by a known change: what was seen of the old content carries over. */
  readonly from?: { readonly id: string; readonly splices: ReadonlyArray<Splice> };
}

const areTuples = (value: unknown, length: number): boolean =>
  Array.isArray(value) &&
  value.every((tuple) => Array.isArray(tuple) && tuple.length === length && tuple.every(Number.isInteger));

/** Written by hand, since a much edited file has hundreds of these to check at each call. */
export function isKnowledge(value: unknown): value is Knowledge {
  if (!Predicate.isObject(value)) return false;
  const { path, id, seen, from } = value;
  const hasOrigin = Predicate.isObject(from) && typeof from["id"] === "string" && areTuples(from["splices"], 3);
  return typeof path === "string" && typeof id === "string" && areTuples(seen, 2) && (from === undefined || hasOrigin);
}

/** Knowledge of one file, and the call that gave it. Lists of these are oldest first. */
export interface KnownAt extends Knowledge {
  readonly call: number;
}

/** The lines of the content `id` that this knowledge covers. */
function linesSeen(knowledgeOf: ReadonlyArray<KnownAt>, id: string): ReadonlyArray<Range> {
  const byContent = new Map<string, ReadonlyArray<Range>>();
  for (const known of knowledgeOf) {
    const carried = known.from === undefined ? [] : follow(byContent.get(known.from.id) ?? [], known.from.splices);
    byContent.set(known.id, merge([...(byContent.get(known.id) ?? []), ...carried, ...known.seen]));
  }
  return byContent.get(id) ?? [];
}

export type Freshness =
  | { readonly _tag: "Fresh" }
  | { readonly _tag: "Unread" }
  | { readonly _tag: "Changed"; readonly known: KnownAt }
  | { readonly _tag: "Partial"; readonly unread: ReadonlyArray<Range> };

/**
 * Whether the model may change a file whose content is `id`. A whole-file write passes the file's count of lines.
 * Only the latest knowledge says what the model believes: a file that someone has put back to older content has changed.
 */
export function judge(knowledgeOf: ReadonlyArray<KnownAt>, id: string, linesReplaced: number = 0): Freshness {
  const known = knowledgeOf.at(-1);
  if (known === undefined) return { _tag: "Unread" };
  if (known.id !== id) return { _tag: "Changed", known };
  const unread = linesReplaced === 0 ? [] : missing(linesSeen(knowledgeOf, id), [1, linesReplaced]);
  return unread.length > 0 ? { _tag: "Partial", unread } : { _tag: "Fresh" };
}

export function addsKnowledge(knowledgeOf: ReadonlyArray<KnownAt>, { id, seen }: Knowledge): boolean {
  if (knowledgeOf.at(-1)?.id !== id) return true;
  const before = linesSeen(knowledgeOf, id);
  return seen.some((range) => missing(before, range).length > 0);
}
