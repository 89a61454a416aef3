// What a command gives its host to show.
import { printable } from "../text/text.ts";

/** Its texts are safe to print: they hold no control character of a file or a prompt. */
export interface Reply {
  /** `objection` is a violation of a contract, or a conflict. The `belay` command exits with 0, 1 and 2 for these. */
  readonly status: "done" | "objection" | "failed";
  readonly lines: ReadonlyArray<string>;
  /** What was wrong, or is worth a warning. In a shell it belongs on standard error. */
  readonly problems?: ReadonlyArray<string> | undefined;
  /** `diff` is a unified diff, which must not be wrapped. `undo` lists paths, and `fitted` cuts it to a screen. */
  readonly form?: "diff" | "undo" | undefined;
  /** A report to keep in view, in place of the last one. An empty one closes that. */
  readonly panel?: ReadonlyArray<string> | undefined;
  /** A file or a patch, to be written as it is. */
  readonly bytes?: Uint8Array | undefined;
}

export function report(...lines: ReadonlyArray<string | ReadonlyArray<string>>): Reply {
  return { status: "done", lines: lines.flat().map(printable) };
}

export function failure(...problems: ReadonlyArray<string>): Reply {
  return { status: "failed", lines: [], problems: problems.map(printable) };
}
