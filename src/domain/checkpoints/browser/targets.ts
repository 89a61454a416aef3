// The undo that a key asks for on the chosen row.
import { type FileChange, pathsOf } from "../review/files.ts";
import type { UndoWish } from "../undo/select.ts";
import { standingChanges } from "./rows.ts";
import type { BrowserScene } from "./state.ts";

/** The net row's changes, or those at some paths. What is committed stays out, so the paths are named if any is. */
function ofNet({ browser, loaded }: BrowserScene, paths: ReadonlyArray<string> | undefined): UndoWish | undefined {
  const own = (loaded.net ?? []).filter(({ change }) => paths?.includes(change.path) !== false);
  const [first, last] = [own[0]?.checkpoint, own.at(-1)?.checkpoint];
  if (first === undefined || last === undefined) return undefined;
  const inRange = standingChanges(browser.overview).filter(({ checkpoint }) => checkpoint.run.at >= first.run.at);
  if (paths === undefined && inRange.length === own.length && first.isNumbered) return { target: first.name };
  const isAll = paths === undefined && inRange.length === own.length;
  return {
    target: `${first.name}..${last.name}`,
    paths: isAll ? undefined : [...new Set(own.map(({ change }) => change.path))],
  };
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
