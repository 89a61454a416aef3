// Compares a call's output with the files that the call or the output names.
import * as Effect from "effect/Effect";
import type { Knowledge } from "../../domain/freshness/knowledge.ts";
import { linesByName, namesInOutput, outputLines } from "../../domain/freshness/output-names.ts";
import { type Range, without } from "../../domain/freshness/ranges.ts";
import { countLines, showsWholeFile } from "../../domain/freshness/shown.ts";
import { linesShown, printout, type ComparableOutput } from "../../domain/freshness/verbatim.ts";
import { MB } from "../../domain/limits.ts";
import { baseName, resolve } from "../../domain/paths/paths.ts";
import { fromBytes } from "../../domain/text/text.ts";
import { Files } from "../ports/files.ts";
import { peek, realOrSame } from "../project/peek.ts";
import { Settings } from "../project/settings.ts";
import { Contents } from "./contents.ts";
import type { Observation } from "./ledger.ts";

/** These bound the time that one call can cost, and the size of its mark. */
const MOST = { lookups: 512, files: 128, bytesOfFile: 2 * MB, bytes: 8 * MB, lines: 10_000 };
/** So many of the paths that a call names go before those in its output. The rest are likely a wildcard's. */
const FIRST_NAMED = 16;

export interface Printed {
  readonly output: string;
  /** The paths that the call names. Any line of the output may be theirs. */
  readonly named: ReadonlyArray<string>;
  /** Where the names in the output start from. */
  readonly directories: ReadonlyArray<string>;
  /** Files follow each other in the output, with no line feed between if one lacks its last. */
  readonly isConcatenated?: boolean;
}

interface Candidate {
  readonly size: number;
  /** What the output calls it. */
  readonly names: Array<string>;
}

const candidatesOf = Effect.fnUntraced(function* ({ named, directories }: Printed, lines: ReadonlyArray<string>) {
  const files = yield* Files;
  const inOutput = directories.length === 0 ? [] : namesInOutput(lines).slice(0, MOST.lookups);
  const ofCall = named.slice(0, MOST.lookups).map((path) => ({ path, name: undefined }));
  const pathsCalled = (name: string): ReadonlyArray<string> => {
    // rtk shortens a long path to `src/.../api/user.ts`.
    const [, end] = name.split("/.../");
    return end === undefined
      ? directories.map((at) => resolve(at, name))
      : named.filter((path) => path.endsWith(`/${end}`));
  };
  const wanted = [
    ...ofCall.slice(0, FIRST_NAMED),
    ...inOutput.flatMap((name) => pathsCalled(name).map((path) => ({ path, name }))),
    ...ofCall.slice(FIRST_NAMED),
  ];
  const found = new Map<string, Candidate>();
  let bytesLeft = MOST.bytes;
  for (const { path, name } of wanted.slice(0, MOST.lookups)) {
    if (!found.has(path) && found.size < MOST.files) {
      const info = yield* peek(files, path);
      if (info?.kind !== "file" || info.size > Math.min(MOST.bytesOfFile, bytesLeft)) continue;
      bytesLeft -= info.size;
      found.set(path, { size: info.size, names: [] });
    }
    if (name !== undefined) found.get(path)?.names.push(name);
  }
  return found;
});

export const shownBy = Effect.fnUntraced(function* (
  printed: Printed,
): Effect.fn.Return<ReadonlyArray<Observation>, never, Contents | Files | Settings> {
  const contents = yield* Contents;
  const files = yield* Files;
  const { strict } = (yield* Settings).config.freshness;
  const { output, isConcatenated = false } = printed;
  const lines = outputLines(output).slice(0, MOST.lines);
  const candidates = yield* candidatesOf(printed, lines);
  const byName = linesByName(lines, new Set([...candidates.values()].flatMap(({ names }) => names)));
  const namedByCall = new Set(printed.named);
  let all: ComparableOutput | undefined;
  const found: Array<Observation> = [];

  for (const [named, { size, names }] of candidates) {
    // A character takes up to three bytes, and a CR is dropped from the output.
    const mayBeWhole = size <= 3 * output.length + 8;
    if (!mayBeWhole && (strict || lines.length === 0)) continue;
    const bytes = yield* Effect.orElseSucceed(files.read(named), () => undefined);
    if (bytes === undefined) continue;
    const text = fromBytes(bytes);
    const everyLine = (): Range => [1, countLines(bytes)];
    const isNamed = namedByCall.has(named);
    const { seen, open } =
      isNamed && mayBeWhole && showsWholeFile(output, text, isConcatenated)
        ? { seen: [everyLine()], open: [] }
        : linesShown(text, [
            ...names.map((name) => printout(byName.get(name) ?? [])),
            ...(isNamed ? [(all ??= printout(lines))] : []),
          ]);
    const isWhole = seen[0]?.[0] === 1 && without([everyLine()], seen).length === 0;
    if (seen.length + open.length === 0 || (strict && !isWhole)) continue;
    const path = yield* realOrSame(files, named);
    found.push({ path, id: contents.remember(bytes), seen, ...(isWhole ? {} : { open }), isOwn: false });
  }
  return found;
});

/** What is left of some knowledge once the result that gave it has become `output`. */
export const stillShownBy = Effect.fnUntraced(function* (
  output: string,
  known: Knowledge,
): Effect.fn.Return<ReadonlyArray<Knowledge>, never, Contents> {
  if (known.seen.length === 0 && known.open === undefined) return [known];
  const contents = yield* Contents;
  const now = yield* Effect.orElseSucceed(contents.now(known.path), () => undefined);
  const bytes = now?.id === known.id ? now.bytes : yield* contents.recall(known.id);
  if (bytes === undefined) return [];
  const lines = outputLines(output);
  const byName = linesByName(lines, new Set(namesInOutput(lines)));
  const ofFile = [...byName].flatMap(([name, own]) => (known.path.endsWith(baseName(name)) ? [own] : []));
  const shown = linesShown(fromBytes(bytes), [lines, ...ofFile].map(printout));
  const within = (ranges: ReadonlyArray<Range>, others: ReadonlyArray<Range>): ReadonlyArray<Range> =>
    without(ranges, without(ranges, others));
  // The diff in a refusal counts only as a whole.
  if (known.from !== undefined) return without(known.seen, shown.seen).length === 0 ? [known] : [];
  const open = known.open && within([...known.seen, ...known.open], [...shown.seen, ...shown.open]);
  return [{ ...known, seen: within(known.seen, shown.seen), ...(open && { open }) }];
});
