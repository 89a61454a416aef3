// What a command is about to destroy, and the words for what cannot be saved of it.
import { formatSize, someOf } from "../../text/text.ts";
import type { Show } from "../undo/report.ts";

export const MOST_RESCUED_FILES = 20_000;

/**
 * What a command plainly does at a path. What is `destroyed` or `swept` is saved, or else put to the user. What is
 * `appended` to, or `sifted` by a filter, is saved if it is small. Of what is `named` we only learn whether it vanishes.
 * A directory that is `made` is only noted.
 */
export type Threat = "destroyed" | "swept" | "appended" | "sifted" | "named" | "made";

export interface Endangered {
  readonly path: string;
  readonly threat: Threat;
}

export interface Unsaved {
  readonly paths: ReadonlyArray<string>;
  /** Why the store took nothing, where the budget is not the cause. */
  readonly fault: string | undefined;
  readonly budgetBytes: number;
}

const MOST_NAMED = 5;

function causeOf({ paths, fault, budgetBytes }: Unsaved, show: Show): string {
  const limit = `more than ${formatSize(budgetBytes)} (snapshots.rescueMB) or ${MOST_RESCUED_FILES.toLocaleString("en")} files`;
  return `${someOf(paths.map(show), MOST_NAMED)} cannot be saved first: ${fault ?? limit}.`;
}

export function rescueQuestion(command: string, unsaved: Unsaved, show: Show): { title: string; lines: Array<string> } {
  const [first = ""] = command.trim().split("\n", 1);
  const shown = first.length > 200 || first !== command.trim() ? `${first.slice(0, 200)} …` : first;
  return {
    title: "Run this command without undo?",
    lines: [`  ${shown}`, causeOf(unsaved, show), "/undo will not bring back what it removes or overwrites there."],
  };
}

export function rescueRefusal(unsaved: Unsaved, show: Show): string {
  return (
    `edit-guard: The command was not run. ${causeOf(unsaved, show)} The user did not agree to go on without undo. ` +
    "Leave those paths as they are, by any means, or ask the user what they want."
  );
}

export function rescueWarning(unsaved: Unsaved, show: Show): string {
  return `A command runs without undo: ${causeOf(unsaved, show)}`;
}
