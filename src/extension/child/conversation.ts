// One conversation of a host that cannot load the library, and sends it steps instead.
import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import { type Conversation, isMark, type Mark } from "../../domain/index.ts";
import { Belay, Commands, type Dialogs, HostEvents, Subagent } from "../../services/index.ts";
import { surroundingsOf } from "../surroundings.ts";
import { COMMAND_PREFIX, type HostDialect } from "./dialect.ts";
import type { StepAnswer, HostCall, KeptPast, HostStep } from "./protocol.ts";

const MOST_MARKS = 20_000;
/** For the checkpoint of a run whose start we have missed. */
const UNKNOWN_PROMPT = "(continued)";
/** A host keeps an undo as its id after this, and a run as its bare id. Every later release must read both. */
const UNDO = "undo:";

export function keptConversation(kept: Iterable<string>): Conversation {
  const all = [...new Set(kept)];
  return {
    runs: all.filter((id) => !id.startsWith(UNDO)),
    undos: all.filter((id) => id.startsWith(UNDO)).map((id) => id.slice(UNDO.length)),
  };
}

export class Hosted extends Context.Service<
  Hosted,
  {
    /** `agent` names a subagent. `dialogs` are for a command's question. */
    take(step: HostStep, agent?: string, dialogs?: Dialogs): Effect.Effect<StepAnswer>;
    /** No run and no call is under way. */
    isIdle(): boolean;
  }
>()("pi-belay/Hosted") {}

const make = Effect.fnUntraced(function* ({ describe }: HostDialect, root: string) {
  const [belay, commands, events] = [yield* Belay, yield* Commands, yield* HostEvents];
  const surroundings = surroundingsOf(root);
  const asMain = Effect.provideService(Subagent, undefined);
  const runs: Array<string> = [];
  const open = new Map<string, { readonly call: HostCall; readonly agent: string | undefined }>();
  /** The pipeline is quick where a mark is the same object as in the last turn. */
  const marks = new Map<string, Mark>();
  let past: KeptPast = { kept: [], answeredAt: yield* Clock.currentTimeMillis };
  let hasBegun = false;
  let isMainAtWork = false;
  const isIdle = (): boolean => !isMainAtWork && open.size === 0;
  const keyOf = (id: string, agent: string | undefined): string => `${agent} ${id}`;

  const conversation = (): Conversation => keptConversation([...past.kept, ...runs]);
  const news = events.news(() => ({ ...conversation(), toldUntil: past.answeredAt }));

  const readMark = (text: string): ReadonlyArray<Mark> => {
    const mark = marks.get(text) ?? Result.getOrUndefined(Result.try((): unknown => JSON.parse(text)));
    if (!isMark(mark)) return [];
    if (marks.size >= MOST_MARKS) marks.clear();
    marks.set(text, mark);
    return [mark];
  };

  const beginRun = Effect.fnUntraced(function* (prompt: string) {
    hasBegun = true;
    const run = yield* asMain(belay.beginRun(prompt));
    if (run.id !== "") runs.push(run.id);
    return run;
  });

  const runCommand = Effect.fnUntraced(function* (
    { name, text }: Extract<HostStep, { step: "command" }>,
    dialogs?: Dialogs,
  ) {
    let undone: StepAnswer = {};
    const { problems = [], lines } = yield* commands.run(name.slice(COMMAND_PREFIX.length), text, {
      conversation,
      confirm: dialogs && ((title, preview) => dialogs.confirm({ title, lines: preview, seconds: Infinity })),
      keepUndo: (id, note) => void (undone = { keep: UNDO + id, note }),
    });
    return { ...undone, text: [...problems, ...lines].join("\n") };
  });

  const take = Effect.fnUntraced(function* (
    step: HostStep,
    agent?: string,
    dialogs?: Dialogs,
  ): Effect.fn.Return<StepAnswer> {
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
        const verdict = yield* belay.beforeCall({ ...call, does: describe(step, surroundings) });
        if (verdict._tag === "Allow") return { replace: verdict.replace, keep: runs.at(-1) };
        open.delete(keyOf(call.id, agent));
        return { refusal: verdict.reason, mark: JSON.stringify(verdict.mark) };
      }
      case "after": {
        const { text, mark } = yield* belay.afterCall(step.id, step.result);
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
        return yield* runCommand(step, dialogs);
    }
  });

  return Hosted.of({
    take: (step, agent, dialogs) => Effect.provideService(take(step, agent, dialogs), Subagent, agent),
    isIdle,
  });
});

export function hostedLayer(
  dialect: HostDialect,
  root: string,
): Layer.Layer<Hosted, never, Belay | Commands | HostEvents> {
  return Layer.effect(Hosted, make(dialect, root));
}
