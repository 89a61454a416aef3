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
import { isKnowledge } from "../../domain/freshness/knowledge.ts";
import { type FileError, Files } from "../ports/files.ts";
import { peek } from "../project/peek.ts";
import { Settings } from "../project/settings.ts";
import { type CheckedCall, checkExisting, checkMissing, type CheckNeeds, knowledgeOfTwin } from "./check.ts";
import { Contents, contentsLayer } from "./contents.ts";
import { type Learned, Ledger, ledgerLayer } from "./ledger.ts";
import { attachedTo, type FileAtCallStart, editedPath, observe, type ObserveNeeds } from "./observe.ts";
import { watch } from "./own-changes.ts";
import { stillShownBy } from "./printed.ts";
import { providerOf } from "../ports/provider.ts";

/** The ledger of what the model knows of files. It is kept even while the check is switched off. */
export class Freshness extends Context.Service<
  Freshness,
  {
    baseline(call: NumberedCall): Effect.Effect<FileAtCallStart, FileError>;
    /** The refusal of a call that would change a file which the model does not know. */
    check(
      call: CheckedCall,
      baseline: FileAtCallStart,
    ): Effect.Effect<(Learned & { readonly reason: string }) | undefined, FileError>;
    /** `recorded` is what checkpoints saw the call change. */
    learn(
      call: NumberedCall,
      baseline: FileAtCallStart,
      result: ToolResult,
      recorded: ReadonlyArray<ContentChange>,
    ): Effect.Effect<Learned, FileError>;
    /** For a result that was masked or cut after `learn`: its mark without the lines that `text` no longer shows. */
    narrow(mark: Mark, text: string): Effect.Effect<Mark>;
    /** The mark of a prompt that has files attached. */
    markOfPrompt(prompt: string): Effect.Effect<Mark | undefined>;
    /** The id of a file's content, and whether the model may edit all of that content or is about to. */
    state(path: string): Effect.Effect<{ readonly id: string; readonly isKnown: boolean } | undefined, FileError>;
    /** The model's context now holds all results so far. */
    beginTurn(): void;
    summary(): string;
  }
>()("pi-belay/Freshness") {}

const make = Effect.gen(function* () {
  const contents = yield* Contents;
  const files = yield* Files;

  const ledger = yield* Ledger;
  const { strict } = (yield* Settings).config.freshness;

  const provided = yield* providerOf<CheckNeeds | ObserveNeeds>();
  const counts = { checked: 0, blocked: 0 };

  return Freshness.of({
    baseline: Effect.fnUntraced(function* (call) {
      const { action } = call;
      if (action._tag === "Read") return { info: yield* peek(files, action.path) };
      const target = writtenTarget(action);
      const content = target && (yield* contents.now(target.path));
      const twins = content && !strict ? yield* provided(knowledgeOfTwin(call, target.path, content)) : [];
      const ofTwin = ledger.record(call, twins).knowledge;
      const known = target === undefined ? [] : ledger.known(target.path, call);
      const isLimited = content !== undefined && known.at(-1)?.id === content.id && !isAllOpen(known, content.id);
      const isWatched = action._tag === "Patch" || (mayChangeAnything(call) && editedPath(call) === undefined);
      return { content, isLimited, ofTwin, watched: isWatched ? yield* provided(watch(call)) : undefined };
    }),
    check: Effect.fnUntraced(function* (call, { content }) {
      const target = writtenTarget(call.action);
      if (target === undefined) return undefined;
      const refusal = yield* provided(content ? checkExisting(call, target, content) : checkMissing(call, target.path));
      if (content !== undefined || refusal !== undefined) counts.checked++;
      if (refusal === undefined) return undefined;
      counts.blocked++;
      return { reason: refusal.reason, ...ledger.record(call, refusal.tells === undefined ? [] : [refusal.tells]) };
    }),
    learn: Effect.fnUntraced(function* (call, baseline, result, recorded) {
      const { knowledge, isNews } = ledger.record(call, yield* provided(observe(call, baseline, result, recorded)));
      return { knowledge: [...(baseline.ofTwin ?? []), ...knowledge], isNews };
    }),
    narrow: Effect.fnUntraced(function* ({ call, files: known = [], rules = [] }, text) {
      const left = yield* Effect.forEach(known.filter(isKnowledge), (one) =>
        ledger.isFromText(call ?? 0, one) ? provided(stillShownBy(text, one)) : Effect.succeed([one]),
      );
      return makeMark(call, left.flat(), rules);
    }),
    markOfPrompt: Effect.fnUntraced(function* (prompt) {
      const knowledge = (yield* provided(attachedTo(prompt))).map((observation) => Struct.omit(observation, ["isOwn"]));
      return knowledge.length === 0 ? undefined : makeMark(undefined, knowledge, []);
    }),
    state: Effect.fnUntraced(function* (path) {
      const now = yield* contents.now(path);
      return now && { id: now.id, isKnown: isAllOpen(ledger.coming(path, {}), now.id) };
    }),
    beginTurn: () => ledger.beginTurn(),
    summary: () => `${counts.checked} checked, ${counts.blocked} blocked`,
  });
});

export const freshnessLayer = Layer.effect(Freshness, make).pipe(Layer.provide([contentsLayer, ledgerLayer]));
