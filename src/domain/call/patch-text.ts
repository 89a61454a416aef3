// The format of `apply_patch`, as Codex and opencode take it, and unified diffs. A stray line is passed over, since a
// tool that is as lenient would still change the files that the patch names.
import type { PatchStep } from "./host-call.ts";
import { keepingLayout, placesOf } from "./loose-match.ts";

export interface PatchHunk {
  /** The lines after `@@`, which the change comes below. */
  readonly below: Array<string>;
  readonly before: Array<string>;
  readonly after: Array<string>;
  isAtEnd: boolean;
}

export type ReadStep =
  | Exclude<PatchStep, { readonly _tag: "Edit" }>
  | { readonly _tag: "Hunks"; readonly path: string; readonly hunks: ReadonlyArray<PatchHunk> };

interface PatchSection {
  readonly verb: string;
  readonly path: string;
  readonly body: Array<string>;
}

const HEADER = /^\*\*\* (Add|Update|Delete) File:\s*(\S.*)$/s;
const MOVE = /^\*\*\* Move to:\s*(\S.*)$/s;

const DIFF_HEADER = /^--- "?(?:a\/)?([^\t\r\n"]+).*\r?\n\+\+\+ "?(?:b\/)?([^\t\r\n"]+).*\r?\n(?=@@)/m;
const NO_FILE = "/dev/null";

function sectionsOfDiff(text: string): Array<PatchSection> {
  const [, ...pieces] = text.split(DIFF_HEADER);
  const sections: Array<PatchSection> = [];
  for (let at = 0; at < pieces.length; at += 3) {
    const [from = "", to = "", hunks = ""] = pieces.slice(at, at + 3);
    // After `@@` a diff has line numbers, where `apply_patch` has a line of the file.
    const body = hunks.replace(/^@@.*/gm, "@@").split(/\r?\n/);
    if (from === NO_FILE) sections.push({ verb: "Add", path: to, body });
    else if (to === NO_FILE) sections.push({ verb: "Delete", path: from, body });
    else sections.push({ verb: "Update", path: from, body: from === to ? body : [`*** Move to: ${to}`, ...body] });
  }
  return sections;
}

function sectionsOf(text: string): Array<PatchSection> {
  const sections: Array<PatchSection> = [];
  let open: PatchSection | undefined;
  for (const line of text.trim().split(/\r?\n/)) {
    // In an update, a line that starts with a space is the file's own, whatever it looks like.
    const marker = open?.verb === "Update" ? line.trimEnd() : line.trim();
    const [, verb, path] = HEADER.exec(marker) ?? [];
    if (verb !== undefined && path !== undefined) {
      open = { verb, path, body: [] };
      sections.push(open);
    } else if (marker === "*** End Patch") open = undefined;
    else open?.body.push(line);
  }
  return sections.length > 0 ? sections : sectionsOfDiff(text);
}

const isEmpty = ({ before, after }: PatchHunk): boolean => before.length === 0 && after.length === 0;

function hunksOf(body: ReadonlyArray<string>): Array<PatchHunk> {
  const hunks: Array<PatchHunk> = [];
  for (const line of body) {
    let hunk = hunks.at(-1);
    if (line === "" && (hunk === undefined || hunk.isAtEnd)) continue;
    if (hunk === undefined || (line.startsWith("@@") && !isEmpty(hunk))) {
      hunk = { below: [], before: [], after: [], isAtEnd: false };
      hunks.push(hunk);
    }
    const [sign = " "] = line;
    if (line.startsWith("@@") && line.slice(2).trim() !== "") hunk.below.push(line.slice(2).replace(/^ /, ""));
    if (line.trim() === "*** End of File") hunk.isAtEnd = true;
    if (sign === " " || sign === "-") hunk.before.push(line.slice(1));
    if (sign === " " || sign === "+") hunk.after.push(line.slice(1));
  }
  return hunks.filter((hunk) => !isEmpty(hunk));
}

const textOf = (lines: ReadonlyArray<string>): string => lines.map((line) => `${line}\n`).join("");

function stepsOf({ verb, path, body }: PatchSection): Array<ReadStep> {
  if (verb === "Delete") return [{ _tag: "Remove", path }];
  if (verb === "Add") {
    const added = body.filter((line) => line.startsWith("+")).map((line) => line.slice(1));
    return [{ _tag: "Write", path, content: textOf(added) }];
  }
  const to = MOVE.exec(body[0]?.trim() ?? "")?.[1];
  const hunks = hunksOf(to === undefined ? body : body.slice(1));
  const change: ReadStep = { _tag: "Hunks", path, hunks };
  if (to === undefined) return [change];
  return [...(hunks.length === 0 ? [] : [change]), { _tag: "Move", path, to }];
}

export function readPatch(text: string): Array<ReadStep> {
  return sectionsOf(text).flatMap(stepsOf);
}

export function namesFiles(text: string): boolean {
  return sectionsOf(text).length > 0;
}

/** The hunk's place at `from` or later. A hunk without old lines goes to the end of the file. */
function placeOf(
  lines: ReadonlyArray<string>,
  { below, before, isAtEnd }: PatchHunk,
  from: number,
): number | undefined {
  let start = from;
  for (const line of below) {
    const [at] = placesOf(lines, [line], start);
    if (at === undefined) return undefined;
    start = at + 1;
  }
  if (before.length === 0) return lines.length;
  const places = placesOf(lines, before, start);
  return isAtEnd ? places.at(-1) : places[0];
}

/** An empty line at a hunk's end may be only the gap before the next header. */
function withoutGap(hunk: PatchHunk): PatchHunk {
  const cut = (lines: Array<string>): Array<string> => (lines.at(-1) === "" ? lines.slice(0, -1) : lines);
  return { ...hunk, before: cut(hunk.before), after: cut(hunk.after) };
}

/** What the hunks make of a text; `undefined` if one of them fits nowhere. */
export function applyHunks(text: string, hunks: ReadonlyArray<PatchHunk>): string | undefined {
  return keepingLayout(text, (plain) => {
    const lines = plain === "" ? [] : plain.replace(/\n$/, "").split("\n");
    const pieces: Array<ReadonlyArray<string>> = [];
    const appended: Array<ReadonlyArray<string>> = [];
    let done = 0;
    for (const written of hunks) {
      const asWritten = placeOf(lines, written, done);
      const hunk = asWritten === undefined ? withoutGap(written) : written;
      const at = asWritten ?? placeOf(lines, hunk, done);
      if (at === undefined) return undefined;
      if (hunk.before.length === 0) appended.push(hunk.after);
      else {
        pieces.push(lines.slice(done, at), hunk.after);
        done = at + hunk.before.length;
      }
    }
    return textOf([...pieces, lines.slice(done), ...appended].flat());
  });
}
