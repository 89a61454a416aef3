// A file as it was before a run.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { lookUp, WHOLE_PROJECT } from "../../../domain/checkpoints/conversation.ts";
import { type PathChange, UNCAPTURED } from "../../../domain/checkpoints/entry.ts";
import type { HistoryEntry } from "../../../domain/checkpoints/store/history.ts";
import { oneLine } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import { Observer } from "../record/observer.ts";
import { stored } from "../store/store.ts";
import type { ReportNeeds } from "./reports.ts";
import { pathsMeantBy } from "./typed-paths.ts";
import { Project } from "../../project/project.ts";
import { wholeHistory } from "../store/journals.ts";

/** What the run did not change is in its baseline. */
const inBaseline = Effect.fnUntraced(function* (
  entry: HistoryEntry | undefined,
  paths: ReadonlyArray<string>,
): Effect.fn.Return<ReadonlyArray<PathChange>, never, Observer> {
  if (entry?._tag !== "Run" || entry.baseline === undefined) return [];
  const observer = yield* Observer;
  if (!(yield* observer.look)) yield* observer.survey(undefined);
  return (yield* Effect.orElseSucceed(observer.scanner("compare", entry.baseline.tree, paths), () => [])) ?? [];
});

/** The failure says why there are no bytes. */
export const contentBefore = Effect.fnUntraced(function* (
  target: string,
  typed: string,
): Effect.fn.Return<Result.Result<Uint8Array, string>, Fault, ReportNeeds> {
  const history = yield* wholeHistory;
  const found = lookUp(history, WHOLE_PROJECT, target, (yield* Project).commands);
  if (Result.isFailure(found)) return Result.fail(found.failure);
  const { entries, what } = found.success;
  const paths = yield* pathsMeantBy([typed], history);
  const among = (changes: ReadonlyArray<PathChange>): PathChange | undefined => {
    const known = paths.flatMap((path) => changes.find((change) => change.path === path) ?? []);
    return known.find(({ before }) => before?.kind === "file") ?? known[0];
  };
  const change = among(entries.flatMap(({ changes }) => changes)) ?? among(yield* inBaseline(entries[0], paths));
  const refuse = (why: string): Result.Result<never, string> => Result.fail(`${oneLine(typed)}: ${why}`);
  if (change === undefined) return refuse(`${what} holds no copy of it`);
  const { before } = change;
  if (before === undefined) return refuse(`it was not there before ${what}`);
  if (before.kind === "uncaptured") return refuse(`it was not captured: ${UNCAPTURED[before.reason]}`);
  if (before.kind !== "file") return refuse(`it was a ${before.kind} before ${what}`);
  const bytes = yield* stored(before.id);
  return bytes === undefined ? refuse("its content is missing from the store") : Result.succeed(bytes);
});
