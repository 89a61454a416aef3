// One change as the lines of a unified diff.
import * as TextDiff from "effect/TextDiff";
import { fromBytes, oneLine, printable } from "../../text/text.ts";
import { type Change, type Entry, UNCAPTURED } from "../entry.ts";
import { diffLines, isMergeable } from "../undo/merge.ts";

function describe(entry: Entry | undefined): string {
  switch (entry?.kind) {
    case undefined:
      return "nothing";
    case "link":
      return `a link to ${oneLine(entry.target)}`;
    case "uncaptured":
      return `not captured (${UNCAPTURED[entry.reason]})`;
    case "file":
    case "directory":
      return `a ${entry.kind} of mode ${entry.mode.toString(8)}`;
  }
}

/** `name` is the path as shown. A side's bytes are empty where it is no file, and `undefined` where they are lost. */
export function changeLines(
  name: string,
  { before, after }: Change,
  [oldBytes, newBytes]: ReadonlyArray<Uint8Array | undefined>,
): Array<string> {
  const summary = `${name}: was ${describe(before)}, became ${describe(after)}`;
  const idOf = (entry: Entry | undefined): string | undefined => (entry?.kind === "file" ? entry.id : undefined);
  if (idOf(before) === idOf(after) || before?.kind === "uncaptured" || after?.kind === "uncaptured") return [summary];
  if (oldBytes === undefined || newBytes === undefined) return [`${name}: its content is missing from the store`];

  const needsSummary = before !== undefined && after !== undefined && describe(before) !== describe(after);
  const lead = needsSummary ? [summary] : [];
  const fromFile = idOf(before) ? `a/${name}` : "/dev/null";
  const toFile = idOf(after) ? `b/${name}` : "/dev/null";
  if (!isMergeable(oldBytes) || !isMergeable(newBytes))
    return [...lead, `Binary files ${fromFile} and ${toFile} differ`];
  const text = TextDiff.unified(diffLines(fromBytes(oldBytes), fromBytes(newBytes)), { fromFile, toFile });
  return text === "" ? [summary] : [...lead, ...printable(text).replace(/\n$/, "").split("\n")];
}
