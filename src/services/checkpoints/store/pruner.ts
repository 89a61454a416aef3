// Drops old checkpoints, then the objects that nothing needs, and then the stores that nothing uses.
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import { child, parent } from "../../../domain/paths/paths.ts";
import { formatSize, oneLine, toBytes } from "../../../domain/text/text.ts";
import type { Journal, HistoryEntry } from "../../../domain/checkpoints/store/history.ts";
import {
  countFitting,
  entriesOf,
  GRACE_MS,
  essentialsOf,
  extrasOf,
  inUse,
  spentJournals,
  timeAfter,
} from "../../../domain/checkpoints/store/retention.ts";
import { DAY_MS, MB } from "../../../domain/limits.ts";
import { ownTurn } from "../../session/pauses.ts";
import { Files } from "../../ports/files.ts";
import type { Processes } from "../../ports/processes.ts";
import { Settings } from "../../project/settings.ts";
import { Warnings } from "../../session/warnings.ts";
import { Journals, historyOf } from "./journals.ts";
import { Observer } from "../record/observer.ts";
import { Store } from "./store.ts";
import { dropUnusedStores } from "./unused-stores.ts";
import { type ForgetNeeds, forgetNewlyExcluded } from "./forget.ts";
import { blobsOfMove } from "../../../domain/checkpoints/git/state.ts";
import { providerOf } from "../../ports/provider.ts";
import { textOrNone } from "../../project/peek.ts";

const HOUR_MS = 60 * 60 * 1000;

/** A sweep makes the next shell call wait, so within a run it needs a better reason. */
type Occasion = "at rest" | "in a run";

export class Pruner extends Context.Service<
  Pruner,
  {
    isDue(occasion: Occasion): boolean;
    tidyIfDue(occasion: Occasion): Effect.Effect<void>;
  }
>()("pi-belay/Pruner") {}

const decodeKnownTime = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.Struct({ trusted: Schema.Finite, doubted: Schema.optional(Schema.Finite) })),
);

const make = Effect.gen(function* () {
  const journals = yield* Journals;
  const { scanner } = yield* Observer;
  const store = yield* Store;
  const files = yield* Files;
  const warnings = yield* Warnings;
  const { keepDays, maxStoreMB } = (yield* Settings).config.checkpoints;
  const maxBytes = maxStoreMB * MB;
  const keepMs = keepDays * DAY_MS;
  const sweptFile = child(store.directory, "swept");
  const { growth } = store;
  let size = 0;
  let checkedAt = -Infinity;
  let isTidying = false;
  const intervalMs = Math.min(HOUR_MS, keepMs);
  const provided = yield* providerOf<ForgetNeeds | Processes>();
  const startedAt = journals.now();
  let othersCheckedAt = -Infinity;

  /** The number of records in each journal whose writer has ended. One that we cannot ask counts as live for a day. */
  const endedAmong = Effect.fnUntraced(function* (all: ReadonlyArray<Journal>, now: number) {
    const ended = new Map<string, number>();
    for (const journal of all) {
      const isLive = (yield* journals.isLive(journal)) ?? (journal.records.at(-1)?.at ?? now) > now - DAY_MS;
      if (!isLive) ended.set(journal.name, journal.records.length);
    }
    return ended;
  });

  const readAll = Effect.tap(Effect.andThen(ownTurn, journals.readAll), ownTurn);

  /** Sorts out which journals may still grow, and which entries are younger than `since` or still under way. */
  const sort = Effect.fnUntraced(function* (all: ReadonlyArray<Journal>, ended: Map<string, number>, since: number) {
    const live = new Set(all.filter(({ name, records }) => ended.get(name) !== records.length).map(({ name }) => name));
    const history = yield* historyOf(all);
    const entries = entriesOf(history);
    const isUnderWay = (entry: HistoryEntry): boolean => !entry.finished && live.has(entry.journal);
    const young = entries.filter((entry) => entry.at > since || isUnderWay(entry));
    return { live, entries, isUnderWay, young, quiet: [...history.quietRuns.values()].filter(({ at }) => at > since) };
  });

  /** The latest time that can be trusted. All stores share the file, since a pi drops those of other projects too. */
  const trustedNow = Effect.gen(function* () {
    const file = child(parent(store.directory), "clock.json");
    const next = timeAfter(Option.getOrUndefined(decodeKnownTime(yield* textOrNone(files, file))), journals.now());
    yield* Effect.ignore(files.write(file, toBytes(JSON.stringify(next)), { mode: 0o600 }));
    return next.trusted;
  });

  /** One round of pruning. It gives whether it dropped a checkpoint. */
  const tidy = Effect.gen(function* () {
    const now = journals.now();
    growth.bytes = 0;
    checkedAt = now;
    if ((yield* store.openExisting) === undefined) return false;
    yield* provided(forgetNewlyExcluded(startedAt));
    const first = yield* readAll;
    const ended = yield* endedAmong(first, now);
    const since = (yield* trustedNow) - keepMs;
    const found = yield* sort(first, ended, since);
    const sweptAt = yield* textOrNone(files, sweptFile);
    const noteSwept = files.write(sweptFile, toBytes(String(now)), { mode: 0o600 });
    if (sweptAt === undefined) yield* noteSwept;
    size = yield* store.size;
    const isAllYoung = found.young.length === found.entries.length;
    if (isAllYoung && size <= maxBytes && Number(sweptAt ?? now) > now - DAY_MS) return false;

    // A process may have recorded a whole run between our reading its journal and our finding that it has ended.
    const all = yield* readAll;
    const { live, entries, isUnderWay, young, quiet } = yield* sort(all, ended, since);
    const { retained, horizon } = inUse(all, live, now);
    const essentials = young.map(essentialsOf);
    const extras = [...young, ...quiet].sort((a, b) => b.at - a.at).map(extrasOf);
    const isFull = size > maxBytes;
    const [used = 0, ...weights] = isFull ? yield* scanner("weigh", [retained, ...essentials, ...extras]) : [];
    const fitting = isFull ? countFitting(used, weights, maxBytes) : Infinity;
    const kept = new Set(young.filter((entry, index) => index < fitting || isUnderWay(entry)));
    if (used > maxBytes) {
      const text = `This project alone takes ${formatSize(used)} in the checkpoint store, which is over checkpoints.maxStoreMB (${maxStoreMB}). Raise that, or list large files under checkpoints.exclude.`;
      yield* warnings.once(text, "project over maxStoreMB");
    }
    // The record comes first, so that no listed checkpoint lacks its objects.
    for (const entry of entries.toReversed()) {
      if (!kept.has(entry)) yield* journals.noteDropped(entry.id, entry._tag === "Undo" ? entry.number : undefined);
    }
    for (const name of spentJournals(all, live, [...kept, ...quiet])) yield* Effect.ignore(journals.remove(name));
    const fittingExtras = extras.slice(0, Math.max(0, fitting - young.length));
    const ofGit = quiet.map(({ git }) => ({ blobs: git.flatMap(blobsOfMove), trees: [] }));
    yield* scanner("sweep", [retained, ...Array.from(kept, essentialsOf), ...fittingExtras, ...ofGit], horizon);
    yield* noteSwept;
    size = yield* store.size;
    return kept.size < entries.length;
  });

  const isDue = (occasion: Occasion): boolean => {
    if (isTidying) return false;
    const isFull = size + growth.bytes > maxBytes;
    if (occasion === "in a run") return isFull && growth.bytes > maxBytes / 4;
    return (isFull && growth.bytes > 0) || journals.now() - checkedAt > intervalMs;
  };

  return Pruner.of({
    isDue,
    tidyIfDue: Effect.fnUntraced(function* (occasion) {
      if (!isDue(occasion)) return;
      isTidying = true;
      const untilTidy = Effect.gen(function* () {
        const hasDropped = yield* tidy;
        if (size + growth.bytes <= maxBytes || !(hasDropped || growth.bytes > 0)) return;
        // What was just written is spared, so a store that is still too large gets a second sweep.
        yield* Effect.sleep(GRACE_MS);
        yield* tidy;
      });
      yield* untilTidy.pipe(
        Effect.catch((fault) =>
          fault._tag === "FileError"
            ? store.complain(fault)
            : warnings.once(`Old checkpoints could not be pruned: ${oneLine(fault.message)}`, "checkpoint pruning"),
        ),
        Effect.ensuring(Effect.sync(() => (isTidying = false))),
      );
      if (occasion === "in a run" || journals.now() - othersCheckedAt < intervalMs) return;
      othersCheckedAt = journals.now();
      yield* provided(dropUnusedStores(store.directory, yield* trustedNow));
    }),
  });
});

export const prunerLayer = Layer.effect(Pruner, make);
