import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Struct from "effect/Struct";
import { makeMark, type Mark } from "../../domain/call/mark.ts";
import {
  type ContentChange,
  mayChangeAnything,
  type NumberedCall,
  type ToolResult,
  writtenTarget,
} from "../../domain/call/tool-call.ts";
import { isAllOpen } from "../../domain/freshness/judge.ts";
import { damageNotices } from "../../domain/freshness/refusals.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import { Environment } from "../ports/environment.ts";
import { type FileError, Files } from "../ports/files.ts";
import type { Hasher } from "../ports/hasher.ts";
import { User } from "../ports/user.ts";
import { Project } from "../project/project.ts";
import { Settings } from "../project/settings.ts";
import { Host } from "../session/host.ts";
import type { ModelContext } from "../session/model-context.ts";
import { type CheckedCall, checkExisting, checkMissing } from "./check.ts";
import { Contents } from "./contents.ts";
import { type Learned, Ledger } from "./ledger.ts";
import { attachedTo, type Baseline, editedPath, observe, type ObserveNeeds } from "./observe.ts";
import { watch } from "./own-changes.ts";

export type { Learned };

/** The ledger of what the model knows of files. It is kept even while the check is switched off. */
export class Freshness extends Context.Service<
  Freshness,
  {
    baseline(call: NumberedCall): Effect.Effect<Baseline, FileError>;
    /** The refusal of a call that would change a file which the model does not know. */
    check(call: CheckedCall, baseline: Baseline): Effect.Effect<(Learned & { readonly reason: string }) | undefined>;
    /** `recorded` is what checkpoints saw the call change. A `notice` is for the model; the user has been told. */
    learn(
      call: NumberedCall,
      baseline: Baseline,
      result: ToolResult,
      recorded: ReadonlyArray<ContentChange>,
    ): Effect.Effect<Learned & { readonly notice?: string }, FileError>;
    /** The mark of a prompt that has files attached. */
    markOfPrompt(prompt: string): Effect.Effect<Mark | undefined>;
    /** The id of a file's content, and whether the model may edit all of that content or is about to. */
    state(path: string): Effect.Effect<{ readonly id: string; readonly isKnown: boolean } | undefined, FileError>;
    /** The model's context now holds all results so far. */
    beginTurn(): void;
    summary(): string;
  }
>()("pi-belay/Freshness") {
  static readonly layer: Layer.Layer<
    Freshness,
    never,
    Checkpoints | Environment | Files | Hasher | ModelContext | Project | Settings | User
  > = Layer.effect(
    Freshness,
    Effect.suspend(() => make),
  ).pipe(Layer.provide([Contents.layer, Ledger.layer]));
}

const make = Effect.gen(function* () {
  const contents = yield* Contents;
  const files = yield* Files;
  const host = yield* Host;
  const ledger = yield* Ledger;
  const project = yield* Project;
  const settings = yield* Settings;
  const user = yield* User;
  // Only these: the tracer and the parent span stay those of the caller.
  const needed = Context.pick(Checkpoints, Contents, Environment, Files, Ledger, Project, Settings);
  const provided = Effect.provideContext(needed(yield* Effect.context<Checkpoints | ObserveNeeds>()));
  const counts = { checked: 0, blocked: 0 };

  return Freshness.of({
    baseline: Effect.fnUntraced(function* (call) {
      const { action } = call;
      if (action._tag === "Read")
        return { info: yield* Effect.orElseSucceed(files.stat(action.path), () => undefined) };
      const target = writtenTarget(action);
      const content = target && (yield* contents.now(target.path));
      const known = target === undefined ? [] : ledger.known(target.path, call);
      const isLimited = content !== undefined && known.at(-1)?.id === content.id && !isAllOpen(known, content.id);
      const isWatched = action._tag === "Patch" || (mayChangeAnything(call) && editedPath(call) === undefined);
      return { content, isLimited, watched: isWatched ? yield* provided(watch(call)) : undefined };
    }),
    check: Effect.fnUntraced(function* (call, { content }) {
      const path = writtenTarget(call.action)?.path;
      if (path === undefined) return undefined;
      const refusal = yield* provided(content ? checkExisting(call, path, content, host) : checkMissing(call, path));
      if (content !== undefined || refusal !== undefined) counts.checked++;
      if (refusal === undefined) return undefined;
      counts.blocked++;
      return { reason: refusal.reason, ...ledger.record(call, refusal.tells === undefined ? [] : [refusal.tells]) };
    }),
    learn: Effect.fnUntraced(function* (call, baseline, result, recorded) {
      const { observations, damaged = [] } = yield* provided(observe(call, baseline, result, recorded));
      const learned = ledger.record(call, observations);
      const path = editedPath(call);
      if (path === undefined || damaged.length === 0 || !settings.isOn("freshness")) return learned;
      const notices = damageNotices(project.show(path), damaged, settings.isOn("snapshots"));
      yield* user.warn(notices.user);
      return { ...learned, notice: notices.model };
    }),
    markOfPrompt: (prompt) =>
      Effect.map(provided(attachedTo(prompt)), (attached) => {
        const knowledge = attached.map((observation) => Struct.omit(observation, ["isOwn"]));
        return knowledge.length === 0 ? undefined : makeMark(undefined, knowledge, []);
      }),
    state: (path) =>
      Effect.map(
        contents.now(path),
        (now) => now && { id: now.id, isKnown: isAllOpen(ledger.coming(path, {}), now.id) },
      ),
    beginTurn: () => ledger.beginTurn(),
    summary: () => `${counts.checked} checked, ${counts.blocked} blocked`,
  });
});
