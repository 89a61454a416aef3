import type * as Effect from "effect/Effect";

export type Confirm = (title: string, preview: ReadonlyArray<string>) => Effect.Effect<boolean>;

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
