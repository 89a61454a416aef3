// Which lines of a file stand verbatim in some output, whatever program printed it.
import { mergeRanges, type Range, without } from "./ranges.ts";

/** Blank lines and repeated brackets could be from anywhere, so they count only next to a line that says more. */
const SAYS_SOMETHING = /[\p{L}\p{N}]/u;
/** As `grep -n`, `cat -n`, `awk`, a compiler's excerpt or `git blame` number a line. */
const LINE_NUMBER = /^(?:[\^\da-f]{8,} [^)]* |[\s>[|]*(?:[Ll](?:ine)? ?)?)(\d+)/;
/** What may stand between the number and the text. It may begin with a column. */
const AFTER_NUMBER = /^(?::\d+:)?[\s:|│→.)\]=>-]*$/;
/** As readers for editing by hash start a line: `12#AB:`, `12:a3f|`, `x7Q│`. */
const LABEL = /^\s*(?:\d+[#:]\w{1,8}[:|│]|[\w#-]{1,12}[:|│→])/;
const COUNTER = /^\s*\d+(?:[\t:-]|$)/;
const MOST_COUNTERS = 2;
/** A reader may put a few lines of its own around the file's. */
const MOST_LINES_OF_FRAME = 4;
const END_MARK = /(?:\^M)?\$$/;
/** A line that stands more often than this is tried only in the next places. */
const MOST_PLACES = 32;
/** Of a line that stands more often than this, the places are not told apart by their indentation. */
const MOST_COMPARED = 256;

function untrimmedLines(text: string): ReadonlyArray<string> {
  const lines = text.replaceAll("\uFEFF", "").split("\n");
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** Without what does not survive the way through a shell: BOMs, and CRs or blanks at a line's end. */
export function plainLines(text: string): ReadonlyArray<string> {
  return untrimmedLines(text).map((line) => line.trimEnd());
}

/** One way to read some output. It has an entry for each of its lines; a diff's removed lines are `undefined`. */
type OutputReading = ReadonlyArray<string | undefined>;

/** Output, made ready to be compared with any number of files. */
export interface ComparableOutput {
  readonly numbered: ReadonlyArray<{ readonly index: number; readonly number: number; readonly rest: string }>;
  readonly readings: ReadonlyArray<OutputReading>;
}

/** rtk indents its hunks. */
const HUNK_HEADER = /^( *)@@ /;

function newSideOfDiff(lines: ReadonlyArray<string>): OutputReading {
  let indent: number | undefined;
  return lines.map((whole) => {
    const header = HUNK_HEADER.exec(whole)?.[1];
    const line = whole.slice(indent);
    indent = header?.length ?? (/^(?:[-+ \\]|$)/.test(line) ? indent : undefined);
    if (indent === undefined || header !== undefined) return whole;
    return line.startsWith("-") || line.startsWith("\\") ? undefined : line.slice(1);
  });
}

function withoutLabels(lines: ReadonlyArray<string>): ReadonlyArray<string> | undefined {
  if (lines.filter((line) => LABEL.test(line)).length * 2 < lines.length - MOST_LINES_OF_FRAME) return undefined;
  return lines.map((line) => line.replace(LABEL, ""));
}

/** As `cat -A` prints text. A few lines that end in `$` are only text that does. */
function withoutMarks(lines: ReadonlyArray<string>): ReadonlyArray<string> | undefined {
  if (lines.filter((line) => line.endsWith("$")).length * 2 <= lines.length) return undefined;
  return lines.map((line) => line.replace(END_MARK, "").replaceAll("^I", "\t").trimEnd());
}

function numberedIn(lines: ReadonlyArray<string>): ComparableOutput["numbered"] {
  return lines.flatMap((line, index) => {
    const found = LINE_NUMBER.exec(line);
    return found === null ? [] : [{ index, number: Number(found[1]), rest: line.slice(found[0].length) }];
  });
}

/** Takes off the numbers one layer after another: `nl | grep -n` adds two, and those of `tail | nl` are not the file's. */
function peeled(lines: ReadonlyArray<string>, layers: number): ComparableOutput {
  const numbered = layers === 0 ? [] : numberedIn(lines);
  if (numbered.length === 0) return { numbered, readings: [lines] };
  const uncounted = lines.map((line) => line.replace(COUNTER, ""));
  const inner = peeled(uncounted, layers - 1);
  return { numbered: [...numbered, ...inner.numbered], readings: [lines, ...inner.readings] };
}

export function printout(lines: ReadonlyArray<string>): ComparableOutput {
  const forms = [lines, withoutMarks(lines)].flatMap((form) => (form ? [peeled(form, MOST_COUNTERS)] : []));
  const ofDiff = lines.some((line) => HUNK_HEADER.test(line)) ? [newSideOfDiff(lines)] : [];
  const unlabelled = withoutLabels(lines);
  return {
    numbered: forms.flatMap(({ numbered }) => numbered),
    readings: [...forms.flatMap(({ readings }) => readings), ...ofDiff, ...(unlabelled ? [unlabelled] : [])],
  };
}

export interface Verbatim {
  /** Shown in their place: numbered, in order, or with their neighbours. */
  readonly seen: ReadonlyArray<Range>;
  /** Shown out of order, as by `sort`, or with other indentation. That is enough for an edit, but says too little for a write. */
  readonly open: ReadonlyArray<Range>;
}

/** By the line without its indentation. */
function placesByLine(file: ReadonlyArray<string>): ReadonlyMap<string, ReadonlyArray<number>> {
  const places = new Map<string, Array<number>>();
  for (const [at, line] of file.entries()) {
    const words = line.trimStart();
    if (places.get(words)?.push(at) === undefined) places.set(words, [at]);
  }
  return places;
}

/** How many lines of `file` from `at` on follow each other in `lines` from `index` on. */
function runLength(file: ReadonlyArray<string>, at: number, lines: ReadonlyArray<string>, index: number): number {
  let length = 0;
  while (at + length < file.length && file[at + length]?.trimStart() === lines[index + length]?.trimStart()) length++;
  return length;
}

/** Gives each stretch of output the one place in the file where the most of it fits, the next in order if several do. */
function placeByText(
  file: ReadonlyArray<string>,
  placesOf: ReadonlyMap<string, ReadonlyArray<number>>,
  reading: OutputReading,
  isPlaced: ReadonlySet<number>,
): Verbatim {
  const kept = Array.from(reading.keys()).filter((index) => reading[index] !== undefined);
  const lines = kept.map((index) => reading[index] ?? "");
  const [seen, open] = [new Array<Range>(), new Array<Range>()];
  let next = 0;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const alike = line === "" || isPlaced.has(kept[index] ?? -1) ? undefined : placesOf.get(line.trimStart());
    if (alike === undefined) continue;
    const exact = alike.length > MOST_COMPARED ? alike : alike.filter((at) => file[at] === line);
    const places = exact.length > 0 ? exact : alike;
    if (places.length > 1 && !SAYS_SOMETHING.test(line)) continue;
    const firstAhead = places.findIndex((at) => at >= next);
    let best = { at: 0, length: 0 };
    for (let turn = 0; turn < Math.min(places.length, MOST_PLACES); turn++) {
      const at = places[(Math.max(0, firstAhead) + turn) % places.length] ?? 0;
      const length = runLength(file, at, lines, index);
      if (length > best.length) best = { at, length };
    }
    const leadsIn = (back: number): boolean => {
      const before = file[best.at - back];
      return before !== undefined && before === lines[index - back] && !SAYS_SOMETHING.test(before);
    };
    let lead = 0;
    while (leadsIn(lead + 1)) lead++;
    const isExact = file.slice(best.at, best.at + best.length).every((one, step) => one === lines[index + step]);
    (isExact && (best.at >= next || best.length > 1) ? seen : open).push([best.at + 1 - lead, best.at + best.length]);
    next = best.at + best.length;
    index += best.length - 1;
  }
  return { seen, open };
}

/** A search numbers all that it shows, and then no other line of the file is looked at. */
export function linesShown(text: string, printouts: ReadonlyArray<ComparableOutput>): Verbatim {
  const saved = untrimmedLines(text);
  const lineAt = (number: number): string | undefined => saved[number - 1]?.trimEnd();
  let file: ReadonlyArray<string> | undefined;
  let places: ReturnType<typeof placesByLine> | undefined;
  const [seen, open] = [new Array<Range>(), new Array<Range>()];
  for (const { numbered, readings } of printouts) {
    const inPlace = numbered.filter(({ number, rest }) => {
      const line = lineAt(number)?.trimStart();
      if (line === undefined || !rest.endsWith(line)) return false;
      return (line === "" || rest !== line) && AFTER_NUMBER.test(rest.slice(0, rest.length - line.length));
    });
    if (inPlace.some(({ number }) => lineAt(number) !== ""))
      for (const { number, rest } of inPlace)
        (rest.endsWith(lineAt(number) ?? "") ? seen : open).push([number, number]);
    const isPlaced = new Set(inPlace.map(({ index }) => index));
    for (const reading of readings) {
      if (reading.every((line = "", index) => line === "" || isPlaced.has(index))) continue;
      file ??= saved.map((line) => line.trimEnd());
      const found = placeByText(file, (places ??= placesByLine(file)), reading, isPlaced);
      seen.push(...found.seen);
      open.push(...found.open);
    }
  }
  return { seen: mergeRanges(seen), open: without(open, seen) };
}
