import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { UndoRequest } from "../../domain/undo/request.ts";
import type { Call } from "../../domain/tool-call.ts";
import type { ChangedFile } from "../changed-file.ts";
import type { Fault } from "../fault.ts";

export interface UndoOutcome {
  /** `done` only when every path was checked afterwards. */
  readonly status: "done" | "nothing" | "previewed" | "declined" | "conflict" | "failed";
  /** The report for the user. */
  readonly lines: ReadonlyArray<string>;
  /** For the model's next turn, if files changed: `edit-guard: The user undid …`. */
  readonly note?: string | undefined;
  /** The earliest run of this conversation that was taken back. */
  readonly firstRun?: string | undefined;
}

/** The record of what each call changed, and undo. `runs` are the ids of a conversation's runs, oldest first. */
export class Checkpoints extends Context.Service<
  Checkpoints,
  {
    /** Gives the run's id, which the host keeps with the conversation. It starts the first snapshot and does not wait. */
    beginRun(prompt: string): Effect.Effect<string>;
    readonly endRun: Effect.Effect<void, Fault>;
    /** Calls may overlap. Reads, searches and scripts cost nothing here. */
    beginCall(call: Call): Effect.Effect<void, Fault>;
    /** What the call changed. It follows every `beginCall`, also when the call was then refused or cancelled. */
    endCall(call: Call): Effect.Effect<ReadonlyArray<ChangedFile>, Fault>;
    /** Grows whenever a look at the disk finds a change, whoever made it. It does not look. */
    readonly generation: Effect.Effect<number>;
    /** Looks now and gives the generation, or `undefined` if we cannot tell whether what lies at `path` changes. */
    look(path: string): Effect.Effect<number | undefined, Fault>;
    /** Content that the store happens to hold. */
    content(blobId: string): Effect.Effect<Uint8Array | undefined>;
    /** Puts back files that `endCall` just reported, after saving them as a `pre-undo` entry, which it names. */
    revert(
      changes: ReadonlyArray<ChangedFile>,
    ): Effect.Effect<{ readonly paths: ReadonlyArray<string>; readonly savedAs: string } | undefined, Fault>;
    /** The lines of `/checkpoints` and `/checkpoints --all`. */
    list(runs: ReadonlyArray<string>, all: boolean): Effect.Effect<ReadonlyArray<string>, Fault>;
    /** The lines of `/checkpoints <n>`; `name` is a number, an id or `pre-undo-<k>`. */
    diff(runs: ReadonlyArray<string>, name: string): Effect.Effect<ReadonlyArray<string>, Fault>;
    /** Without `confirm` and without `request.yes`, it only previews. */
    undo(
      runs: ReadonlyArray<string>,
      request: UndoRequest,
      confirm?: (title: string, preview: ReadonlyArray<string>) => Effect.Effect<boolean>,
    ): Effect.Effect<UndoOutcome, Fault>;
    /** The lines of `/guard`: a few words first, then the store's place and size, and what is not covered here. */
    summary(runs: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>, Fault>;
  }
>()("pi-belay/Checkpoints") {}
