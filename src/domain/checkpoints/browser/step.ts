// What a key leads to.
import type { UndoWish } from "../undo/select.ts";
import type { Browser } from "./state.ts";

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
