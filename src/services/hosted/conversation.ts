// One conversation of a host that cannot load the library, and sends it steps instead.
import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import { isMark, type Mark } from "../../domain/call/mark.ts";
import type { Conversation } from "../../domain/checkpoints/conversation.ts";
import type { Dialect } from "../../domain/host/dialect.ts";
import { conversationOf } from "../../domain/host/kept.ts";
import type { Answer, HostCall, Past, Step } from "../../domain/host/protocol.ts";
import { Lru } from "../../domain/lru.ts";
import type { Checkpoints } from "../checkpoints/checkpoints.ts";
import { Review } from "../checkpoints/review/review.ts";
import { Belay, Subagent } from "../pipeline/belay.ts";
import { afterCallAndTurn } from "../pipeline/without-turns.ts";
import { Environment } from "../ports/environment.ts";
import type { Dialogs } from "../ports/user.ts";
import { runCommand } from "./commands.ts";

const MOST_MARKS = 20_000;
/** For the checkpoint of a run whose start we have missed. */
const UNKNOWN_PROMPT = "(continued)";

export class Hosted extends Context.Service<
  Hosted,
  {
    /** `agent` names a subagent. `dialogs` are for a command's question. */
    take(step: Step, agent?: string, dialogs?: Dialogs): Effect.Effect<Answer>;
    /** No run and no call is under way. */
    isIdle(): boolean;
  }
>()("pi-belay/Hosted") {
  static layer(dialect: Dialect): Layer.Layer<Hosted, never, Belay | Checkpoints | Environment | Review> {
    return Layer.effect(Hosted, make(dialect));
  }
}

const make = Effect.fnUntraced(function* ({ describe }: Dialect) {
  const belay = yield* Belay;
  const environment = yield* Environment;
  const review = yield* Review;
  const provided = Effect.provideContext(yield* Effect.context<Checkpoints | Review>());
  const asMain = Effect.provideService(Subagent, undefined);
  const runs: Array<string> = [];
  const open = new Map<string, { readonly call: HostCall; readonly agent: string | undefined }>();
  /** The pipeline is quick where a mark is the same object as in the last turn. */
  const marks = new Lru<string, Mark>(MOST_MARKS);
  let past: Past = { kept: [], answeredAt: yield* Clock.currentTimeMillis };
  let hasBegun = false;
  let isMainAtWork = false;
  const isIdle = (): boolean => !isMainAtWork && open.size === 0;
  const keyOf = (id: string, agent: string | undefined): string => `${agent} ${id}`;

  const conversation = (): Conversation => conversationOf([...past.kept, ...runs]);
  const news = Effect.orElseSucceed(
    review.news(() => ({ ...conversation(), toldUntil: past.answeredAt })),
    () => undefined,
  );

  const readMark = (text: string): ReadonlyArray<Mark> => {
    const mark = marks.get(text) ?? Result.getOrUndefined(Result.try((): unknown => JSON.parse(text)));
    if (!isMark(mark)) return [];
    marks.set(text, mark);
    return [mark];
  };

  const beginRun = Effect.fnUntraced(function* (prompt: string) {
    hasBegun = true;
    const run = yield* asMain(belay.beginRun(prompt));
    if (run.id !== "") runs.push(run.id);
    return run;
  });

  const take = Effect.fnUntraced(function* (step: Step, agent?: string, dialogs?: Dialogs): Effect.fn.Return<Answer> {
    switch (step.step) {
      case "begin": {
        isMainAtWork ||= agent === undefined;
        const { sections } = yield* agent === undefined ? beginRun(step.prompt) : belay.beginRun(step.prompt);
        yield* belay.beginTurn();
        const tagged = Object.entries(sections).map(([tag, text]) => `<${tag}>\n${text}\n</${tag}>`);
        return { text: tagged.join("\n\n") || undefined, keep: runs.at(-1) };
      }
      case "turn":
        yield* belay.beginTurn(step.marks?.flatMap(readMark));
        if (agent !== undefined) return { isLooping: yield* belay.isLooping };
        past = step.past ?? past;
        return { isLooping: yield* belay.isLooping, note: yield* news };
      case "before": {
        const { call } = step;
        isMainAtWork ||= agent === undefined;
        open.set(keyOf(call.id, agent), { call, agent });
        if (!hasBegun) yield* beginRun(UNKNOWN_PROMPT);
        const verdict = yield* belay.beforeCall({ ...call, does: describe(step, environment) });
        if (verdict._tag === "Allow") return { replace: verdict.replace, keep: runs.at(-1) };
        open.delete(keyOf(call.id, agent));
        return { refusal: verdict.reason, mark: JSON.stringify(verdict.mark) };
      }
      case "after": {
        const { text, mark } = yield* afterCallAndTurn(belay, step.id, step.result);
        open.delete(keyOf(step.id, agent));
        return { text, mark: JSON.stringify(mark), keep: runs.at(-1) };
      }
      case "skip":
        yield* belay.skipCall(step.call);
        open.delete(keyOf(step.call.id, agent));
        return {};
      case "remind":
        return { text: yield* belay.reminder };
      case "end":
        isMainAtWork &&= agent !== undefined;
        for (const [key, left] of open) {
          if (left.agent !== agent) continue;
          open.delete(key);
          yield* belay.skipCall(left.call);
        }
        // A subagent may work on in the background, and the end of the run would close its calls too early.
        if (isIdle()) yield* asMain(belay.endRun);
        return {};
      case "command":
        if (open.size > 0) return { text: "The agent is still at work. Stop it or let it finish, then try again." };
        past = step.past;
        return yield* provided(runCommand(step, conversation(), dialogs));
    }
  });

  return Hosted.of({
    take: (step, agent, dialogs) => Effect.provideService(take(step, agent, dialogs), Subagent, agent),
    isIdle,
  });
});
