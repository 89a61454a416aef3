import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Struct from "effect/Struct";
import { difference } from "../../domain/freshness/difference.ts";
import { addsKnowledge, judge, type Knowledge, type KnownAt } from "../../domain/freshness/knowledge.ts";
import { changedRefusal, hugeRefusal, partialRefusal, unreadRefusal } from "../../domain/freshness/refusals.ts";
import { countLines } from "../../domain/freshness/shown.ts";
import { fromBytes } from "../../domain/text/text.ts";
import { type NumberedCall, type ToolResult, writtenTarget } from "../../domain/call/tool-call.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import { Host } from "../session/host.ts";
import { ModelContext } from "../session/model-context.ts";
import { type FileError, Files } from "../ports/files.ts";
import type { Hasher } from "../ports/hasher.ts";
import { Project } from "../project/project.ts";
import { Contents } from "./contents.ts";
import { type Baseline, type Observation, observe } from "./observe.ts";

export interface Learned {
  /** To be kept with the call's result. */
  readonly knowledge: ReadonlyArray<Knowledge>;
  /** The model did not know all of it before. */
  readonly isNews: boolean;
}

/** The ledger of what the model knows of files. It is kept even while the check is switched off. */
export class Freshness extends Context.Service<
  Freshness,
  {
    baseline(call: NumberedCall): Effect.Effect<Baseline, FileError>;
    /** The refusal of a call that would change a file which the model does not know. */
    check(call: NumberedCall, baseline: Baseline): Effect.Effect<(Learned & { readonly reason: string }) | undefined>;
    learn(call: NumberedCall, baseline: Baseline, result: ToolResult): Effect.Effect<Learned, FileError>;
    /** The id of a file's content, and whether the model knows that content or is about to. */
    state(path: string): Effect.Effect<{ readonly id: string; readonly isKnown: boolean } | undefined, FileError>;
    /** The model's context now holds all results so far. */
    beginTurn(): void;
    summary(): string;
  }
>()("pi-belay/Freshness") {
  static readonly layer: Layer.Layer<Freshness, never, Checkpoints | Files | Hasher | ModelContext | Project> =
    Layer.effect(
      Freshness,
      Effect.suspend(() => make),
    ).pipe(Layer.provide(Contents.layer));
}

const make = Effect.gen(function* () {
  const checkpoints = yield* Checkpoints;
  const context = yield* ModelContext;
  const files = yield* Files;
  const host = yield* Host;
  const project = yield* Project;
  const contents = yield* Contents;
  const services = Context.make(Contents, contents).pipe(Context.add(Files, files));
  /** What the calls of the current message have taught, each with the script that it counts in. */
  let recent: Array<Observation & KnownAt & { readonly script: string | undefined }> = [];

  const counts = { checked: 0, blocked: 0 };

  /** `known` may be relied on now; `coming` adds the results that the model has not had a turn to see. */
  const knowledgeFor = (
    path: string,
    script: string | undefined,
  ): Record<"known" | "coming", ReadonlyArray<KnownAt>> => {
    const earlier = context.knowledgeOf(path);
    const fresh = recent.filter((known) => known.path === path && (known.script ?? script) === script);
    const usable = fresh.filter((known) => known.isOwn || known.script !== undefined);
    return { known: [...earlier, ...usable], coming: [...earlier, ...fresh] };
  };

  const record = (call: NumberedCall, observations: ReadonlyArray<Observation>): Learned => {
    const script = call.parentId;
    const isNews = observations.some(
      (seen) => !seen.isOwn && addsKnowledge(knowledgeFor(seen.path, script).coming, seen),
    );
    recent.push(...observations.map((observation) => ({ ...observation, call: call.number, script })));
    if (script !== undefined) return { knowledge: [], isNews: false };
    return { knowledge: observations.map((observation) => Struct.omit(observation, ["isOwn"])), isNews };
  };

  const check = Effect.fnUntraced(function* (call: NumberedCall, { content }: Baseline) {
    const path = writtenTarget(call.action)?.path;
    if (path === undefined || content === undefined) return undefined;
    const { id, bytes } = content;
    const file = project.show(path);
    const refuse = (reason: string, shown: ReadonlyArray<Observation> = []): Learned & { reason: string } => {
      counts.blocked++;
      return { reason, ...record(call, shown) };
    };
    counts.checked++;
    const isWrite = call.action._tag === "Write";
    if (isWrite && bytes === undefined) return refuse(hugeRefusal(file, host.isPi));

    const { known, coming } = knowledgeFor(path, call.parentId);
    const verdict = judge(known, id, isWrite && bytes !== undefined ? countLines(bytes) : 0);
    const isOnItsWay = coming.at(-1)?.id === id;
    switch (verdict._tag) {
      case "Fresh":
        return undefined;
      case "Unread":
        return refuse(unreadRefusal(file, isOnItsWay));
      case "Partial":
        return refuse(partialRefusal(file, verdict.unread, host.isPi));
      case "Changed": {
        if (host.refusesStaleFiles === true) return undefined;
        const last = verdict.known;
        if (isOnItsWay) return refuse(changedRefusal(file, last.call, "on its way"));
        const before = contents.recall(last.id) ?? (yield* checkpoints.content(last.id));
        const change = before && bytes && difference(fromBytes(before), fromBytes(bytes));
        const diff = change?.small();
        if (change === undefined || diff === undefined) return refuse(changedRefusal(file, last.call, undefined));
        const shown = { path, id, seen: change.added, from: { id: last.id, splices: change.splices }, isOwn: false };
        return refuse(changedRefusal(file, last.call, { diff }), [shown]);
      }
    }
  });

  return Freshness.of({
    check,
    baseline: ({ action }) => {
      if (action._tag === "Read") {
        return Effect.match(files.stat(action.path), { onSuccess: (info) => ({ info }), onFailure: () => ({}) });
      }
      const target = writtenTarget(action);
      return target === undefined
        ? Effect.succeed({})
        : Effect.map(contents.now(target.path), (content) => ({ content }));
    },
    learn: (call, baseline, result) =>
      observe(call, baseline, result).pipe(
        Effect.map((seen) => record(call, seen)),
        Effect.provideContext(services),
      ),
    state: (path) =>
      Effect.map(
        contents.now(path),
        (now) => now && { id: now.id, isKnown: knowledgeFor(path, undefined).coming.at(-1)?.id === now.id },
      ),
    beginTurn: () => {
      recent = [];
    },
    summary: () => `${counts.checked} checked, ${counts.blocked} blocked`,
  });
});
