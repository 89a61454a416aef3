// What the user asks of /undo, /redo and /checkpoints.
import type { Given } from "../../commands/verbs.ts";

export interface UndoRequest {
  /**
   * A checkpoint's number or id, a range such as `2..4`, or `pre-undo-<k>`. A number takes the later ones with it.
   * Without it, the latest run that is not yet undone.
   */
  readonly target?: string | undefined;
  /** Only these, as the user typed them: relative to the launch directory, or absolute. */
  readonly paths?: ReadonlyArray<string> | undefined;
  /** Do not ask. */
  readonly yes?: boolean | undefined;
  /** In a conflict, take the old side. The file's other lines are merged. */
  readonly force?: boolean | undefined;
  /** In a conflict, keep what is there now. The file's other lines are merged. */
  readonly keep?: boolean | undefined;
  /** Take back the unsure changes too: all of them, or those at these absolute paths. */
  readonly unsure?: boolean | ReadonlyArray<string> | undefined;
  /** Take back what the runs did to HEAD, branches, tags, the stash and the index too. */
  readonly git?: boolean | undefined;
  /** Restore every covered path, whoever changed it. */
  readonly all?: boolean | undefined;
  /** Keep the runs that came after the target. */
  readonly only?: boolean | undefined;
  /** Reverse the latest undo of these runs that is not yet reversed. It takes no target. */
  readonly redo?: boolean | undefined;
}

export interface UndoOutcome {
  /** `done` only when every path was checked afterwards. */
  readonly status: "done" | "nothing" | "previewed" | "declined" | "conflict" | "failed";
  /** The report for the user. */
  readonly lines: ReadonlyArray<string>;
  /** For the model's next turn, if files changed: `edit-guard: The user undid …`. */
  readonly note?: string | undefined;
  /** The earliest run of this conversation that is taken back, now or already. */
  readonly firstRun?: string | undefined;
}

/** What is wrong with a request, in whatever way it was made. */
export function contradictionIn({ keep, force, git, paths }: UndoRequest): string | undefined {
  if (keep === true && force === true)
    return "--keep and --force settle a conflict in opposite ways. Give one of them.";
  return git === true && paths !== undefined
    ? "--git takes back whole runs, so it cannot be used with paths."
    : undefined;
}

export interface DiffRequest {
  readonly target: string;
  readonly paths?: ReadonlyArray<string> | undefined;
}

export interface ListRequest {
  /** Also the checkpoints of other conversations. */
  readonly all: boolean;
  /** Only those that changed one of these. */
  readonly paths?: ReadonlyArray<string> | undefined;
}

/** The request of a typed `/undo` or `/redo`. */
export function askedOf(
  { operands: [target], paths, flags }: Given,
  redo: boolean,
): UndoRequest & { readonly rewind: boolean } {
  return {
    target,
    paths,
    redo,
    yes: flags.has("yes"),
    force: flags.has("force"),
    keep: flags.has("keep"),
    unsure: flags.has("unsure"),
    git: flags.has("git"),
    only: flags.has("only"),
    all: flags.has("all"),
    rewind: flags.has("rewind"),
  };
}
