// Follows known files through what the agent's own command does to them: changes, moves and removals.
import * as Effect from "effect/Effect";
import type { ContentChange, NumberedCall } from "../../domain/call/tool-call.ts";
import { splicesBetween } from "../../domain/freshness/difference.ts";
import { GONE, type Origin } from "../../domain/freshness/knowledge.ts";
import { baseName, child, isWithin, parent } from "../../domain/paths/paths.ts";
import { fromBytes } from "../../domain/text/text.ts";
import { Files } from "../ports/files.ts";
import { realOrSame } from "../project/peek.ts";
import { Settings } from "../project/settings.ts";
import { Contents } from "./contents.ts";
import { Ledger, type Observation } from "./ledger.ts";

/** So many of the files heard of last are watched. Changes to older ones show only in the checkpoints' record. */
const MOST_RECENT_FILES = 64;
const MOST_NAMED_PATHS = 256;
/** A longer list would weigh on the session file, and little of such a file is left alone. */
const MOST_SPLICES = 2000;

/** The known files that were as the model knew them when a call began. */
export interface Watched {
  readonly paths: ReadonlyArray<string>;
  readonly moves: ReadonlyArray<{ readonly from: string; readonly to: string | undefined }>;
}

type Needs = Contents | Files | Ledger | Settings;

/** A move takes a link itself, not its target. */
const entryAt = (files: Files["Service"], path: string): Effect.Effect<string> =>
  Effect.map(realOrSame(files, parent(path)), (directory) => child(directory, baseName(path)));

interface CommandFootprint {
  readonly moves: Watched["moves"];
  readonly written: ReadonlyArray<string>;
  /** Whatever else changes while the call runs is somebody else's doing. */
  readonly isConfined: boolean;
}

function reachOf({ action }: NumberedCall): CommandFootprint {
  if (action._tag === "Shell") {
    const { moves, writes, confined } = action.script;
    const written = writes.map(({ path }) => path);
    return { moves, written, isConfined: confined && written.length <= MOST_NAMED_PATHS };
  }
  if (action._tag !== "Patch") return { moves: [], written: [], isConfined: false };
  return {
    moves: action.steps.flatMap((step) => (step._tag === "Move" ? [{ from: step.path, to: step.to.path }] : [])),
    written: action.steps.flatMap(({ _tag, path }) => (_tag === "Move" || _tag === "Remove" ? [path] : [])),
    isConfined: true,
  };
}

export const watch = Effect.fnUntraced(function* (call: NumberedCall): Effect.fn.Return<Watched, never, Needs> {
  const files = yield* Files;
  const ledger = yield* Ledger;
  const known = ledger.paths();
  if (known.length === 0) return { paths: [], moves: [] };
  const reach = reachOf(call);
  const moves = yield* Effect.forEach(reach.moves.slice(0, MOST_NAMED_PATHS), ({ from, to }) =>
    Effect.all({ from: entryAt(files, from), to: to === undefined ? Effect.undefined : entryAt(files, to) }),
  );
  const written = yield* Effect.forEach(reach.written.slice(0, MOST_NAMED_PATHS), (path) => realOrSame(files, path));
  const named = known.filter((path) => written.some((top) => isWithin(top, path)));
  const likely = [...new Set([...named, ...(reach.isConfined ? [] : known.slice(-MOST_RECENT_FILES))])];
  const ids = yield* (yield* Contents).ids(likely);
  return { paths: likely.filter((path, index) => ledger.latestId(path, call) === ids[index]), moves };
});

const originOf = Effect.fnUntraced(function* (id: string, newId: string) {
  if (id === newId || id === GONE) return { id, splices: [], unseen: true } satisfies Origin;
  const contents = yield* Contents;
  const [before, after] = [yield* contents.recall(id), yield* contents.recall(newId)];
  const splices = before && after && splicesBetween(fromBytes(before), fromBytes(after));
  return splices && splices.length <= MOST_SPLICES ? ({ id, splices, unseen: true } satisfies Origin) : undefined;
});

/** `recorded` is what checkpoints saw change, if they looked. */
export const ownChanges = Effect.fnUntraced(function* (
  call: NumberedCall,
  { paths, moves }: Watched,
  recorded: ReadonlyArray<ContentChange>,
): Effect.fn.Return<ReadonlyArray<Observation>, never, Needs> {
  const contents = yield* Contents;
  const ledger = yield* Ledger;
  const { strict } = (yield* Settings).config.freshness;
  const knownId = (path: string): string | undefined => ledger.latestId(path, call);
  const { isConfined } = reachOf(call);
  const alsoChanged = isConfined ? [] : recorded.filter(({ path, before }) => before && before === knownId(path));
  const watched = [...new Set([...paths, ...alsoChanged.map(({ path }) => path)])];
  const ids = yield* contents.ids(watched);
  /** By path. A file that was moved there takes the place of what the path held. */
  const found = new Map<string, Observation>();

  for (const [index, path] of watched.entries()) {
    const [was, id] = [knownId(path), ids[index]];
    if (was === undefined || id === undefined || id === was) continue;
    const from = id === GONE || strict ? undefined : yield* originOf(was, id);
    if (id === GONE && !found.has(path)) found.set(path, { path, id, seen: [], isOwn: true });
    if (from !== undefined && !found.has(path)) found.set(path, { path, id, seen: [], open: [], from, isOwn: true });
    if (was === GONE || strict) continue;

    const plainly = moves.reduce(
      (at, move) => (move.to !== undefined && isWithin(move.from, at) ? move.to + at.slice(move.from.length) : at),
      path,
    );
    const arrival = id === GONE ? recorded.find(({ before, after }) => after === was && before !== was) : undefined;
    const to = plainly === path ? arrival?.path : plainly;
    const [arrivedId = GONE] = to === undefined ? [] : yield* contents.ids([to]);
    const origin = arrivedId === GONE ? undefined : yield* originOf(was, arrivedId);
    if (to === undefined || origin === undefined) continue;
    found.set(to, { path: to, id: arrivedId, seen: [], open: [], from: { ...origin, path }, isOwn: true });
  }
  return [...found.values()];
});
