// Reads a repository before and after a command that runs git in it, and copies what the command leaves for `git gc`.
import * as Effect from "effect/Effect";
import {
  appliedStashes,
  changingCommands,
  collectsGarbage,
  writesFiles,
} from "../../../domain/checkpoints/git/commands.ts";
import {
  type GitState,
  objectsLeftBy,
  stashesNotIn,
  type SlotChange,
  slotNames,
} from "../../../domain/checkpoints/git/state.ts";
import { commitsMadeBy, stepsOf, type UntimedStep } from "../../../domain/checkpoints/git/steps.ts";
import { movesSince } from "../../../domain/gates/git-traces.ts";
import { child } from "../../../domain/paths/paths.ts";
import type { GitCommand } from "../../../domain/shell/script.ts";
import { fromBytes } from "../../../domain/text/text.ts";
import { Git } from "../../ports/git.ts";
import { stored } from "../store/store.ts";
import { savePack, readState } from "./read-state.ts";

const REFLOG = { remembered: 20, read: 1000 };

export interface GitCall {
  readonly caption: string;
  readonly commands: ReadonlyArray<GitCommand>;
}

const operationStartIn = Effect.fnUntraced(function* ({ operation }: GitState) {
  const names = ["rebase-merge/orig-head", "rebase-apply/orig-head", "sequencer/head"];
  const [id] = names.flatMap((name) => operation.get(name) ?? []);
  const bytes = id === undefined ? undefined : yield* stored(id);
  return bytes && fromBytes(bytes).trim();
});

/** The stashes that the commands put into the files, with the names in each. A third parent holds untracked files. */
const appliedBy = Effect.fnUntraced(function* (
  repository: string,
  commands: GitCall["commands"],
  before: GitState,
  after: GitState,
) {
  const { states } = yield* Git;
  const pops = commands.some(
    ({ action, args }) => action === "stash" && args.some((arg) => /^(?:pop|branch)$/.test(arg ?? "pop")),
  );
  const kept = appliedStashes(commands).flatMap((place) => before.stash.at(-1 - place) ?? []);
  const namesIn = (from: string | undefined, to: string): Effect.Effect<ReadonlyArray<SlotChange>> =>
    Effect.orElseSucceed(states?.treeChanges(repository, from, to) ?? Effect.succeed([]), () => []);
  return yield* Effect.forEach(new Set([...kept, ...(pops ? stashesNotIn(before.stash, after.stash) : [])]), ({ id }) =>
    Effect.zipWith(namesIn(`${id}^`, id), namesIn(undefined, `${id}^3`), (tracked, untracked) => {
      return { id, names: slotNames([...tracked, ...untracked]) };
    }),
  );
});

/** For a command whose text runs git in this repository. It also gives the state that the command leaves. */
export const watchCommands = Effect.fnUntraced(function* (repository: string, { caption, commands: all }: GitCall) {
  const git = yield* Git;
  const commands = changingCommands(all);
  const dirtyNow =
    writesFiles(commands) && git.states ? git.states.uncommitted(repository, "changed") : Effect.succeed([]);
  const read = (most: number) =>
    Effect.all([readState(repository), git.reflog(repository, "HEAD", most), dirtyNow], { concurrency: 3 });
  const [before, reflog, dirty] = yield* read(REFLOG.remembered);
  // After `git gc` in the same command there would be nothing left to copy.
  const named = [...before.refs].flatMap(([name, id]) =>
    all.some(({ args }) => args.some((arg) => name.endsWith(`/${arg}`))) ? id : [],
  );
  const staged = before.staged.flatMap(({ after = "" }) => after.match(/\w{40,}/g) ?? []);
  const endangered = [...named, ...staged, ...before.stash.map(({ id }) => id), before.head.commit ?? []].flat();
  const early = collectsGarbage(all) ? yield* savePack(repository, endangered, []) : undefined;

  return Effect.gen(function* () {
    const [after, logged, stillDirty] = yield* read(REFLOG.read);
    const [start, end] = [before.head.commit, after.head.commit];
    const gained = movesSince(reflog, logged);
    // With reflogs switched off, the text of the command is all that tells how HEAD moved.
    const moves =
      gained.length > 0 || start === end || end === undefined
        ? gained
        : [{ commit: end, action: `${commands.findLast((one) => writesFiles([one]))?.action ?? "commit"}:` }];
    const made = new Set(commitsMadeBy(moves, start).map(({ id }) => id));
    const isReset = start !== end && moves.some(({ action }) => action.startsWith("reset:"));
    const steps = stepsOf({
      repository,
      command: caption,
      commands,
      before,
      after,
      moves,
      dirty: new Set(dirty),
      treeChanges: git.states === undefined ? [] : yield* git.states.treeChanges(repository, start, end),
      hasGainedCommits: isReset && (yield* git.commitsSince(repository, start)).some(({ id }) => !made.has(id)),
      operationStart: yield* operationStartIn(before),
      applied: yield* appliedBy(repository, commands, before, after),
    });
    const withPack = Effect.fnUntraced(function* (step: UntimedStep) {
      const isOnlyCommits =
        moves.length > 0 && moves.every(({ action }) => action.startsWith("commit:")) && step.refs.length === 1;
      const left = objectsLeftBy(isOnlyCommits ? { ...step, refs: [] } : step, slotNames(before.staged));
      return { ...step, pack: early ?? (yield* savePack(repository, left, "refs")) };
    });
    const own = steps.find(({ unsure }) => unsure !== true);
    const remaining = new Set(stillDirty);
    const written = [
      ...slotNames(writesFiles(commands) ? (own?.index ?? []) : []),
      ...dirty.filter((name) => !remaining.has(name)),
      ...(own?.applied ?? []).flatMap(({ names }) => names),
    ];
    const open = new Set([...stillDirty, ...slotNames(after.staged)]);
    const setBack = [...dirty, ...slotNames(before.staged)].filter((name) => !open.has(name));
    return {
      setBack: setBack.map((name) => child(repository, name)),
      state: after,
      steps: yield* Effect.forEach(steps, withPack),
      written: written.map((name) => child(repository, name)),
    };
  });
});
