import type { Sweep } from "./script.ts";
import type { ExpandedWord, ShellProcess } from "./state.ts";

/** One simple command with its words expanded, seen through its wrappers. */
export interface Invoked {
  /** Empty where the text does not show it. */
  readonly program: string;
  readonly args: ReadonlyArray<ExpandedWord>;
  readonly wrappers: ReadonlyArray<string>;
  readonly scope: ShellProcess;
  /** No word depends on a variable or on the disk. */
  readonly isLiteral: boolean;
  /** Where its wildcards were matched. */
  readonly wildcards: ReadonlyArray<Sweep>;
  /** As written, the words whose value the text does not show. */
  readonly unshown: ReadonlyArray<string>;
  /** The values that the command puts in its environment. */
  readonly settings: ReadonlyArray<string>;
}
