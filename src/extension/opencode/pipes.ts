import { spawn } from "node:child_process";
import { EventEmitter, on } from "node:events";
import type { Piece, RequestIO } from "../child/client.ts";

export interface Child {
  readonly input: NodeJS.WritableStream;
  readonly pieces: AsyncIterator<ReadonlyArray<Piece>, undefined>;
  readonly closed: Promise<unknown>;
}

function start([program = "", ...args]: ReadonlyArray<string>): Child {
  const child = spawn(program, args, { windowsHide: true });
  const output = new EventEmitter();
  const pieces = on(output, "piece", { close: ["close"] });
  for (const stream of ["stdout", "stderr"] as const)
    child[stream].setEncoding("utf8").on("data", (text: string) => output.emit("piece", { stream, text }));
  // A write fails once the child is gone, and the next read tells why it went.
  child.stdin.on("error", () => {});
  const closed = new Promise<string>((resolve) => {
    child.on("error", ({ message }) => resolve(message));
    child.on("close", (code, signal) => resolve(signal ?? `exit code ${code}`));
  }).then((ended) => output.emit("piece", { ended }) && output.emit("close"));
  return { input: child.stdin, pieces, closed };
}

/** The child on Node's pipes, which close when the host ends, however it does. */
export function pipesTo(argv: ReadonlyArray<string>): Pick<RequestIO<Child>, "open" | "send" | "read" | "close"> {
  return {
    open: async () => start(argv),
    send: async ({ input }, text) => input.write(text),
    read: async ({ pieces }) => (await pieces.next()).value?.[0] ?? { ended: "it has ended" },
    close: ({ input, closed }) => (input.end(), closed),
  };
}
