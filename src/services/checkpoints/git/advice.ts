// Says what the undone runs did to git that stays, and how to take it back.
import * as Effect from "effect/Effect";
import type { PathChange } from "../../../domain/checkpoints/entry.ts";
import * as GitReport from "../../../domain/checkpoints/git/report.ts";
import { type GitStep, GitMove } from "../../../domain/checkpoints/git/state.ts";
import { gitRows } from "../../../domain/checkpoints/undo/report.ts";
import { relative } from "../../../domain/paths/paths.ts";
import { oneLine } from "../../../domain/text/text.ts";
import { Environment } from "../../ports/environment.ts";
import type { Fault } from "../../ports/fault.ts";
import { Git } from "../../ports/git.ts";
import { Project } from "../../project/project.ts";
import { type GitStateNeeds, readState } from "./read-state.ts";

type Needs = Environment | GitStateNeeds | Project;

/** The plain commands, and whether they unstage too. */
const plainCommands = Effect.fnUntraced(function* (steps: ReadonlyArray<GitStep>, move: GitMove, isUnsure: boolean) {
  const now = yield* readState(move.repository);
  const own = GitReport.ownCommitsOn(steps, now.head);
  const since = own.length === 0 ? [] : yield* (yield* Git).commitsSince(move.repository, own[0]?.on);
  const { lines, isReset } = GitReport.commitLines(own, since, (yield* Project).commands);
  const unstaged = steps.flatMap((step) => step.unstaged);
  const limits = { unstaged, canRewind: isReset && !isUnsure, ownBase: own[0]?.on };
  const others = GitReport.reversingLines(move, now, limits);
  const commands = isReset ? [...lines, ...others] : others;
  return {
    lines: [...(commands.length === 0 ? [] : ["With git alone:", ...commands]), ...(isReset ? [] : lines)],
    unstages: isReset && lines.length > 0,
  };
});

const stagedLines = Effect.fnUntraced(function* (restored: ReadonlyArray<PathChange>) {
  const [git, { launchDirectory }, { repository, root }] = [yield* Git, yield* Environment, yield* Project];
  const staged = restored.length === 0 ? [] : yield* git.staged(repository ?? root);
  const names = GitReport.stillStaged(staged, restored).map((path) => relative(launchDirectory, path) ?? path);
  const hasCommit = names.length > 0 && (yield* git.head(repository ?? root)) !== undefined;
  return GitReport.unstageLines(names, { isAll: names.length === staged.length, hasCommit });
});

/** `command` is the `/undo` that would take the steps back. Where git cannot be asked, only its commands are left out. */
export const adviseOnGit = Effect.fnUntraced(function* (
  steps: ReadonlyArray<GitStep>,
  restored: ReadonlyArray<PathChange>,
  command: string | undefined,
): Effect.fn.Return<ReadonlyArray<string>, never, Needs> {
  const { repository: home, root, show } = yield* Project;
  const canRewind = (yield* Git).states !== undefined && command !== undefined;
  const orNone = <A>(none: A, work: Effect.Effect<A, Fault, Needs>): Effect.Effect<A, never, Needs> =>
    Effect.orElseSucceed(work, () => none);
  const lines: Array<string> = [];
  let unstages = false;
  for (const [first, ...later] of Map.groupBy(steps, ({ repository, unsure }) => `${unsure} ${repository}`).values()) {
    if (first === undefined) continue;
    const move = GitReport.netMove(first, ...later);
    const rows = gitRows(move);
    if (rows.length === 0) continue;
    const place = first.repository === (home ?? root) ? "git" : `git in ${show(first.repository)}`;
    const plain = yield* orNone(
      { lines: [], unstages: false },
      plainCommands([first, ...later], move, first.unsure === true),
    );
    unstages ||= plain.unstages;
    lines.push(
      first.unsure === true
        ? `This happened to ${place} while \`${oneLine(first.command)}\` ran. It may be yours, so it stays:`
        : `What the agent did to ${place} stays:`,
      ...rows,
      ...(canRewind && first.unsure !== true ? [`${command} --git takes that back too.`] : []),
      ...plain.lines,
    );
  }
  return unstages ? lines : [...lines, ...(yield* orNone([], stagedLines(restored)))];
});
