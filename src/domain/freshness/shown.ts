// What a tool's output really shows of a file.
import type { Lines } from "../call/host-call.ts";
import type { ShellCommand } from "../shell/script.ts";
import { fromBytes, withoutBom } from "../text/text.ts";
import { outputLines } from "./output-names.ts";
import { mergeRanges, type Range } from "./ranges.ts";
import { linesShown, printout } from "./verbatim.ts";

const LINE_FEED = 0x0a;
/** In bytes. */
const LONGEST_LINE_OF_READ = 50 * 1024;
const READ_FOOTER = /\n\n\[(?:Showing lines \d+-\d+ of|\d+ more lines in file)[^\n]*\]$/;

/** A final line feed starts no line. */
export function countLines(bytes: Uint8Array): number {
  let count = 0;
  for (let at = 0; at < bytes.length; count++) at = bytes.indexOf(LINE_FEED, at) + 1 || bytes.length;
  return count;
}

/** The offset after `count` more lines. */
function skipLines(bytes: Uint8Array, from: number, count: number): number {
  let at = from;
  for (let line = 0; line < count && at < bytes.length; line++) at = bytes.indexOf(LINE_FEED, at) + 1 || bytes.length;
  return at;
}

export interface ReadResult {
  readonly offset: unknown;
  readonly limit: unknown;
  readonly text: string;
  /** The file did not change while the tool ran. */
  readonly undisturbed: boolean;
}

/** The lines that a successful `read` showed of `bytes`, or `undefined` if it was no read of this content. */
export function linesShownByRead(
  bytes: Uint8Array,
  { offset, limit, text, undisturbed }: ReadResult,
): ReadonlyArray<Range> | undefined {
  if (bytes.length === 0) return text === "" || undisturbed ? [[1, 0]] : undefined;
  const first = typeof offset === "number" ? Math.max(1, Math.floor(offset)) : 1;
  const start = skipLines(bytes, 0, first - 1);
  if (start === bytes.length || (typeof limit === "number" && limit < 1)) return undefined;

  // What looks like a footer may be the file's own last line.
  for (const body of new Set([text, text.replace(READ_FOOTER, "")])) {
    const end = skipLines(bytes, start, body.split("\n").length);
    const onDisk = fromBytes(bytes.subarray(start, end));
    const endsAsShown = end === bytes.length || body !== text || typeof limit === "number";
    if (endsAsShown && (onDisk === body || onDisk === `${body}\n`)) {
      return [[first, first + countLines(bytes.subarray(start, end)) - 1]];
    }
  }
  if (!undisturbed) return undefined;
  if (text.startsWith("Read image file")) return [[1, countLines(bytes)]];

  // Another extension has numbered, masked or cut the text, or the first line is too long for any read to show.
  const isTooLong = skipLines(bytes, start, 1) - start > LONGEST_LINE_OF_READ;
  const { seen } = linesShown(fromBytes(bytes), [printout(outputLines(text))]);
  return isTooLong ? mergeRanges([[first, first], ...seen]) : seen;
}

/** The lines that a host says it has shown, as far as the file has them. Of a file that changed meanwhile, none. */
export function linesAsTold(bytes: Uint8Array, lines: Lines, undisturbed: boolean): ReadonlyArray<Range> | undefined {
  if (!undisturbed) return undefined;
  const first = Math.max(1, Math.floor(lines.first));
  const last = Math.min(countLines(bytes), first + Math.floor(lines.count ?? Infinity) - 1);
  return bytes.length === 0 ? [[1, 0]] : last < first ? undefined : [[first, last]];
}

const DESCRIBING_PROGRAM = /^(?:wc|ls|find|stat|file|du|test|\[|\w+sum|echo|printf|cd|touch|chmod|mkdir)$/;

/** Whether no command prints what a file holds, so that output like a short file's content is a coincidence. */
export function onlyDescribes(commands: ReadonlyArray<ShellCommand>): boolean {
  return commands.every(
    ({ program = "", args }) =>
      (DESCRIBING_PROGRAM.test(program) && !args.includes(undefined) && !args.includes("-exec")) ||
      (/^(?:grep|rg)$/.test(program) && args.some((arg = "") => /^-[rinE]*[clq][rinE]*$/.test(arg))),
  );
}

/** Shell output loses its CRs and its last line feed on the way. `cat` joins files that lack one. */
export function showsWholeFile(output: string, content: string, isConcatenated: boolean): boolean {
  const tidy = (text: string): string => text.replaceAll("\r", "").replace(/^\uFEFF/gm, "");
  const whole = tidy(content).trimEnd();
  if (whole === "") return true;
  if (isConcatenated) return tidy(output).includes(whole);
  const lines = `\n${tidy(output)}\n`;
  return lines.includes(`\n${whole}\n`) || lines.includes(`\n${tidy(content)}`);
}

/** The paths of the files that a prompt carries, in the form that `pi @file` gives them. */
export function attachedPaths(prompt: string): ReadonlyArray<string> {
  return [...new Set(Array.from(prompt.matchAll(/<file name="([^\n]+)">\n/g), ([, path = ""]) => path))];
}

export function isAttached(prompt: string, path: string, content: string): boolean {
  return prompt.includes(`<file name="${path}">\n${withoutBom(content)}\n</file>`);
}
