// A text that covers the browser until it is answered or read, with switches for what an undo is to cover.
import { oneLine } from "../../text/text.ts";
import { NO_OFFER, type UndoOffer, SIDE_WORDS } from "../undo/offer.ts";
import type { UndoWish } from "../undo/select.ts";
import type { Show } from "../../paths/paths.ts";
import { UNMERGEABLE } from "../undo/decide.ts";

export interface Sheet {
  readonly kind: "question" | "conflict" | "report";
  readonly title: string;
  readonly lines: ReadonlyArray<string>;
  /** The undo that it is about, and what can be chosen for it. */
  readonly asked: UndoWish;
  readonly offer: UndoOffer;
  readonly top: number;
  /** The switch at the cursor. */
  readonly chosen: number;
}

export interface Switch {
  readonly label: string;
  /** `[x]`, or for a conflict the side that wins. */
  readonly state: string;
  /** The undo with this switch the other way. */
  readonly flipped: UndoWish;
}

export function sheetOf(
  kind: Sheet["kind"],
  [title = "", ...lines]: ReadonlyArray<string>,
  asked: UndoWish = {},
  offer: UndoOffer = NO_OFFER,
): Sheet {
  return { kind, title, lines, asked, offer, top: 0, chosen: 0 };
}

const box = (isOn: boolean): string => (isOn ? "[x]" : "[ ]");

/** Until the user picks the old text for a file, what is there now wins. */
export function pickedSides({ asked, offer }: Sheet): Map<string, "ours" | "theirs"> {
  return new Map([...offer.clashes.map(({ path }) => [path, "ours"] as const), ...(asked.sides ?? [])]);
}

export function switchesOf(sheet: Sheet, show: Show, canRewind: boolean): Array<Switch> {
  const { kind, asked, offer } = sheet;
  const sides = pickedSides(sheet);
  const conflicts = offer.clashes.map(({ path }): Switch => {
    const side = sides.get(path) ?? "ours";
    const flipped = new Map(sides).set(path, side === "ours" ? "theirs" : "ours");
    return { label: show(path), state: `[${SIDE_WORDS[side]}]`, flipped: { ...asked, sides: flipped } };
  });
  if (kind === "conflict") return conflicts;

  const picked = typeof asked.unsure === "object" ? asked.unsure : [];
  const during = new Map(offer.unsure.map(({ path, during: command }) => [path, command]));
  const unsure = [...new Set([...during.keys(), ...picked])].sort().map((path): Switch => {
    const isOn = picked.includes(path);
    const command = during.get(path) ? `\`${oneLine(during.get(path) ?? "")}\`` : "a call";
    return {
      label: `Also ${show(path)}${isOn ? "" : `, which changed while ${command} ran, perhaps by you`}`,
      state: box(isOn),
      flipped: { ...asked, unsure: isOn ? picked.filter((other) => other !== path) : [...picked, path] },
    };
  });
  const flag = (name: "git" | "rewind", label: string): Switch => {
    return { label, state: box(asked[name] === true), flipped: { ...asked, [name]: asked[name] !== true } };
  };
  const isBackToBefore = /^\d+$/.test(asked.target ?? "") && asked.only !== true && asked.paths === undefined;
  return [
    ...unsure,
    ...(offer.hasGit || asked.git === true
      ? [flag("git", "Also git: HEAD, branches, tags, the stash and the index")]
      : []),
    ...(canRewind && isBackToBefore && kind === "question" ? [flag("rewind", "Also the conversation")] : []),
  ];
}

/** Below the switches: the sheet's own lines, or both sides of the conflict at the cursor. */
export function sheetText({ kind, lines, offer, chosen }: Sheet): ReadonlyArray<string> {
  const clash = kind === "conflict" ? offer.clashes[chosen] : undefined;
  if (clash === undefined) return lines;
  const what = clash.why === UNMERGEABLE ? "changed since" : clash.why;
  return [`The file was ${what}. The two choices differ only here:`, ...clash.lines];
}

export const HELP: Sheet = sheetOf("report", [
  "Keys",
  "Everywhere",
  "  ↑ ↓ j k    move; Page Up, Page Down, space, Home and End move further",
  "  enter →    open          esc ←    go back          q    close",
  "  r          reverse the latest undo",
  "Among runs",
  "  u          go back to before this run          o    take back only this run",
  "  /          filter by words of the prompt, or by a path",
  "Among files and in a diff",
  "  u          take back this file          f    list the runs that changed it",
  "  e          open it in $VISUAL or $EDITOR",
  "In a diff",
  "  ] [ tab    next and previous hunk          n p    next and previous file",
  "  x          take back this hunk, or the selected lines",
  "  v          select lines, from here to where you move",
  "  c C        comment on this line or the selection, or on the hunk",
]);
