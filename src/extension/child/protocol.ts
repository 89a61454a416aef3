// What Claude Code's mod and opencode's plugin say to their child, `belay serve`: one JSON object a line.
// An installed mod outlives an upgrade of the package, so a field may be added here, but none may change.
import type { ToolCall, ToolResult } from "../../domain/index.ts";

export type HostName = "claude" | "opencode";

/** As the model wrote it, in the host's own names. */
export type HostCall = Pick<ToolCall, "id" | "tool" | "input">;

/** What the host has kept of a conversation, which outlives the child. */
export interface KeptPast {
  /** Each `keep` that it was given, oldest first. */
  readonly kept: ReadonlyArray<string>;
  /** When the model last answered, in milliseconds. */
  readonly answeredAt: number;
}

export type HostStep =
  /** Gives the `text` for the system prompt. */
  | { readonly step: "begin"; readonly prompt: string }
  /** Before a request to the model. Without `marks`, nothing has left its context. */
  | { readonly step: "turn"; readonly marks?: ReadonlyArray<string>; readonly past?: KeptPast }
  | {
      readonly step: "before";
      readonly call: HostCall;
      /** Where the host's shell is now. */
      readonly directory?: string;
      /** Every set of permission rules that may apply, as the host keeps them. */
      readonly permissions?: ReadonlyArray<unknown>;
    }
  | { readonly step: "after"; readonly id: string; readonly result: ToolResult }
  /** The host itself has refused the call. */
  | { readonly step: "skip"; readonly call: HostCall }
  /** Gives a `text` that deserves one more turn. */
  | { readonly step: "remind" }
  | { readonly step: "end" }
  | { readonly step: "command"; readonly name: string; readonly text: string; readonly past: KeptPast };

export interface Caller {
  readonly conversation: string;
  /** Where the conversation works. */
  readonly root: string;
  /** The subagent, if it is one. */
  readonly agent?: string | undefined;
  /** The host can put a question to a person. */
  readonly canAsk?: boolean;
}

export interface StepAnswer {
  /** For the model; of a command, for the user. */
  readonly text?: string | undefined;
  /** The call must not run. */
  readonly refusal?: string;
  readonly replace?: Readonly<Record<string, string>>;
  /** To keep with the result, and hand back in `marks`. */
  readonly mark?: string;
  /** To keep with the conversation, and hand back in its `KeptPast`. */
  readonly keep?: string | undefined;
  /** The host should end the run. */
  readonly isLooping?: boolean;
  /** What the model should know of an undo. */
  readonly note?: string | undefined;
}

export type ToChild =
  | (Caller & HostStep & { readonly request: number })
  | { readonly request: number; readonly choice: string | null };

export type FromChild =
  | { readonly request: number; readonly answer: StepAnswer }
  /** A fault of the child's own. */
  | { readonly request: number; readonly failure: string }
  | { readonly request: number; readonly question: string; readonly options: ReadonlyArray<string> }
  | { readonly warning: string }
  | { readonly status: string | null };
