// Learns the facts of a change that only the disk can tell, where the answer depends on them.
import * as Effect from "effect/Effect";
import { databaseFiles, hasDatabaseName, isFileLike } from "../../../domain/checkpoints/database.ts";
import { type FoundChange, LIVE_BYTES } from "../../../domain/checkpoints/entry.ts";
import { differsOnlyInLayout } from "../../../domain/checkpoints/record/layout.ts";
import { type ChangeFacts, dependsOn } from "../../../domain/checkpoints/record/whose.ts";
import { fromBytes } from "../../../domain/text/text.ts";
import { Hasher } from "../../ports/hasher.ts";
import { OpenFiles } from "../../ports/open-files.ts";
import { stored, type StoreNeeds } from "../store/store.ts";

export type InquiryNeeds = Hasher | OpenFiles | StoreNeeds;

/** Without a copy of both sides, a file that grew is taken for appended to. */
const isAppended = Effect.fnUntraced(function* ({ before, after }: FoundChange) {
  if (before?.kind !== "file" || after?.kind !== "file") return true;
  return (yield* Hasher).blobId((yield* stored(after.id))?.subarray(0, before.size) ?? "") === before.id;
});

const isLayoutOnly = Effect.fnUntraced(function* ({ before, after }: FoundChange) {
  if (before?.kind !== "file" || after?.kind !== "file" || before.id === after.id) return false;
  if (Math.max(before.size, after.size) > LIVE_BYTES) return false;
  const [old, now] = [yield* stored(before.id), yield* stored(after.id)];
  if (old === undefined || now === undefined || now.includes(0)) return false;
  return differsOnlyInLayout(fromBytes(old), fromBytes(now));
});

/** The files whose being open makes a change live data: for a database, any of its own. */
const filesOf = ({ path, database }: FoundChange): Array<string> =>
  database === undefined ? [path] : databaseFiles(path);

/** An ignored file may be a database under any name. */
const mayBeDatabase = ([{ path, database }, { isIgnored }]: readonly [FoundChange, ChangeFacts]): boolean =>
  isIgnored || database !== undefined || hasDatabaseName(path);

export const inquire = Effect.fnUntraced(function* (
  known: ReadonlyMap<FoundChange, ChangeFacts>,
): Effect.fn.Return<Map<FoundChange, ChangeFacts>, never, InquiryNeeds> {
  const facts = new Map(known);
  for (const [change, own] of facts) {
    if (change.hasGrown === true && dependsOn(own, "isNewOrAppended"))
      facts.set(change, { ...own, isNewOrAppended: yield* isAppended(change) });
  }

  const asked = [...facts].filter(([change, own]) => isFileLike(change.after) && dependsOn(own, "isHeldOpen"));
  const paths = [...new Set(asked.flatMap(([change]) => filesOf(change)))];
  const holders = yield* (yield* OpenFiles).holders(paths, { hasNoDatabase: !asked.some(mayBeDatabase) });
  const written = new Set(holders.flatMap(({ path, isWriting }) => (isWriting ? path : [])));
  for (const [change, own] of written.size === 0 ? [] : asked)
    facts.set(change, { ...own, isHeldOpen: filesOf(change).some((path) => written.has(path)) });

  for (const [change, own] of facts) {
    if (dependsOn(own, "isLayoutOnly")) facts.set(change, { ...own, isLayoutOnly: yield* isLayoutOnly(change) });
  }
  return facts;
});
