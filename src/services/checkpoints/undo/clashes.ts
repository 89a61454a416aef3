// Both sides of each conflict of an undo, found by planning it once for each side.
import * as Effect from "effect/Effect";
import type { MergeSide } from "../../../domain/checkpoints/undo/merge.ts";
import { type Clash, clashLines } from "../../../domain/checkpoints/undo/offer.ts";
import type { Remark } from "../../../domain/checkpoints/undo/plan.ts";
import type { Fault } from "../../ports/fault.ts";
import { diffsOf } from "../review/diffs.ts";
import { plan, type PlanNeeds, type UndoGoal } from "./planner.ts";

/** Of further conflicts only the path is shown. */
const MOST_SHOWN = 100;

export const clashesOf = Effect.fnUntraced(function* (
  goal: UndoGoal,
  conflicts: ReadonlyArray<Remark>,
): Effect.fn.Return<Array<Clash>, Fault, PlanNeeds> {
  const shown = new Set(conflicts.slice(0, MOST_SHOWN).map(({ path }) => path));
  const changesWith = Effect.fnUntraced(function* (side: MergeSide) {
    const { changes } = yield* plan({
      ...goal,
      changes: goal.changes.filter(({ path }) => shown.has(path)),
      prefer: () => side,
    });
    return new Map(changes.map((change) => [change.path, change]));
  });
  const [kept, forced] = [yield* changesWith("ours"), yield* changesWith("theirs")];
  return yield* Effect.forEach(
    conflicts,
    Effect.fnUntraced(function* ({ path, why }) {
      const old = forced.get(path);
      const sides = old && { path, before: kept.has(path) ? kept.get(path)?.after : old.before, after: old.after };
      return { path, why, lines: sides === undefined ? [] : clashLines(yield* diffsOf({ path, segments: [sides] })) };
    }),
  );
});
