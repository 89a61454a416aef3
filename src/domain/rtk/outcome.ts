import { oneLine, printable } from "../text/text.ts";

/** How a run of rtk ended. */
export type Answer =
  | { readonly _tag: "Exited"; readonly code: number; readonly stdout: string; readonly stderr: string }
  | { readonly _tag: "NoExit"; readonly missing: boolean; readonly cause: string };

export type Outcome =
  | { readonly _tag: "rewritten"; readonly command: string }
  | { readonly _tag: "unchanged" }
  | { readonly _tag: "skipped" }
  | { readonly _tag: "blocked"; readonly reason: string }
  | { readonly _tag: "failed"; readonly cause: string };

const COLOUR = /\p{Cc}\[[\d;]*m/gu;
const USAGE = /^\s*Usage:|Usage: rtk/m;

function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

function messageOf({ stdout, stderr }: Answer & { _tag: "Exited" }): string {
  return (stderr.trim() || stdout).replace(COLOUR, "").replaceAll("\r\n", "\n").trim();
}

/** One line on an answer that was not the expected one. */
export function causeOf(answer: Answer): string {
  if (answer._tag === "NoExit") return oneLine(answer.cause);
  const [line = ""] = messageOf(answer).split("\n", 1);
  return `exit ${answer.code}${line === "" ? "" : `: ${oneLine(clipped(line, 200))}`}`;
}

/** What the answer to `rtk rewrite -- command` means. */
export function outcomeOf(command: string, answer: Answer): Outcome {
  if (answer._tag === "NoExit") return { _tag: "failed", cause: causeOf(answer) };
  if (answer.code === 0 || answer.code === 3) {
    const offered = answer.stdout.trim();
    return offered === "" || offered === command.trim()
      ? { _tag: "unchanged" }
      : { _tag: "rewritten", command: offered };
  }
  const message = messageOf(answer);
  if (answer.code === 1 || (answer.code === 2 && message === "")) return { _tag: "unchanged" };
  // rtk's argument parser exits with 2 as well.
  if (answer.code !== 2 || USAGE.test(message)) return { _tag: "failed", cause: causeOf(answer) };
  return { _tag: "blocked", reason: `rtk: ${printable(clipped(message.replace(/^rtk: +/, ""), 2000))}` };
}

/** For the model, which believes that it ran the command as it wrote it. */
export function failureNote(rewritten: string): string {
  return (
    `rtk: this command ran through rtk, as \`${oneLine(clipped(rewritten, 200))}\`, so its output may be shortened. ` +
    "For the full output, run it again with `rtk proxy` in front of the program."
  );
}
