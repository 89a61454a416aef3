import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Mark } from "../../domain/call/mark.ts";
import type { Conversation } from "../../domain/checkpoints/conversation.ts";
import { statusLine } from "../../domain/checkpoints/review/listing.ts";
import { PARTS } from "../../domain/settings/parts.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import { Viewer } from "../checkpoints/review/viewer.ts";
import { Freshness } from "../freshness/freshness.ts";
import { LoopBreaker } from "../loop/loop-breaker.ts";
import type { Fault } from "../ports/fault.ts";
import { Settings } from "../project/settings.ts";
import { Rtk } from "../rtk/rtk.ts";
import { Rules } from "../rules/rules.ts";
import { ModelContext } from "../session/model-context.ts";
import { Shell } from "../shell/shell.ts";
import type { ConversationHost } from "./conversation-host.ts";

/** What a stored conversation holds of ours. */
export interface Restored {
  /** The marks of all its messages, also those that have left the context. */
  readonly history: ReadonlyArray<Mark>;
  /** The marks of the messages that are still in the context. */
  readonly context: ReadonlyArray<Mark>;
  /** The `files` of its context messages. */
  readonly contextFiles: ReadonlyArray<string>;
}

/** What else a host can tell and ask about the main agent's conversation. `Belay` works without any of it. */
export class HostEvents extends Context.Service<
  HostEvents,
  {
    /** After a restart, a compaction, or a move in the conversation. */
    restore(restored: Restored): Effect.Effect<void>;
    /** The context files that the host has put in the system prompt itself. We do not send their text again. */
    setContextFiles(files: ReadonlyArray<{ readonly path: string; readonly content: string }>): Effect.Effect<void>;
    /** The mark of any user's message that has files attached. */
    markPrompt(text: string): Effect.Effect<Mark | undefined>;
    /** For a result that was masked or cut after `afterCall`: its mark, without the lines that `text` no longer shows. */
    narrowMark(mark: Mark, text: string): Effect.Effect<Mark>;
    /** The user has sent a message into the run under way, so a repeated call is no longer a loop. */
    readonly steered: Effect.Effect<void>;
    /** Before a shell command that the user runs themselves. What it plainly writes is theirs, also while a call runs. */
    usersCommand(command: string, directory: string): Effect.Effect<void>;
    /**
     * Formatters may now handle the latest result, or the run's end. What they do to that call's or run's files is the
     * run's work, until `endFormatters`, the next call or the run's end.
     */
    expectFormatters(of: "call" | "run"): Effect.Effect<void>;
    readonly endFormatters: Effect.Effect<void>;
    /** The conversation has moved away from these runs. It asks whether the files should follow, and gives the report. */
    moved(host: ConversationHost, from: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>, Fault>;
    /** For the model: what was undone of this conversation from outside it, since the model's answer at `toldUntil`. */
    news(conversation: () => Conversation & { readonly toldUntil: number }): Effect.Effect<string | undefined>;
    /** For a footer: how many checkpoints stand, and the parts that are off. */
    status(conversation: Conversation): Effect.Effect<string | undefined>;
    /** `3 files, +48 -7`, if the run changed files. */
    sizeOfRun(conversation: Conversation, run: string): Effect.Effect<string | undefined>;
    /** Whether a verdict may come to carry rtk's rewrite. */
    readonly mayRewrite: Effect.Effect<boolean>;
  }
>()("pi-belay/HostEvents") {}

const make = Effect.gen(function* () {
  const [checkpoints, viewer, context] = [yield* Checkpoints, yield* Viewer, yield* ModelContext];
  const [freshness, loop, rtk, rules] = [yield* Freshness, yield* LoopBreaker, yield* Rtk, yield* Rules];
  const [settings, shell] = [yield* Settings, yield* Shell];
  const orNothing = Effect.orElseSucceed(() => undefined);
  return HostEvents.of({
    restore: (restored) =>
      Effect.sync(() => {
        rules.restoreContext(restored.contextFiles);
        context.restoreHistory(restored.history);
        context.see(restored.context);
      }),
    setContextFiles: (files) => rules.setHostContext(files),
    markPrompt: (text) => freshness.markOfPrompt(text),
    narrowMark: (mark, text) => freshness.narrow(mark, text),
    steered: Effect.sync(() => loop.reset()),
    usersCommand: (command, directory) =>
      Effect.ignore(Effect.flatMap(shell.read(command, directory), (script) => checkpoints.noteUsersCommand(script))),
    expectFormatters: (of) => checkpoints.expectFormatters(of),
    endFormatters: checkpoints.endFormatters,
    moved: Effect.fnUntraced(function* (host, from) {
      const { id, status, lines } = yield* checkpoints.follow(host.conversation(), { from });
      if (id !== undefined && status !== "nothing") host.keepUndo?.(id, undefined);
      return lines;
    }),
    news: (conversation) => orNothing(viewer.news(conversation)),
    status: Effect.fnUntraced(function* (conversation) {
      const standing = yield* orNothing(viewer.standing(conversation));
      const off = PARTS.filter((part) => !settings.isOn(part));
      return statusLine(standing, off);
    }),
    sizeOfRun: (conversation, run) => orNothing(viewer.sizeOfRun(conversation, run)),
    mayRewrite: rtk.mayBeUsed,
  });
});

/** @internal */
export const hostEventsLayer = Layer.effect(HostEvents, make);
