// The second thread of a walk. A path that is missing or closed to us is left to the walk itself.
import { lstatSync } from "node:fs";
import { parentPort } from "node:worker_threads";
import { toNative } from "../native-path.ts";
import { StatBoard } from "./stat-board.ts";

export type Round =
  | { readonly paths: ReadonlyArray<string>; readonly memory: SharedArrayBuffer }
  | { readonly round: number };

const UNLESS_MISSING = { throwIfNoEntry: false } as const;
let list: { readonly paths: ReadonlyArray<string>; readonly board: StatBoard } | undefined;

parentPort?.on("message", (message: Round) => {
  if ("paths" in message) list = { paths: message.paths, board: new StatBoard(message.memory) };
  if ("paths" in message || list === undefined) return;
  const { paths, board } = list;
  for (let index = paths.length - 1; board.isWanted(index, message.round); index--) {
    try {
      const stats = lstatSync(toNative(paths[index] ?? ""), UNLESS_MISSING);
      // A row cannot hold an id of 64 bits.
      if (stats !== undefined && Number.isSafeInteger(stats.ino)) board.write(index, message.round, stats);
    } catch {
      continue;
    }
  }
});
