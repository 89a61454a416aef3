import type { Reply } from "../../domain/index.ts";

export const EXIT = { done: 0, objection: 1, failed: 2 } as const;

/** What a command has to say. A text lacks its final line feed; bytes are written as they are. */
export interface Printout {
  readonly code: number;
  readonly stdout?: string | Uint8Array | undefined;
  readonly stderr?: string | undefined;
}

const QUIET_MS = 700;
const REDRAW_MS = 100;
const CLEAR_LINE = "\r\u001B[K";
const COLOURS = { error: 31, warning: 33 };
const DIFF_COLOURS: Readonly<Record<string, number>> = { "+": 32, "-": 31, "@": 36 };

const isTerminal = (stream: NodeJS.WriteStream): boolean => stream.isTTY && process.env["TERM"] !== "dumb";

function coloured(colour: number, text: string): string {
  return isTerminal(process.stdout) && !process.env["NO_COLOR"] ? `\u001B[${colour}m${text}\u001B[0m` : text;
}

/** For standard output. */
export function paint(severity: keyof typeof COLOURS, text: string): string {
  return coloured(COLOURS[severity], text);
}

function paintDiff(line: string): string {
  const colour = DIFF_COLOURS[line.charAt(0)];
  return colour === undefined ? line : coloured(colour, line);
}

export function printoutOf({ status, lines, problems = [], form, bytes }: Reply): Printout {
  return {
    code: EXIT[status],
    stdout: bytes ?? (form === "diff" ? lines.map(paintDiff) : lines).join("\n"),
    stderr: problems.map((problem) => `belay: ${problem}`).join("\n"),
  };
}

/** A line on standard error that appears once the work has taken a while. */
export function progressLine(): { readonly update: (done: number, total: number) => void; readonly clear: () => void } {
  let due = isTerminal(process.stderr) ? performance.now() + QUIET_MS : Infinity;
  let isShown = false;
  return {
    update: (done, total) => {
      if (performance.now() < due) return;
      due = performance.now() + REDRAW_MS;
      isShown = true;
      process.stderr.write(`${CLEAR_LINE}Reading file ${done + 1} of ${total}`);
    },
    clear: () => {
      if (isShown) process.stderr.write(CLEAR_LINE);
    },
  };
}

/** The process ends by itself once all is written; `process.exit` would cut a long text short on a pipe. */
export function print({ code, stdout, stderr }: Printout): void {
  process.exitCode = code;
  for (const [stream, text] of [
    [process.stderr, stderr],
    [process.stdout, stdout],
  ] as const) {
    stream.on("error", (error: NodeJS.ErrnoException) => {
      // A reader such as `head` has seen enough, which does not change the verdict.
      if (error.code === "EPIPE") return;
      process.exitCode = EXIT.failed;
      if (stream === process.stdout) process.stderr.write(`belay: cannot write the output: ${error.message}\n`);
    });
    if (text) stream.write(typeof text === "string" ? `${text}\n` : text);
  }
}
