// Which of the changes seen around a shell call are safe to take back.
import { ancestors, relative } from "../paths.ts";
import { type Change, type Difference, type Entry, keyOf } from "./entry.ts";

/** Live data above this size is not kept with a checkpoint: a busy log would crowd out everything else. */
const LIVE_BYTES = 1024 * 1024;

/** What the text of the commands shows. */
export interface Evidence {
  readonly named: ReadonlySet<string>;
  /** Paths that a command moved away. */
  readonly moved: ReadonlySet<string>;
}

export const NO_EVIDENCE: Evidence = { named: new Set(), moved: new Set() };

/** Those of `paths` that a command holds in quotes, as inline code does: in full, or from one of `directories`. */
export function mentions(
  command: string,
  directories: ReadonlyArray<string>,
  paths: ReadonlyArray<string>,
): Array<string> {
  if (paths.length === 0) return [];
  const quoted = new Set(
    command
      .split(/\\?["'`]/)
      .slice(1, -1)
      .map((text) => text.replace(/^\.\//, "")),
  );
  const starts = new Set(directories);
  return paths.filter(
    (path) =>
      quoted.has(path) ||
      ancestors(path).some((above) => starts.has(above) && quoted.has(relative(above, path) || path)),
  );
}

function withoutBulk(entry: Entry | undefined): Entry | undefined {
  if (entry?.kind !== "file" || entry.size <= LIVE_BYTES) return entry;
  return { kind: "uncaptured", reason: "live", isFile: true, stamp: entry.id };
}

/** A rewrite of a file that the user chose not to cover. */
function isNoise({ before, after }: Change): boolean {
  if (before?.kind !== "uncaptured" || after?.kind !== "uncaptured") return false;
  return before.isFile && (before.reason === "ignored" || before.reason === "excluded");
}

/** Something uncaptured is gone and has not turned up elsewhere, so any new file may be all that is left of it. */
function losesUncaptured(changes: ReadonlyArray<Change>, { moved }: Evidence): boolean {
  const arrived = new Set(changes.map(({ after }) => keyOf(after)));
  return changes.some(({ path, before, after }) => {
    if (before?.kind !== "uncaptured" || before.reason === "special" || arrived.has(keyOf(before))) return false;
    return after === undefined || moved.has(path) || (before.isFile && after.kind === "directory");
  });
}

export function attribute(differences: ReadonlyArray<Difference>, evidence: Evidence): Array<Change> {
  const removed = new Set(differences.flatMap(({ before, after }) => (after === undefined ? [keyOf(before)] : [])));
  const created = new Set(differences.flatMap(({ path, before }) => (before === undefined ? [path] : [])));
  const hasLoss = losesUncaptured(differences, evidence);
  const isNamed = (path: string): boolean =>
    evidence.named.has(path) || ancestors(path).some((above) => created.has(above) && evidence.named.has(above));

  return differences
    .filter((difference) => !isNoise(difference))
    .map(({ path, before, after, ignored }): Change => {
      const wasMovedHere = before === undefined && removed.has(keyOf(after));
      if (after === undefined || wasMovedHere) return { path, before, after };
      if (ignored === true && !isNamed(path)) {
        return { path, before: withoutBulk(before), after: withoutBulk(after), hold: "live" };
      }
      const mayBeOnlyCopy = hasLoss && before === undefined && after.kind === "file";
      return { path, before, after, hold: mayBeOnlyCopy ? "only-copy" : undefined };
    });
}
