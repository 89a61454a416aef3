import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Struct from "effect/Struct";
import type { NumberedCall } from "../../domain/call/tool-call.ts";
import { addsKnowledge } from "../../domain/freshness/judge.ts";
import { GONE, type Knowledge, type KnownAt, throughMoves } from "../../domain/freshness/knowledge.ts";
import { Settings } from "../project/settings.ts";
import { ModelContext } from "../session/model-context.ts";

export interface Observation extends Knowledge {
  /** The model did it, so it need not wait for the result to know it. */
  readonly isOwn: boolean;
}

export interface Learned {
  /** To be kept with the call's result. */
  readonly knowledge: ReadonlyArray<Knowledge>;
  /** The model did not know all of it before. */
  readonly isNews: boolean;
}

/** Who asks. A script's calls know what its earlier calls have learned. */
type Asker = Pick<NumberedCall, "parentId">;

/** What the model knows of files: from its context, and from the calls of its current message. */
export class Ledger extends Context.Service<
  Ledger,
  {
    /** What may be relied on now. */
    known(path: string, asker: Asker): ReadonlyArray<KnownAt>;
    /** What `known` gives, and the results that the model has not had a turn to see. */
    coming(path: string, asker: Asker): ReadonlyArray<KnownAt>;
    /** The content that the last entry of `coming` tells of. */
    latestId(path: string, asker: Asker): string | undefined;
    /** The files that the model has heard of, the one heard of last at the end. */
    paths(): ReadonlyArray<string>;
    record(call: NumberedCall, observations: ReadonlyArray<Observation>): Learned;
    /** Whether the model has this knowledge, of a call of its current message, only from the text of the result. */
    isFromText(call: number, known: Knowledge): boolean;
    /** Whether a script of an earlier message found the file gone, since this knowledge of it. */
    wasMissedByScript(known: KnownAt): boolean;
    beginTurn(): void;
  }
>()("pi-belay/Ledger") {}

/** An observation of the current message. `script` is the id of the script whose call made it. */
type Recent = Observation & KnownAt & { readonly script: string | undefined };

const isFor = (known: Recent, path: string, { parentId }: Asker): boolean =>
  known.path === path && (known.script ?? parentId) === parentId;

const make = Effect.gen(function* () {
  const context = yield* ModelContext;
  const settings = yield* Settings;
  let recent: Array<Recent> = [];
  let steps = 0;
  /** By path, the call of a script that found the file gone. It leaves no mark, yet its retry must pass. */
  const missedByScripts = new Map<string, number>();

  const history = (path: string, asker: Asker, counts: (known: Recent) => boolean): ReadonlyArray<KnownAt> => {
    const all = throughMoves(path, (at) => [
      ...context.knowledgeOf(at),
      ...recent.filter((known) => isFor(known, at, asker) && counts(known)),
    ]);
    return settings.config.freshness.strict ? all.filter(({ open }) => open === undefined) : all;
  };
  const coming: Ledger["Service"]["coming"] = (path, asker) => history(path, asker, () => true);

  return Ledger.of({
    coming,
    latestId: (path, asker) =>
      (recent.findLast((known) => isFor(known, path, asker)) ?? context.knowledgeOf(path).at(-1))?.id,
    known: (path, asker) => history(path, asker, ({ isOwn, script }) => isOwn || script !== undefined),
    paths: () => [...new Set([...context.knownPaths(), ...recent.map(({ path }) => path)])],
    record: (call, observations) => {
      const script = call.parentId;
      const isNews = observations.some((seen) => !seen.isOwn && addsKnowledge(coming(seen.path, call), seen));
      const step = ++steps;
      recent.push(...observations.map((observation) => ({ ...observation, call: call.number, step, script })));
      if (script !== undefined) return { knowledge: [], isNews: false };
      return { knowledge: observations.map((observation) => Struct.omit(observation, ["isOwn"])), isNews };
    },
    isFromText: (call, { path, id }) =>
      !recent.some((known) => known.isOwn && known.call === call && known.path === path && known.id === id),
    wasMissedByScript: ({ path, call }) => (missedByScripts.get(path) ?? -1) > call,
    beginTurn: () => {
      for (const { path, id, call, script } of recent)
        if (script !== undefined && id === GONE) missedByScripts.set(path, call);
      recent = [];
    },
  });
});

export const ledgerLayer = Layer.effect(Ledger, make);
