// What all the knowledge of a file adds up to, and which changes that allows.
import { GONE, type Knowledge, type KnownAt, type Origin } from "./knowledge.ts";
import { rangesAfter, mergeRanges, type Range, untouched, without } from "./ranges.ts";

const EVERY_LINE: Range = [1, Infinity];

/** What the model knows of one content. */
interface KnownLines {
  /** A write needs every line to be here. */
  readonly seen: ReadonlyArray<Range>;
  /** Where an edit may go. */
  readonly open: ReadonlyArray<Range>;
  /** What the model still takes the file to be, if it has not been shown how the file came from there to here. */
  readonly behind: KnownAt | undefined;
}

const NOTHING: KnownLines = { seen: [], open: [], behind: undefined };
const isNothing = ({ open, behind }: KnownLines): boolean => open.length === 0 && behind === undefined;

function carry({ seen, open }: KnownLines, { splices, unseen }: Origin): Pick<KnownLines, "seen" | "open"> {
  if (unseen !== true) return { seen: rangesAfter(seen, splices), open: rangesAfter(open, splices) };
  // Lines that were only removed leave no new line to read, so the two beside them stand in.
  const besideRemovals = splices.flatMap(([at, removed, added]): Array<Range> =>
    added === 0 ? [[at - 1, at + removed]] : [],
  );
  return { seen: untouched(without(seen, besideRemovals), splices), open: untouched(open, splices) };
}

/** A history, and the latest view of each content in it. */
interface KnowledgeHistory {
  readonly entries: Array<KnownAt>;
  readonly views: Map<string, KnownLines>;
}

const viewAfter = ({ entries, views }: KnowledgeHistory): KnownLines =>
  views.get(entries.at(-1)?.id ?? GONE) ?? NOTHING;

function nextView(past: KnowledgeHistory, { id, seen, open, from }: KnownAt): KnownLines {
  if (id === GONE) return NOTHING;
  const { entries, views } = past;
  const [last, view] = [entries.at(-1), viewAfter(past)];
  const believed = view.behind ?? (isNothing(view) ? undefined : last);
  // A few lines of a file that someone has put back do not tell the model that it was put back.
  const isGlimpse = open !== undefined && from === undefined && id !== last?.id && id !== believed?.id;
  const earlier = isGlimpse ? undefined : views.get(id);
  const origin = from === undefined ? NOTHING : (views.get(from.id) ?? NOTHING);
  const carried = from === undefined ? NOTHING : carry(origin, from);
  const isChangeShown = from !== undefined && from.unseen !== true;
  const behind = isChangeShown ? origin.behind : earlier === undefined ? believed : earlier.behind;
  return {
    seen: mergeRanges([...(earlier?.seen ?? []), ...carried.seen, ...seen]),
    open: mergeRanges([...(earlier?.open ?? []), ...carried.open, ...seen, ...(open ?? [EVERY_LINE])]),
    behind: open === undefined ? undefined : behind,
  };
}

/** By their first entry. A history mostly grows at its end, so only that is worked out anew. */
const pasts = new WeakMap<KnownAt, KnowledgeHistory>();

/** The view of the content that was heard of last. */
function latestView(knowledgeOf: ReadonlyArray<KnownAt>): KnownLines {
  const [first] = knowledgeOf;
  if (first === undefined) return NOTHING;
  let past = pasts.get(first);
  if (past === undefined || past.entries.some((known, index) => known !== knowledgeOf[index]))
    pasts.set(first, (past = { entries: [], views: new Map() }));
  for (const known of knowledgeOf.slice(past.entries.length)) {
    past.views.set(known.id, nextView(past, known));
    past.entries.push(known);
  }
  return viewAfter(past);
}

/** Whether an edit may go anywhere in the content `id`. */
export function isAllOpen(knowledgeOf: ReadonlyArray<KnownAt>, id: string): boolean {
  const last = knowledgeOf.at(-1);
  if (last?.id !== id) return false;
  return last.open === undefined || latestView(knowledgeOf).open.some(([from, to]) => from === 1 && to === Infinity);
}

/** The knowledge that the model goes by, unless it knows nothing of the file or knows that it is gone. */
export function belief(knowledgeOf: ReadonlyArray<KnownAt>): KnownAt | undefined {
  const view = latestView(knowledgeOf);
  return isNothing(view) ? undefined : (view.behind ?? knowledgeOf.at(-1));
}

export type IntendedChange =
  | { readonly _tag: "Write"; readonly lines: number }
  /** `aim` is `undefined` where the lines that it replaces cannot be told. */
  | { readonly _tag: "Edit"; readonly aim: ReadonlyArray<Range> | undefined };

export type FreshnessVerdict =
  | { readonly _tag: "Fresh" }
  | { readonly _tag: "Unread" }
  | { readonly _tag: "Changed"; readonly known: KnownAt }
  | { readonly _tag: "Partial"; readonly unread: ReadonlyArray<Range> }
  /** An edit goes past the lines that a command showed. `lines` is empty if its old text was not found. */
  | { readonly _tag: "Unshown"; readonly lines: ReadonlyArray<Range> };

/**
 * Whether the model may change a file whose content is `id`. Only the latest knowledge says what the model believes:
 * a file that someone has put back to older content has changed.
 */
export function judge(knowledgeOf: ReadonlyArray<KnownAt>, id: string, change: IntendedChange): FreshnessVerdict {
  if (change._tag === "Edit" && isAllOpen(knowledgeOf, id)) return { _tag: "Fresh" };
  const last = knowledgeOf.at(-1);
  const view = latestView(knowledgeOf);
  if (last === undefined || isNothing(view)) return { _tag: "Unread" };
  if (last.id !== id) return { _tag: "Changed", known: view.behind ?? last };

  const needed = change._tag === "Write" ? [[1, change.lines] as const] : change.aim;
  const lacking = without(needed ?? [], change._tag === "Write" ? view.seen : view.open);
  if (needed !== undefined && lacking.length === 0) return { _tag: "Fresh" };
  if (view.behind !== undefined) return { _tag: "Changed", known: view.behind };
  return change._tag === "Write" ? { _tag: "Partial", unread: lacking } : { _tag: "Unshown", lines: lacking };
}

export function addsKnowledge(knowledgeOf: ReadonlyArray<KnownAt>, known: Knowledge): boolean {
  if (knowledgeOf.at(-1)?.id !== known.id) return true;
  if (known.id === GONE) return false;
  const { seen, open } = latestView(knowledgeOf);
  return without(known.seen, seen).length > 0 || without(known.open ?? [EVERY_LINE], open).length > 0;
}
