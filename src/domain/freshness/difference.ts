import * as TextDiff from "effect/TextDiff";
import { printable } from "../text/text.ts";
import type { Range, Splice } from "./ranges.ts";

/** A change of at most this many lines is shown in the block. */
const SMALL_CHANGE = 40;
const MOST_DIFF_CHARACTERS = 16_000;
/** Past this, a diff treats the differing middle as replaced whole, which keeps its time linear. */
const MOST_EDITS = 400;

export interface Difference {
  readonly splices: ReadonlyArray<Splice>;
  /** The lines of the new text that the old one lacked. */
  readonly added: ReadonlyArray<Range>;
  /** A unified diff, if the change is small. */
  small(): string | undefined;
}

export function difference(before: string, after: string): Difference {
  const edits = TextDiff.lines(before, after, { maxEdits: MOST_EDITS });
  const splices: Array<Splice> = [];
  const added: Array<Range> = [];
  let oldLine = 1;
  let newLine = 1;
  let changed = 0;
  for (const [index, { _tag, items }] of edits.entries()) {
    const removes = _tag === "Insert" ? 0 : items.length;
    const adds = _tag === "Delete" ? 0 : items.length;
    if (_tag !== "Equal") {
      const continues = index > 0 && edits[index - 1]?._tag !== "Equal";
      const [at, removed, inserted] = (continues ? splices.pop() : undefined) ?? [oldLine, 0, 0];
      splices.push([at, removed + removes, inserted + adds]);
      if (adds > 0) added.push([newLine, newLine + adds - 1]);
      changed += items.length;
    }
    oldLine += removes;
    newLine += adds;
  }
  const small = (): string | undefined => {
    if (changed === 0 || changed > SMALL_CHANGE || before.includes("\0") || after.includes("\0")) return undefined;
    const diff = TextDiff.unified(edits, { context: splices.length > 3 ? 1 : 2 }).replace(/^--- .*\n\+\+\+ .*\n/, "");
    if (diff.length > MOST_DIFF_CHARACTERS) return undefined;
    // Carriage returns are noise unless they are what changed.
    return printable(
      before.includes("\r\n") && after.includes("\r\n") ? diff.replaceAll("\r\n", "\n") : diff,
    ).trimEnd();
  };
  return { splices, added, small };
}
