// A file is known through any other with the same bytes, such as its copy or its twin in a new worktree.
import * as Effect from "effect/Effect";
import type { NumberedCall } from "../../domain/call/tool-call.ts";
import { type FreshnessVerdict, judge } from "../../domain/freshness/judge.ts";
import { countLines } from "../../domain/freshness/shown.ts";
import { type FileContent, Contents } from "./contents.ts";
import { Ledger, type Observation } from "./ledger.ts";

/** Ties the file at `path` to a twin that the model knows better, as if that had been moved there. */
export const knowledgeOfTwin = Effect.fnUntraced(function* (
  call: NumberedCall,
  path: string,
  { id, bytes }: FileContent,
): Effect.fn.Return<ReadonlyArray<Observation>, never, Contents | Ledger> {
  const ledger = yield* Ledger;
  if (bytes === undefined) return [];
  const lines = countLines(bytes);
  const verdictOn = (file: string): FreshnessVerdict["_tag"] =>
    judge(ledger.known(file, call), id, { _tag: "Write", lines })._tag;
  const own = verdictOn(path);
  // If the user has copied a known file over this one, the model must still hear of the change.
  if (own === "Fresh" || own === "Changed") return [];
  const alike = ledger.paths().filter((other) => other !== path && ledger.latestId(other, call) === id);
  const idsNow = yield* (yield* Contents).ids(alike);
  const twins = alike.filter((_, index) => idsNow[index] === id);
  const twin =
    twins.find((other) => verdictOn(other) === "Fresh") ??
    (own === "Unread" ? twins.find((other) => verdictOn(other) === "Partial") : undefined);
  if (twin === undefined) return [];
  return [{ path, id, seen: [], open: [], from: { id, splices: [], unseen: true, path: twin }, isOwn: true }];
});
