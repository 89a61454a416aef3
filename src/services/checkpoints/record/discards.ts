// Tells the user when a run's command has removed or discarded work of theirs that git does not hold.
import * as Effect from "effect/Effect";
import type { PathState } from "../../../domain/checkpoints/entry.ts";
import { isGitSetting } from "../../../domain/checkpoints/not-ours.ts";
import { contentId } from "../../../domain/checkpoints/store/forgotten.ts";
import type { History, RecordedRun } from "../../../domain/checkpoints/store/history.ts";
import { parent } from "../../../domain/paths/paths.ts";
import { someOf } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import type { Files } from "../../ports/files.ts";
import { Git } from "../../ports/git.ts";
import type { Hasher } from "../../ports/hasher.ts";
import { User } from "../../ports/user.ts";
import { Project } from "../../project/project.ts";
import { isCheckoutOf } from "../git/keep-brought.ts";
import { repositoryAround } from "../git/repositories.ts";
import { RecentJournals } from "../review/recent.ts";
import type { StoreNeeds } from "../store/store.ts";

export type DiscardNeeds = Files | Git | Hasher | Project | RecentJournals | StoreNeeds | User;

/** The files that a run's commands removed, or that git set back, each as it was just before. */
export type Wiped = Map<string, PathState>;

const MOST_NAMED = 5;

/** A file that the agent made, and that nobody else has changed since, is no work of the user's. */
function isAgentsOwn({ runs }: History, { at }: RecordedRun, path: string, found: PathState | undefined): boolean {
  const chain = [...runs.values()].flatMap((run) =>
    run.at < at ? run.changes.filter((change) => change.path === path) : [],
  );
  const states = [undefined, ...chain.map(({ after }) => after)].map(contentId);
  return [...chain.map(({ before }) => before), found].every((entry, index) => contentId(entry) === states[index]);
}

/** The commits that hold what the run committed or stashed, and what it began with. */
function commitsOf({ git }: RecordedRun): Array<string> {
  return git.flatMap(({ head, made, stash }) => [
    ...[head.before.commit, head.after.commit].filter((id) => id !== undefined),
    ...made.map(({ id }) => id),
    ...(stash?.after ?? []).flatMap(({ id }) => [id, `${id}^3`]),
  ]);
}

/** The paths for which HEAD, or one of the `revisions`, holds one of their `states`. */
const committedAmong = Effect.fnUntraced(function* (
  repository: string,
  paths: ReadonlyArray<string>,
  revisions: ReadonlyArray<string>,
  states: ReadonlyMap<string, ReadonlyArray<PathState | undefined>>,
) {
  const git = yield* Git;
  const open = new Set(paths);
  for (const commit of yield* git.commits(repository, ["HEAD", ...revisions])) {
    for (const [path, file] of open.size === 0 ? [] : yield* git.files(repository, commit, [...open]))
      for (const entry of states.get(path) ?? [])
        if (yield* isCheckoutOf(repository, path, entry, file)) open.delete(path);
  }
  return paths.filter((path) => !open.has(path));
});

/** Runs from before `since` are not read. */
export const warnOfDiscards = Effect.fnUntraced(function* (
  id: string,
  wiped: Wiped,
  since: number,
): Effect.fn.Return<void, Fault, DiscardNeeds> {
  const { show, commands } = yield* Project;
  if (wiped.size === 0) return;
  const { history } = yield* (yield* RecentJournals).read({ since });
  const run = history.runs.get(id);
  if (run === undefined) return;
  const chains = Map.groupBy(run.changes, ({ path }) => path);
  const stillThere = new Set(Array.from(chains.values(), (chain) => contentId(chain.at(-1)?.after)));
  const suspects = new Map<string, ReadonlyArray<PathState | undefined>>();
  for (const [path, last] of wiped) {
    const first = chains.get(path)?.[0]?.before;
    const isGone =
      contentId(first) !== undefined && !stillThere.has(contentId(first)) && !stillThere.has(contentId(last));
    if (isGone && !isAgentsOwn(history, run, path, first)) suspects.set(path, [first, last]);
  }
  const tops = new Map<string, string | undefined>();
  for (const directory of new Set([...suspects.keys()].map(parent)))
    tops.set(directory, yield* repositoryAround(directory));
  for (const [repository, paths] of Map.groupBy([...suspects.keys()], (path) => tops.get(parent(path)))) {
    // Outside a repository nothing is ever committed, so every removal would earn a warning.
    const harmless =
      repository === undefined ? paths : yield* committedAmong(repository, paths, commitsOf(run), suspects);
    for (const path of harmless) suspects.delete(path);
  }
  if (suspects.size === 0) return;
  const named = someOf([...suspects.keys()].sort().map(show), MOST_NAMED);
  const undo = [...suspects.keys()].some(isGitSetting) ? `${commands.undo} --git` : commands.undo;
  yield* (yield* User).warn(
    `The agent removed or discarded your uncommitted work in ${named}. It is saved: ${undo} brings it back.`,
  );
});
