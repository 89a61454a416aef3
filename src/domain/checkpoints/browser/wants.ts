// What the browser needs to have read next. What the user waits for comes first.
import { type Diff, MOST_TOTALLED } from "../review/diff.ts";
import type { FileChange } from "../review/files.ts";
import { windowOf } from "./cells.ts";
import { rowsInView } from "./list-view.ts";
import type { BrowserRow } from "./rows.ts";
import { chosenFile, filesOfRow, readingOf, roomOf, type BrowserScene } from "./state.ts";

export type Want =
  | { readonly _tag: "Files" | "Total"; readonly row: BrowserRow }
  | { readonly _tag: "Count" | "Page"; readonly file: FileChange }
  | { readonly _tag: "Ink"; readonly diff: Diff; readonly line: number };

const FILES_IN_STRIP = 12;

/** The next page is coloured too, so that it needs no second frame when the user turns to it. */
function wantOfDiff(scene: BrowserScene): Want | undefined {
  const { loaded, screen } = scene;
  const [file, reading] = [chosenFile(scene), readingOf(scene)];
  if (reading === undefined || loaded.open?.width !== screen.width) return file && { _tag: "Page", file };
  for (const row of reading.page.rows.slice(reading.top, reading.top + 2 * roomOf(scene))) {
    const stop = "stop" in row ? reading.page.stops[row.stop] : undefined;
    const line = stop?.lines.find(({ sign }) => sign !== "-")?.now;
    if (stop?.diff.bytes !== undefined && line !== undefined && loaded.inks.get(stop.diff)?.has(line) !== true)
      return { _tag: "Ink", diff: stop.diff, line };
  }
  return undefined;
}

export function wantOf(scene: BrowserScene): Want | undefined {
  const { browser, loaded } = scene;
  const places = [browser.row, ...(browser.level === "runs" ? rowsInView(scene).reverse() : [])];
  const rows = places.flatMap((place) => browser.rows[place] ?? []);
  const unread = rows.find(({ key }) => !loaded.files.has(key));
  // The net row waits for git, so what is known of the chosen run is shown before it.
  if (unread !== undefined && (unread.checkpoint !== undefined || unread === rows[0]))
    return { _tag: "Files", row: unread };
  if (browser.level === "diff") return wantOfDiff(scene);

  const files = filesOfRow(scene);
  const inView =
    browser.level === "runs"
      ? windowOf(0, files.length, FILES_IN_STRIP)
      : windowOf(browser.file, files.length, roomOf(scene));
  const file = inView.map((index) => files[index]).find((one) => one !== undefined && !loaded.counts.has(one));
  if (file !== undefined) return { _tag: "Count", file };

  const untotalled = rows.find(
    ({ key }) => !loaded.totals.has(key) && (loaded.files.get(key)?.length ?? Infinity) <= MOST_TOTALLED,
  );
  if (untotalled !== undefined) return { _tag: "Total", row: untotalled };
  return unread && { _tag: "Files", row: unread };
}
