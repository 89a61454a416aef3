// The share of git in an undo: which of the runs' moves go back, and which stay and so decide what the files become.
import * as Effect from "effect/Effect";
import type { StayingGit } from "../../../domain/checkpoints/git/brought.ts";
import type { GitPlan, Reversible } from "../../../domain/checkpoints/git/plan.ts";
import {
  type GitMove,
  type GitStep,
  isEmptyMove,
  objectsLeftBy,
  slotNames,
} from "../../../domain/checkpoints/git/state.ts";
import { hasGitStanding } from "../../../domain/checkpoints/undo/standing.ts";
import type { Fault } from "../../ports/fault.ts";
import type { Settings } from "../../project/settings.ts";
import { savePack, type GitStateNeeds, readRefs } from "../git/read-state.ts";
import { planRewind, requireUnlocked } from "../git/rewind.ts";
import type { UndoJob } from "./prepare.ts";

export interface GitPart {
  /** One for each repository that goes back. `staged` names the index entries there that no commit holds. */
  readonly plans: ReadonlyArray<GitPlan & { readonly staged: ReadonlyArray<string> }>;
  /** Our copies of what those need. */
  readonly packs: ReadonlyArray<string>;
  /** The runs or the undo whose moves go back whole. */
  readonly taken: ReadonlySet<string>;
  readonly staying: StayingGit;
  /** The steps that the report tells of, since they stay. */
  readonly advised: ReadonlyArray<GitStep>;
}

/** `withGit` is the flag `--git`. Reversing an undo that moved git needs none. */
export const gitPartOf = Effect.fnUntraced(function* (
  { known: { taken }, selection, runs, paths, resumed }: UndoJob,
  withGit: boolean,
): Effect.fn.Return<GitPart, Fault, GitStateNeeds> {
  const undos = paths === undefined ? selection.entries.filter((entry) => entry._tag === "Undo") : [];
  const standing = [...runs, ...undos].filter((entry) => hasGitStanding(entry, taken));
  const own = standing.flatMap((entry) =>
    entry._tag === "Run" ? entry.git.filter(({ unsure }) => unsure !== true) : [],
  );
  const isRewinding = withGit || resumed?.git !== undefined;
  const going: ReadonlyArray<Reversible> = [
    ...(isRewinding ? own : []),
    ...standing.flatMap((entry) => (entry._tag === "Undo" ? (entry.git ?? []) : [])),
  ];

  const plans = yield* Effect.forEach(
    Map.groupBy(going, ({ repository }) => repository),
    Effect.fnUntraced(function* ([repository, steps]) {
      const { now, ...fresh } = yield* planRewind(repository, steps);
      // A rewind that was killed has left the repository between two states, which only its own plan accounts for.
      const move = resumed?.git?.find((begun) => begun.repository === repository);
      const planned = move === undefined ? fresh : { move, checkoutsBack: new Set(steps), kept: [] };
      if (!isEmptyMove(planned.move)) yield* requireUnlocked(planned.move);
      return { ...planned, staged: slotNames(now.staged), stash: planned.move.stash?.after ?? now.stash };
    }),
  );

  const applying = own.find(({ applied }) => applied.length > 0)?.repository;
  const stashNow =
    applying === undefined
      ? Effect.undefined
      : Effect.match(readRefs(applying), { onSuccess: ({ stash }) => stash, onFailure: () => [] });
  const stash = plans.find(({ move }) => move.repository === applying)?.stash ?? (yield* stashNow);
  const isWhole = plans.length > 0 && plans.every(({ kept }) => kept.length === 0);
  const unsure = runs.flatMap(({ git }) => git.filter((step) => step.unsure === true));
  return {
    plans,
    packs: going.flatMap(({ pack }) => pack ?? []),
    taken: new Set(isWhole ? standing.map(({ id }) => id) : []),
    staying: {
      steps: own,
      staying: new Set(own.filter((step) => !plans.some(({ checkoutsBack }) => checkoutsBack.has(step)))),
      stash,
    },
    advised: paths === undefined ? [...(isRewinding ? [] : own), ...unsure] : [],
  };
});

/** The moves to carry out, each with a copy of what it leaves behind, so that no `git gc` can keep a redo from it. */
export const savedMoves = Effect.fnUntraced(function* ({
  plans,
}: GitPart): Effect.fn.Return<Array<GitMove>, never, GitStateNeeds | Settings> {
  const moves: Array<GitMove> = [];
  for (const { move, staged } of plans.filter((one) => !isEmptyMove(one.move))) {
    const kept = [move.head.after.commit, ...move.refs.map(({ after }) => after)].filter((id) => id !== undefined);
    moves.push({ ...move, pack: move.pack ?? (yield* savePack(move.repository, objectsLeftBy(move, staged), kept)) });
  }
  return moves;
});
