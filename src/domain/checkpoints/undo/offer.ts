// What the user can still choose about an undo, for a host that offers switches in place of flags.
import { shownLines, type Sides, diffOf } from "../review/diff.ts";
import type { Remark } from "./plan.ts";

/** A conflict, with the lines on both of its sides. */
export interface Clash {
  readonly path: string;
  readonly why: string;
  readonly lines: ReadonlyArray<string>;
}

export interface UndoOffer {
  /** How many files would change. */
  readonly files: number;
  /** The unsure changes that would stay. */
  readonly unsure: ReadonlyArray<Remark>;
  /** The runs did something to git that could go back too. */
  readonly hasGit: boolean;
  readonly clashes: ReadonlyArray<Clash>;
}

export const NO_OFFER: UndoOffer = { files: 0, unsure: [], hasGit: false, clashes: [] };
export const CLASH_LABELS = { "-": "now", "+": "old" } as const;
export const SIDE_WORDS = { ours: "Keep what is there now", theirs: "Take the old text" } as const;
const MOST_LINES = 200;

/** `sides` go from the file as `--keep` would leave it to the file as `--force` would, so only what clashes differs. */
export function clashLines(sides: ReadonlyArray<Sides>): Array<string> {
  const diffs = sides.map((one) => diffOf(one, (kept, forced) => `now ${kept}; the old one is ${forced}`));
  const lines = diffs.flatMap(({ remark, hunks }) => [
    ...(remark === undefined ? [] : [remark]),
    ...hunks.flatMap((hunk, index) => [
      ...(index === 0 ? [] : ["..."]),
      ...Array.from(shownLines(hunk), ({ sign, text }) => {
        const label = sign === "-" || sign === "+" ? CLASH_LABELS[sign] : "   ";
        return `${label} │ ${text.replaceAll("\t", "   ")}`;
      }),
    ]),
  ]);
  return lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES), "..."] : lines;
}
