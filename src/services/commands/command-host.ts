import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { BrowserScreen, Browsing } from "../checkpoints/review/browse.ts";
import type { Confirm } from "../checkpoints/undo/outcome.ts";
import type { ConversationHost } from "../hosting/conversation-host.ts";
import type { Fault } from "../ports/fault.ts";

/** Starts the browser of checkpoints on a screen. It ends with the scope. */
export type OpenBrowser = (screen: BrowserScreen) => Effect.Effect<Browsing, Fault, Scope.Scope>;

/** What a host supplies to a command that its user has typed. */
export interface CommandHost extends ConversationHost {
  /** Asks whether to go ahead. Without it, a command that changes something only previews, unless it has `--yes`. */
  readonly confirm?: Confirm | undefined;
  /** Whether a run is under way. */
  isBusy?(): boolean;
  /** Waits for that run's end, before an undo. */
  readonly waitForAgent?: Effect.Effect<void> | undefined;
  /** How far the reading of a whole project has come. */
  readonly progress?: ((done: number, total: number) => void) | undefined;
  /** Colours the words "error:" and "warning:" in the report of a check. */
  readonly paint?: ((severity: "error" | "warning", text: string) => string) | undefined;
  /** The names of the agent's tools, for rtk's report. */
  tools?(): ReadonlyArray<string>;
  /** Shows the browser until it closes, and gives the text to report then, if any. Without it, checkpoints are listed. */
  readonly browse?: ((open: OpenBrowser) => Effect.Effect<string, Fault>) | undefined;
}
