import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import { PARENT_RUN_VARIABLE, parentRunValue } from "../../domain/index.ts";
import { Belay, HostEvents } from "../../services/index.ts";
import { RUN_ENTRY, type RunEntry } from "./conversation.ts";
import type { SessionOf } from "./session.ts";
import {
  contextFilesIn,
  makeMarks,
  type MarkKeeper,
  marksEverIn,
  NOTE_MESSAGE,
  type PiMessage,
  textOfContent,
  withMark,
} from "./stored.ts";

/** Follows what pi's conversation holds, and what each request does. */
export function watchContext(pi: ExtensionAPI, session: SessionOf, marks: MarkKeeper): void {
  const restore = Effect.fnUntraced(function* ({ sessionManager }: ExtensionContext) {
    const branch = sessionManager.getBranch();
    // These are the stored messages. What other extensions make of them on the way is checked at the next request.
    const context = yield* makeMarks().read(sessionManager.buildSessionProjection().messages);
    yield* (yield* HostEvents).restore({ history: marksEverIn(branch), context, contextFiles: contextFilesIn(branch) });
  });
  pi.on("session_start", (_, ctx) => session(ctx).runSoon(restore(ctx)));
  pi.on("session_tree", (_, ctx) => session(ctx).run(restore(ctx)));
  pi.on("session_compact", (_, ctx) => session(ctx).run(restore(ctx)));

  // A prompt that steers or is queued may have files attached too.
  pi.on("message_end", async ({ message }, ctx) => {
    if (message.role !== "user") return undefined;
    const mark = await session(ctx).events((events) => events.markPrompt(textOfContent(message.content)));
    return mark && { message: Object.assign({ ...message }, { details: withMark(undefined, mark, message.content) }) };
  });

  // Made once, outside the handler. V8 keeps what a new generator function captures until its next full collection, and
  // here that would be pi's copy of the whole conversation, for each request.
  const beginTurn = Effect.fnUntraced(function* (messages: ReadonlyArray<PiMessage>) {
    const belay = yield* Belay;
    yield* belay.beginTurn(yield* marks.read(messages));
    return yield* belay.isLooping;
  });
  // This event shows what the model is really sent, after other extensions have pruned it.
  pi.on("context_with_system", async ({ messages }, ctx) => {
    if ((await session(ctx).run(beginTurn(messages))) === true) ctx.abort();
  });
}

/** While calls run, the environment tells any pi that they start which run it works for. */
function announceRun(pi: ExtensionAPI, currentRun: () => string | undefined): void {
  const inherited = process.env[PARENT_RUN_VARIABLE];
  const running = new Set<string>();
  const announce = (): void => {
    const run = running.size === 0 ? undefined : currentRun();
    const value = run === undefined ? inherited : parentRunValue(run, process.pid);
    if (value === undefined) delete process.env[PARENT_RUN_VARIABLE];
    else process.env[PARENT_RUN_VARIABLE] = value;
  };
  pi.on("tool_execution_start", ({ toolCallId }) => {
    running.add(toolCallId);
    announce();
  });
  pi.on("tool_execution_end", ({ toolCallId }) => {
    running.delete(toolCallId);
    announce();
  });
}

/** Follows pi's prompts. */
export function watchRuns(pi: ExtensionAPI, session: SessionOf): void {
  let unsaved: RunEntry | undefined;
  let hasAnswered = false;
  let runId: string | undefined;
  announceRun(pi, () => runId);

  const beginRun = async (prompt: string, ctx: ExtensionContext): Promise<Readonly<Record<string, string>>> => {
    const after = ctx.sessionManager.getLeafId();
    const run = await session(ctx).belay((belay) => belay.beginRun(prompt));
    unsaved = run?.id ? { version: 1, id: run.id, after } : undefined;
    runId = unsaved?.id;
    hasAnswered = false;
    return run?.sections ?? {};
  };
  const endRun = (ctx: ExtensionContext): Promise<void> => session(ctx).belay((belay) => belay.endRun);

  pi.on("session_shutdown", ({ reason }, ctx) => {
    // An RPC client keeps a status from one session to the next.
    if (reason !== "quit") ctx.ui.setStatus("rtk", undefined);
  });

  pi.on("before_agent_start", async (event, ctx) => {
    const { contextFiles, sections } = event.systemPromptOptions;
    await session(ctx).events((events) => events.setContextFiles(contextFiles));
    const prompt = event.messageType === "custom" ? textOfContent(event.message.content) : event.prompt;
    Object.assign(sections, await beginRun(prompt, ctx));
  });

  // A prompt that was queued behind the final answer is a run of its own; one that steers belongs to the run under way.
  pi.on("message_end", async ({ message }, ctx) => {
    if (message.role === "assistant") hasAnswered = message.content.every(({ type }) => type !== "toolCall");
    // After an error pi may wait and try again.
    if (message.role === "assistant" && hasAnswered && message.stopReason !== "error")
      await session(ctx).events((events) => events.expectFormatters("run"));
    if (message.role !== "user") return;
    if (!hasAnswered) return session(ctx).events((events) => events.steered);
    await endRun(ctx);
    await beginRun(textOfContent(message.content), ctx);
  });

  // The entry must come after the prompt, or a fork from before the prompt would inherit the run.
  pi.on("tool_execution_start", () => {
    if (unsaved !== undefined) pi.appendEntry(RUN_ENTRY, unsaved);
    unsaved = undefined;
  });

  pi.on("agent_before_settle", async ({ outcome, entries }, ctx) => {
    if (outcome !== "completed") return undefined;
    const content = await session(ctx).belay((belay) => belay.reminder, ctx.signal);
    if (content === undefined) return undefined;
    return {
      entries: [...entries, { type: "custom_message", customType: NOTE_MESSAGE, content, display: true }],
      continue: true,
    };
  });

  // From here on time passes, for the model or for a dialog, in which the user may change a file.
  const endFormatters = (_: unknown, ctx: ExtensionContext): Promise<undefined> =>
    session(ctx).events((events) => Effect.as(events.endFormatters, undefined));
  pi.on("tool_execution_start", endFormatters);
  pi.on("turn_start", endFormatters);
  pi.on("session_before_compact", endFormatters);

  pi.on("agent_settled", (_, ctx) => endRun(ctx));
}
