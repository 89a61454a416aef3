import * as Effect from "effect/Effect";
import {
  bringsContent,
  gainsLine,
  type GitCall,
  gitCalls,
  isMergeOf,
  makesCommit,
  revisionsAfter,
  sourceRevisions,
} from "../../../domain/gates/git-origin.ts";
import { parent, resolve } from "../../../domain/paths/paths.ts";
import type { ShellScript } from "../../../domain/shell/script.ts";
import { fromBytes } from "../../../domain/text/text.ts";
import type { ChangedFile, FileVersion } from "../../project/changed-file.ts";
import type { Fault } from "../../ports/fault.ts";
import { Environment } from "../../ports/environment.ts";
import { Files } from "../../ports/files.ts";
import { type CommittedChange, Git } from "../../ports/git.ts";
import { Hasher } from "../../ports/hasher.ts";
import { isPristine, type Traces, watchTraces } from "./git-traces.ts";
import { type Committed, makeHistory } from "../judge/committed.ts";

/** Tells which changes are content that git brought in from a commit or a stash. Where git cannot say, none are. */
export interface GitOrigin {
  /** Before a command runs: notes git's state and the commits that it names, while none of them can be its own work. */
  prepare(script: ShellScript): Effect.Effect<void>;
  /** The paths of those changes. */
  brought(script: ShellScript | undefined, changes: ReadonlyArray<ChangedFile>): Effect.Effect<Set<string>, Fault>;
}

export const makeGitOrigin: Effect.Effect<GitOrigin, never, Environment | Files | Git | Hasher> = Effect.gen(
  function* () {
    const { launchDirectory } = yield* Environment;
    const files = yield* Files;
    const git = yield* Git;
    const hasher = yield* Hasher;
    const history = yield* makeHistory;
    const namedCommits = new WeakMap<ShellScript, Map<string, ReadonlyArray<string>>>();

    const watched = new WeakMap<ShellScript, Map<string, Effect.Effect<Traces, Fault>>>();

    const prepare = Effect.fnUntraced(
      function* (script: ShellScript) {
        const home = yield* history.repositoryOf(launchDirectory);
        const revisions = new Map<string, Array<string>>(home === undefined ? [] : [[home, []]]);
        for (const call of gitCalls(script).filter(bringsContent)) {
          const directory = call.steps.reduce((from, step) => resolve(from, step), call.directory ?? launchDirectory);
          const repository = yield* history.repositoryOf(yield* files.realPath(directory));
          if (repository === undefined) continue;
          revisions.set(repository, [...(revisions.get(repository) ?? []), ...sourceRevisions(call)]);
        }
        const commits = new Map<string, ReadonlyArray<string>>();
        namedCommits.set(script, commits);
        const traces = new Map<string, Effect.Effect<Traces, Fault>>();
        watched.set(script, traces);
        for (const [repository, names] of revisions) {
          traces.set(repository, yield* watchTraces(files, repository));
          if (names.length > 0) commits.set(repository, yield* git.commits(repository, names));
        }
      },
      (effect) => Effect.ignore(effect),
    );

    /** Whether a commit holds this version of a path, but for the line ends that git converts on the way. */
    const sideOf = Effect.fnUntraced(function* (path: string, version: FileVersion | undefined) {
      const bytes = version === undefined ? undefined : yield* version.bytes;
      const text = bytes === undefined ? undefined : fromBytes(bytes);
      const id = version?.blobId ?? (bytes === undefined ? undefined : hasher.blobId(bytes));
      const ids = text?.includes("\r\n") ? [id, hasher.blobId(text.replaceAll("\r\n", "\n"))] : [id];
      const isIn = (commit: Committed): boolean => {
        const held = commit.get(path);
        return held === undefined ? version === undefined : ids.includes(hasher.blobId(held));
      };
      return { text, isIn };
    });

    /** What any earlier commit or stash explains, where git ran but the command does not say on what. */
    const broughtUnseen = Effect.fnUntraced(function* (
      repository: string,
      changes: ReadonlyArray<ChangedFile>,
      traces: Traces,
    ) {
      const paths = changes.map(({ path }) => path);
      const earlier = (base?: string): Effect.Effect<Map<string, Array<CommittedChange>>, Fault> =>
        Effect.map(git.changesOf(repository, paths, base), (all) =>
          Map.groupBy(
            all.filter(({ commit }) => !traces.own.has(commit)),
            ({ path }) => path,
          ),
        );
      const [anywhere, elsewhere] = [yield* earlier(), yield* earlier(traces.head)];
      const ids = [...anywhere.values(), ...elsewhere.values()].flat().flatMap(({ id }) => id ?? []);
      const contents = yield* git.contents(repository, ids);
      const read = (revisions: ReadonlyArray<string>): Effect.Effect<Array<Committed>, Fault> =>
        Effect.flatMap(git.commits(repository, revisions), (commits) => history.read(repository, commits, paths));
      const stashes = yield* read(traces.stashes.flatMap((stash) => [stash, `${stash}^3`]));
      const holders = yield* read([traces.head, ...(traces.stashed ? ["refs/stash", "refs/stash^3"] : [])]);

      const found: Array<string> = [];
      for (const { path, before, after } of changes) {
        const [old, now] = [yield* sideOf(path, before), yield* sideOf(path, after)];
        const versionsIn = (made: typeof anywhere): Array<Committed> =>
          (made.get(path) ?? []).map(({ id = "" }) => {
            const bytes = contents.get(id);
            return new Map(bytes === undefined ? [] : [[path, bytes]]);
          });
        const stashed = stashes.filter((stash) => stash.has(path));
        const texts = [...versionsIn(elsewhere), ...stashed].flatMap((one) => one.get(path) ?? []).map(fromBytes);
        const isHeld = [...versionsIn(anywhere), ...stashed].some(now.isIn);
        const isBrought =
          now.text === undefined
            ? after === undefined && (isHeld || traces.stashed) && holders.some(old.isIn)
            : isHeld || (gainsLine(old.text ?? "", now.text) && isMergeOf(old.text ?? "", texts, now.text));
        if (isBrought) found.push(path);
        yield* Effect.yieldNow;
      }
      return found;
    });

    const broughtInto = Effect.fnUntraced(function* (
      repository: string,
      changes: ReadonlyArray<ChangedFile>,
      calls: ReadonlyArray<GitCall>,
      named: ReadonlyArray<string>,
      hasCommitted: boolean,
    ) {
      const paths = changes.map(({ path }) => path);
      const read = (revisions: ReadonlyArray<string>): Effect.Effect<Array<Committed>, Fault> =>
        git.commits(repository, revisions).pipe(
          Effect.flatMap((commits) => history.read(repository, commits, paths)),
          Effect.orElseSucceed(() => []),
        );
      const sources = yield* read([...named, ...revisionsAfter(calls)]);
      const stashes = calls.some(({ action }) => action === "stash") ? ["refs/stash", "refs/stash^3"] : [];
      const removes = sources.length > 0 && changes.some(({ after }) => after === undefined);
      // git removes only what it holds.
      const holders = removes ? [...sources, ...(yield* read(["HEAD", ...stashes]))] : [];
      // The reflog shows a move of HEAD even where a script made it.
      const moves = hasCommitted ? [] : yield* Effect.orElseSucceed(git.previousHeads(repository), () => []);
      const [head, previous] = moves.length === 0 ? [[], []] : [yield* read(["HEAD"]), yield* read(moves)];

      const found: Array<string> = [];
      for (const { path, before, after } of changes) {
        const [old, now] = [yield* sideOf(path, before), yield* sideOf(path, after)];
        const versions = sources.flatMap((commit) => commit.get(path) ?? []);
        const isSaved = after !== undefined || holders.some(old.isIn);
        const isBrought =
          (head.some(now.isIn) && previous.some(old.isIn)) ||
          (isSaved && sources.some(now.isIn)) ||
          (now.text !== undefined && isMergeOf(old.text ?? "", versions.map(fromBytes), now.text));
        if (isBrought) found.push(path);
        yield* Effect.yieldNow;
      }
      return found;
    });

    /** The files that came with a clone, a submodule or a linked working tree. */
    const checkedOut = Effect.fnUntraced(function* (repository: string, changes: ReadonlyArray<ChangedFile>) {
      const created = changes.filter(({ before }) => before === undefined);
      if (created.length === 0 || !(yield* isPristine(files, repository))) return [];
      const heads = yield* history.read(
        repository,
        ["HEAD"],
        created.map(({ path }) => path),
      );
      const held = yield* Effect.filter(created, ({ path, after }) =>
        Effect.map(sideOf(path, after), ({ isIn }) => heads.some(isIn)),
      );
      return held.map(({ path }) => path);
    });

    const brought = Effect.fnUntraced(function* (script: ShellScript | undefined, changes: ReadonlyArray<ChangedFile>) {
      const repositories = yield* Effect.forEach(changes, ({ path }) => history.repositoryOf(parent(path)));
      const calls = script === undefined ? [] : gitCalls(script);
      const found: Array<Array<string>> = [];
      for (const [repository, own] of Map.groupBy(changes, (_, index) => repositories[index])) {
        if (repository === undefined) continue;
        const named = script === undefined ? undefined : namedCommits.get(script)?.get(repository);
        const watch = script === undefined ? undefined : watched.get(script)?.get(repository);
        const traces = yield* Effect.orElseSucceed(watch ?? Effect.undefined, () => undefined);
        const hasCommitted = calls.some(makesCommit) || (traces?.own.size ?? 0) > 0;
        const plain = new Set(yield* broughtInto(repository, own, calls, named ?? [], hasCommitted));
        const rest = own.filter(({ path }) => !plain.has(path));
        found.push([...plain]);
        if (traces === undefined) found.push(yield* Effect.orElseSucceed(checkedOut(repository, rest), () => []));
        else if (traces.ran && rest.length > 0)
          found.push(yield* Effect.orElseSucceed(broughtUnseen(repository, rest, traces), () => []));
      }
      return new Set(found.flat());
    });

    return { prepare, brought };
  },
);
