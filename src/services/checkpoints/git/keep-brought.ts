// Moves the goal of an undo past what git brought, so that only the agent's own edits go back.
import * as Effect from "effect/Effect";
import { type PathChange, type PathState, entryKey, same } from "../../../domain/checkpoints/entry.ts";
import { type Arrival, arrivalsIn, arrivalsOf, type StayingGit } from "../../../domain/checkpoints/git/brought.ts";
import type { Segment } from "../../../domain/checkpoints/store/segments.ts";
import { mergeBytes, narrow, widen } from "../../../domain/checkpoints/undo/merge.ts";
import { withAncestors } from "../../../domain/paths/path-sets.ts";
import { isWithin, parent } from "../../../domain/paths/paths.ts";
import { fromBytes, withLineFeeds } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import { type CommittedFile, Git } from "../../ports/git.ts";
import { Hasher } from "../../ports/hasher.ts";
import { stored, type StoreNeeds, saveContent } from "../store/store.ts";
import { GitStep } from "../../../domain/checkpoints/git/state.ts";

type Needs = Git | Hasher | StoreNeeds;
type Chains = ReadonlyMap<string, ReadonlyArray<Segment>>;
type FileAt = (
  repository: string,
  commit: string | undefined,
  path: string,
) => Effect.Effect<CommittedFile | undefined, Fault>;

/** Whether a file that we saw is what a checkout of a committed one gives, with its line ends and filters. */
export const isCheckoutOf = Effect.fnUntraced(function* (
  repository: string,
  path: string,
  entry: PathState | undefined,
  file: CommittedFile,
): Effect.fn.Return<boolean, Fault, Needs> {
  const hasher = yield* Hasher;
  if (entry?.kind === "link") return file.kind === "link" && hasher.blobId(entry.target) === file.id;
  if (entry?.kind !== "file" || file.kind !== "file") return false;
  const content = entry.id === file.id ? undefined : yield* stored(entry.id);
  if (content === undefined) return entry.id === file.id;
  if (hasher.blobId(narrow(withLineFeeds(widen(content)))) === file.id) return true;
  return (yield* (yield* Git).filteredIds(repository, [{ path, content }])).get(path) === file.id;
});

/** A committed file as it lay on the disk: one of the states that we `saw`, or else checked out into our store. */
const entryFor = Effect.fnUntraced(function* (
  repository: string,
  path: string,
  file: CommittedFile | undefined,
  saw: ReadonlyArray<PathState | undefined>,
): Effect.fn.Return<PathState | undefined, Fault, Needs> {
  if (file === undefined) return undefined;
  const exact = saw.find((entry) => entry?.kind === "file" && entry.id === file.id && file.kind === "file");
  if (exact !== undefined) return exact;
  for (const entry of saw) if (yield* isCheckoutOf(repository, path, entry, file)) return entry;
  const bytes = yield* (yield* Git).filteredContent(repository, path, file.id);
  if (file.kind === "link") return { kind: "link", target: fromBytes(bytes) };
  const mode = saw.find((entry) => entry?.kind === "file")?.mode ?? 0o644;
  return { kind: "file", ...(yield* saveContent(bytes)), mode };
});

const hasSameContent = (a: PathState | undefined, b: PathState | undefined): boolean =>
  a?.kind === "file" && b?.kind === "file" ? a.id === b.id : same(a, b);

/** `state` with git's change from one version to another. Where the two collide, uncommitted work wins over git's. */
const withArrival = Effect.fnUntraced(function* (
  state: PathState | undefined,
  { before: from, after: to }: PathChange,
  wasCommitted: boolean,
) {
  if (hasSameContent(state, from)) return to;
  if (state?.kind === "file" && from?.kind === "file" && to?.kind === "file") {
    const [base, ours, theirs] = [yield* stored(from.id), yield* stored(state.id), yield* stored(to.id)];
    const bytes =
      base && ours && theirs && mergeBytes(base, ours, theirs, { prefer: wasCommitted ? "theirs" : "ours" });
    if (bytes) return { ...state, ...(yield* saveContent(bytes)) };
  }
  return wasCommitted ? to : state;
});

/** The segment's `before` with what arrived during it, and the reason if that differs. */
const rebase = Effect.fnUntraced(function* (
  { path, before }: Segment,
  arrivals: ReadonlyArray<Arrival>,
  chain: ReadonlyArray<PathChange>,
  { fileAt, startOf }: { readonly fileAt: FileAt; readonly startOf: (repository: string) => string | undefined },
) {
  let [state, why]: [PathState | undefined, string | undefined] = [before, undefined];
  /** What an arrival did to this file. Nothing if its two commits hold the same. */
  const changeBy = Effect.fnUntraced(function* (arrival: Arrival) {
    if ("change" in arrival) return arrival.change;
    const { repository, commits } = arrival;
    const [from, to] = [yield* fileAt(repository, commits.from, path), yield* fileAt(repository, commits.to, path)];
    if (from?.id === to?.id) return undefined;
    const seen = [before, ...chain.flatMap((change) => [change.before, change.after])];
    const old = yield* entryFor(repository, path, from, seen);
    return { path, before: old, after: yield* entryFor(repository, path, to, seen.toReversed()) };
  });
  for (const arrival of arrivals) {
    const { repository } = arrival;
    const change = yield* changeBy(arrival);
    if (change === undefined) continue;
    const atStart = yield* fileAt(repository, startOf(repository), path);
    const wasCommitted =
      atStart === undefined ? before === undefined : yield* isCheckoutOf(repository, path, before, atStart);
    [state, why] = [yield* withArrival(state, change, wasCommitted), arrival.why];
  }
  return { state, why: same(state, before) ? undefined : why };
});

/**
 * Gives each segment the state to go back to while git stays as it is. Where git goes back too, an earlier undo may
 * have left a file at that state, which is then no change of the user's. `changes` are what the chains were made of.
 */
export const keepingBrought = Effect.fnUntraced(function* (
  chains: Chains,
  changes: ReadonlyArray<PathChange>,
  git: StayingGit,
): Effect.fn.Return<Chains, Fault, Needs> {
  const { steps } = git;
  const bringsWork = ({ brought, applied, head }: GitStep): boolean =>
    brought.length + applied.length > 0 || head.after.operation !== undefined;
  if (!steps.some(bringsWork)) return chains;
  const port = yield* Git;
  const trees = new Map<string, ReadonlyMap<string, CommittedFile>>();
  const fileAt: FileAt = Effect.fnUntraced(function* (repository, commit, path) {
    if (commit === undefined) return undefined;
    if (!trees.has(commit)) {
      const paths = [...chains.keys()].filter((one) => isWithin(repository, one));
      trees.set(commit, yield* port.files(repository, commit, paths));
    }
    return trees.get(commit)?.get(path);
  });
  const lookups = {
    fileAt,
    startOf: (repository: string) => steps.find((step) => step.repository === repository)?.head.before.commit,
  };
  const staying = arrivalsIn(git);
  const ifAllStayed = git.staying.size === steps.length ? undefined : arrivalsIn({ ...git, staying: new Set(steps) });
  const byPath = Map.groupBy(changes, ({ path }) => path);

  const found = new Map<string, Array<Segment>>();
  for (const [path, segments] of chains) {
    const chain = byPath.get(path) ?? [];
    const [arrivals, earlier] = [staying(path, chain), ifAllStayed?.(path, chain) ?? []];
    // Work that came out of a stash and was then discarded leaves the file as it began, and so makes no segment.
    const [first] = chain;
    const all =
      segments.length > 0 || first === undefined
        ? segments
        : [{ ...first, after: first.before, passed: new Set<string>() }];
    const own: Array<Segment> = [];
    for (const [place, segment] of all.entries()) {
      const { state, why } = yield* rebase(segment, arrivalsOf(segment, all[place + 1], arrivals), chain, lookups);
      // `git gc` may have removed a commit that the run only passed through, and --git does not need it.
      const ifLeft = rebase(segment, arrivalsOf(segment, all[place + 1], earlier), chain, lookups);
      const left = yield* Effect.orElseSucceed(ifLeft, () => undefined);
      const passed = new Set([...segment.passed, ...(left?.why === undefined ? [] : [entryKey(left.state)])]);
      if (why !== undefined || segments.length > 0) own.push({ ...segment, before: state, passed, stays: why });
    }
    found.set(path, own);
  }

  // A directory that git emptied and removed comes back only with a file that does.
  const emptied = withAncestors(
    [...found].flatMap(([path, [first]]) => (first?.stays && first.before === undefined ? parent(path) : [])),
  );
  for (const [path, [first, second]] of found) {
    if (emptied.has(path) && second === undefined && first?.before?.kind === "directory" && first.after === undefined)
      found.set(path, [{ ...first, before: undefined, stays: "" }]);
  }
  return found;
});
