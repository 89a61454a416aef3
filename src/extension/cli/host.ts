// What the terminal supplies to a command.
import { createInterface } from "node:readline/promises";
import * as Effect from "effect/Effect";
import type { CommandHost, Confirm } from "../../services/index.ts";
import { paint } from "./terminal.ts";

/** The end of the input is a no. */
const confirm: Confirm = (title, preview) =>
  Effect.promise(async () => {
    const terminal = createInterface({ input: process.stdin, output: process.stdout });
    process.stdout.write(`${preview.join("\n")}\n`);
    const answer = await terminal.question(`${title} [y/N] `).catch(() => "");
    terminal.close();
    return /^y(?:es)?$/i.test(answer.trim());
  });

const browse: CommandHost["browse"] = (open) =>
  Effect.promise(() => import("./review.ts")).pipe(Effect.flatMap(({ review }) => review(open)));

/** A terminal is in no conversation, so all of the project's checkpoints count. */
export function terminalHost(progress: CommandHost["progress"]): CommandHost {
  const isAttended = process.stdin.isTTY && process.stdout.isTTY;
  return { conversation: () => ({ runs: [], left: "all" }), progress, paint, ...(isAttended && { confirm, browse }) };
}
