// What a key leads to: a move, an action, or the undo that it asks for on the chosen row.
import type { UndoWish } from "../undo/select.ts";
import type { Browser, BrowserScene } from "./state.ts";
import { type FileChange, pathsOf } from "../review/files.ts";
import { standingChanges } from "./rows.ts";

export const NAMED_KEYS = [
  "up",
  "down",
  "left",
  "right",
  "pageUp",
  "pageDown",
  "home",
  "end",
  "enter",
  "escape",
  "space",
  "tab",
  "shift+tab",
  "backspace",
  "ctrl+u",
  "ctrl+w",
] as const;

/** A key by its name, a turn of the mouse's wheel, or text that was typed or pasted. */
export type Key = { readonly name: (typeof NAMED_KEYS)[number] | "wheelUp" | "wheelDown" } | { readonly text: string };

export type BrowserAction =
  | { readonly _tag: "Close" }
  /** It takes the place of an undo whose question is open. */
  | { readonly _tag: "Undo"; readonly asked: UndoWish }
  | { readonly _tag: "Answer"; readonly isYes: boolean }
  /** `line` counts in `content`, which may be an older state of the file. */
  | { readonly _tag: "Edit"; readonly path: string; readonly line: number; readonly content: Uint8Array | undefined };

export interface KeyResult {
  readonly browser: Browser;
  readonly action?: BrowserAction | undefined;
}

/** What each key does in one place. */
export type Bindings = Readonly<Record<string, (() => KeyResult) | undefined>>;

/** The keys that move a position between 0 and `last`. */
export function moves(position: number, last: number, page: number, to: (position: number) => KeyResult): Bindings {
  const steps = {
    up: -1,
    down: 1,
    wheelUp: -1,
    wheelDown: 1,
    pageUp: -page,
    pageDown: page,
    space: page,
    home: -Infinity,
    end: Infinity,
  };
  return Object.fromEntries(
    Object.entries(steps).map(([key, by]) => [key, () => to(Math.max(0, Math.min(position + by, last)))]),
  );
}

export function undoing(browser: Browser, asked: UndoWish | undefined): KeyResult {
  if (asked === undefined) return { browser };
  return { browser: { ...browser, isWorking: true }, action: { _tag: "Undo", asked: { ...asked, isGuided: true } } };
}

/** The net row's changes, or those at some paths. What is committed stays out, so the paths are named if any is. */
function ofNet({ browser, loaded }: BrowserScene, paths: ReadonlyArray<string> | undefined): UndoWish | undefined {
  const own = (loaded.net ?? []).filter(({ change }) => paths?.includes(change.path) !== false);
  const [first, last] = [own[0]?.checkpoint, own.at(-1)?.checkpoint];
  if (first === undefined || last === undefined) return undefined;
  const inRange = standingChanges(browser.overview).filter(({ checkpoint }) => checkpoint.run.at >= first.run.at);
  const isAll = paths === undefined && inRange.length === own.length;
  if (isAll && first.isNumbered) return { target: first.name };
  const named = isAll ? undefined : [...new Set(own.map(({ change }) => change.path))];
  return { target: `${first.name}..${last.name}`, paths: named };
}

/** Back to before the chosen run. One of an earlier conversation goes alone. */
export function toHere(scene: BrowserScene): UndoWish | undefined {
  const { rows, row, overview } = scene.browser;
  const { checkpoint, isEarlier } = rows[row] ?? {};
  if (checkpoint === undefined) return ofNet(scene, undefined);
  // Only a number takes the later ones with it.
  const isAlone = checkpoint.isNumbered || isEarlier === true;
  return { target: isAlone ? checkpoint.name : `${checkpoint.name}..${overview.checkpoints[0]?.name}` };
}

export function onlyThis(scene: BrowserScene, file?: FileChange): UndoWish | undefined {
  const target = scene.browser.rows[scene.browser.row]?.checkpoint?.name;
  const paths = file && pathsOf(file);
  return target === undefined ? ofNet(scene, paths) : { target, only: true, paths };
}
