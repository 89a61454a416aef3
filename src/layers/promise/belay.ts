import * as Context from "effect/Context";
import * as Data from "effect/Data";
import * as Effect from "effect/Effect";
import * as Latch from "effect/Latch";
import * as Layer from "effect/Layer";
import * as ManagedRuntime from "effect/ManagedRuntime";
import { type OptionCheck, readOptions, settingsProblems, userWith } from "../../domain/settings/options.ts";
import { Undo } from "../../services/checkpoints/undo/undo.ts";
import { directoryProblems, refuseOptions } from "../../services/embedded.ts";
import { Belay, Subagent } from "../../services/pipeline/belay.ts";
import type { User } from "../../services/ports/user.ts";
import { NODE_CHECKS, nodeBelay } from "../node/belay.ts";
import { nodeEnvironment } from "../node/environment.ts";
import { nodeFiles } from "../node/files.ts";
import { standardError } from "../node/foundation.ts";
import type * as Plain from "./types.ts";

class ClosedError extends Data.TaggedError("ClosedError")<{ readonly message: string }> {}

const PLAIN_USER: OptionCheck = userWith("warn");

const awaited = <A>(call: (signal: AbortSignal) => A | PromiseLike<A>): Effect.Effect<A> =>
  Effect.promise(async (signal) => call(signal));

/** An open question ends as a no when the conversation is closed. */
const ask = <A>(closed: Latch.Latch, no: A, call: (signal: AbortSignal) => A | PromiseLike<A>): Effect.Effect<A> =>
  Effect.raceFirst(
    Effect.catchDefect(awaited(call), () => Effect.succeed(no)),
    Effect.as(closed.await, no),
  );

/** A screen that is slow or broken must not stop the agent. */
const show = (call: () => unknown): Effect.Effect<void> =>
  Effect.sync(() => void (async () => call())().catch(() => {}));

function userOf(user: Plain.User, closed: Latch.Latch): User["Service"] {
  const { dialogs } = user;
  return {
    warn: (text) => show(() => user.warn(text)),
    setStatus: (key, text) => show(() => user.setStatus?.(key, text)),
    dialogs: dialogs && {
      isRemote: dialogs.isRemote,
      confirm: (question) => ask(closed, false, (signal) => dialogs.confirm({ ...question, signal })),
      choose: (question, options) =>
        ask(closed, undefined, (signal) => dialogs.choose({ ...question, signal }, options)),
    },
  };
}

/** pi-belay on the real disk, for one conversation. A wrong option or a missing directory rejects. */
export async function createBelay(given: Plain.BelayOptions = {}): Promise<Plain.Belay> {
  const { options, problems } = readOptions(given, { ...NODE_CHECKS, user: PLAIN_USER });
  const ofDirectory = Effect.provide(directoryProblems, Layer.provideMerge(nodeEnvironment(options), nodeFiles));
  const all = [...problems, ...settingsProblems(options.settings), ...(await Effect.runPromise(ofDirectory))];
  await Effect.runPromise(refuseOptions(all));

  const closed = Latch.makeUnsafe();
  const user = options.user === undefined ? standardError : userOf(options.user, closed);
  const runtime = ManagedRuntime.make(nodeBelay({ ...options, user }));
  const context = await runtime.context();
  const belay = Context.get(context, Belay);
  const undo = Context.get(context, Undo);
  const underWay = new Set<Promise<unknown>>();
  let closing: Promise<void> | undefined;
  const run = <A, E>(effect: Effect.Effect<A, E>): Promise<A> => {
    if (closing !== undefined) return Promise.reject(new ClosedError({ message: "pi-belay: it has been closed" }));
    const running = runtime.runPromise(effect).finally(() => underWay.delete(running));
    underWay.add(running);
    return running;
  };
  const agent = (name: string | undefined): Plain.Agent => {
    const runAs = <A>(effect: Effect.Effect<A>): Promise<A> => run(Effect.provideService(effect, Subagent, name));
    return {
      beginRun: (prompt) => runAs(belay.beginRun(prompt)),
      beginTurn: (marks) => runAs(belay.beginTurn(marks)),
      beforeCall: (call, applyEdit) =>
        runAs(belay.beforeCall(call, applyEdit && ((text) => awaited(() => applyEdit(text))))),
      afterCall: (id, result) => runAs(belay.afterCall(id, result)),
      skipCall: (call) => runAs(belay.skipCall(call)),
      endTurn: () => runAs(belay.endTurn),
      isLooping: () => runAs(belay.isLooping),
      reminder: () => runAs(belay.reminder),
      endRun: () => runAs(belay.endRun),
    };
  };
  return {
    ...agent(undefined),
    subagent: agent,
    list: (runs, all = false) => run(undo.list(runs, all)),
    diff: (runs, name) => run(undo.diff(runs, name)),
    undo: (runs, request = {}, confirm) =>
      run(undo.undo(runs, request, confirm && ((title, preview) => ask(closed, false, () => confirm(title, preview))))),
    // An undo that has begun is not cut short.
    close: () => {
      closed.openUnsafe();
      return (closing ??= Promise.allSettled(underWay).then(() => runtime.dispose()));
    },
  };
}
