// What a command is about to destroy, and the words for what cannot be saved of it.
import { formatSize, oneLine, someOf } from "../../text/text.ts";
import type { CommandNames } from "../../host/command-names.ts";
import type { Show } from "../../paths/paths.ts";

export const MOST_RESCUED_FILES = 20_000;

/**
 * What a command plainly does at a path. What is `destroyed` or `swept` is saved, or else put to the user. What is
 * `appended` to, or `sifted` by a filter, is saved if it is small. Of what is `named` we only learn whether it vanishes.
 * Of what is `touched`, as by `chmod`, we note the mode and save no bytes. A directory that is `made` is only noted.
 */
export type Threat = "destroyed" | "swept" | "appended" | "sifted" | "touched" | "named" | "made";

export interface Endangered {
  readonly path: string;
  readonly threat: Threat;
  /** It is only moved, and stays there. If that is no place that we spare, it needs no question. */
  readonly movedTo?: string | undefined;
}

/** Why a command would do something that undo cannot take back. */
export type Risk =
  /** `fault` says why the store took nothing, where the budget is not the cause. */
  | {
      readonly _tag: "Unsaved";
      readonly paths: ReadonlyArray<string>;
      readonly fault: string | undefined;
      readonly budgetBytes: number;
    }
  | { readonly _tag: "Shredded"; readonly paths: ReadonlyArray<string> }
  /** `words` are as the command has them. */
  | { readonly _tag: "UnknownTarget"; readonly words: ReadonlyArray<string> };

const MOST_NAMED = 5;
const SHOWN_LENGTH = 200;

/** The first line of a command, cut to `length`. */
export function commandCaption(command: string, length: number): string {
  const [first = ""] = command.trim().split("\n", 1);
  return first.length > length || first !== command.trim() ? `${first.slice(0, length)} …` : first;
}

function causeOf(risk: Risk, show: Show): string {
  if (risk._tag === "UnknownTarget") {
    const words = risk.words.map((word) => oneLine(commandCaption(word, SHOWN_LENGTH)));
    return `What it removes cannot be saved first: the text does not show where ${someOf(words, MOST_NAMED)} leads.`;
  }
  const paths = someOf(risk.paths.map(show), MOST_NAMED);
  if (risk._tag === "Shredded") return `It shreds ${paths}, so no copy is made first.`;
  const files = MOST_RESCUED_FILES.toLocaleString("en");
  const limit = `more than ${formatSize(risk.budgetBytes)} (checkpoints.rescueMB) or ${files} files`;
  return `${paths} cannot be saved first: ${risk.fault ?? limit}.`;
}

export function riskQuestion(
  command: string,
  risks: ReadonlyArray<Risk>,
  show: Show,
  { undo }: CommandNames,
): { title: string; lines: Array<string> } {
  return {
    title: "Run this command without undo?",
    lines: [
      `  ${commandCaption(command, SHOWN_LENGTH)}`,
      ...risks.map((risk) => causeOf(risk, show)),
      `${undo} may not bring back what it removes or overwrites there.`,
    ],
  };
}

const NEXT_STEPS = {
  namePlainly: "Name the path plainly, and send the command again.",
  declined:
    "The user did not agree to go on without undo. Leave those paths as they are, by any means, or ask the user what they want.",
  nobodyToAsk:
    "Nobody can be asked here whether to go on without undo. Leave those paths as they are, by any means, and tell the " +
    "user. They can run it themselves, raise checkpoints.rescueMB, or list the paths under checkpoints.exclude.",
};

export function riskRefusal(risks: ReadonlyArray<Risk>, next: keyof typeof NEXT_STEPS, show: Show): string {
  return `edit-guard: The command was not run. ${risks.map((risk) => causeOf(risk, show)).join(" ")} ${NEXT_STEPS[next]}`;
}
