// What the browser needs to have read next. What the user waits for comes first.
import type { FileChange } from "../review/files.ts";
import { type Browser, filesOfRow, keyOf, type Loaded, roomOf, type Screen, windowOf } from "./state.ts";

export type Want =
  | { readonly _tag: "Files" | "Total"; readonly row: number }
  | { readonly _tag: "Count" | "Diff"; readonly file: FileChange };

/** A run with more files has no total of lines. */
const MOST_TOTALLED = 300;
const FILES_IN_STRIP = 12;

export function wantOf(browser: Browser, loaded: Loaded, screen: Screen): Want | undefined {
  const { overview, level, row } = browser;
  const room = roomOf(browser, screen);
  const rows = [row, ...(level === "runs" ? windowOf(row, overview.checkpoints.length + 1, room).reverse() : [])];
  const unread = rows.find((one) => !loaded.files.has(keyOf(overview, one)));
  if (unread !== undefined) return { _tag: "Files", row: unread };

  const files = filesOfRow(browser, loaded);
  const open = level === "diff" ? files[browser.file] : undefined;
  if (open !== undefined && (loaded.diff?.file !== open || loaded.diff.width !== screen.width))
    return { _tag: "Diff", file: open };
  const inView =
    level === "runs" ? windowOf(0, files.length, FILES_IN_STRIP) : windowOf(browser.file, files.length, room);
  const file = inView.map((index) => files[index]).find((one) => one !== undefined && !loaded.counts.has(one));
  if (file !== undefined) return { _tag: "Count", file };

  const untotalled = rows.find((one) => {
    const key = keyOf(overview, one);
    return !loaded.totals.has(key) && (loaded.files.get(key)?.length ?? 0) <= MOST_TOTALLED;
  });
  return untotalled === undefined ? undefined : { _tag: "Total", row: untotalled };
}
