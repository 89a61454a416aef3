import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import * as Predicate from "effect/Predicate";
import type { Mark } from "../../domain/call/mark.ts";
import type { ToolCall } from "../../domain/call/tool-call.ts";
import { Belay } from "../../services/pipeline/belay.ts";
import { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import { previewEdit } from "./file-tools.ts";
import type { Host } from "./host.ts";
import { afterResults } from "./results.ts";
import { watchContext } from "./runs.ts";
import type { SessionOf } from "./session.ts";
import { CONTEXT_MESSAGE, makeMarks, textOf, withMark } from "./stored.ts";

/** We know what these do, and listing all tools takes time. */
const OWN_TOOLS: ReadonlySet<string> = new Set(["read", "edit", "write", "bash", "grep", "find", "ls"]);

/** One call on its way through pi's events, which share only an id that the provider may repeat. */
interface Tracked {
  readonly piId: string;
  call: ToolCall;
  /** The object that pi passes to both `tool_call` and `tool_result`. */
  input?: object;
  stage: "started" | "allowed" | "answered" | "ended";
  mark?: Mark;
}

/** Takes pi's tool events through the pipeline, and stores each call's mark with its result. */
export function watchCalls(pi: ExtensionAPI, host: Host, session: SessionOf): void {
  const marks = makeMarks();
  watchContext(pi, session, marks);
  let tracked: Array<Tracked> = [];
  let callsSoFar = 0;
  const withId = (piId: string | undefined): ReadonlyArray<Tracked> => tracked.filter((entry) => entry.piId === piId);

  const isReadOnly = (tool: string): boolean =>
    !OWN_TOOLS.has(tool) && pi.getAllTools().find(({ name }) => name === tool)?.annotations?.readOnlyHint === true;

  const track = (piId: string, tool: string, args: unknown, piParentId: string | undefined): Tracked => {
    const parentId = piParentId === undefined ? undefined : (withId(piParentId).at(-1)?.call.id ?? piParentId);
    const call = { id: String(++callsSoFar), tool, input: Predicate.isObject(args) ? args : { args }, parentId };
    const entry: Tracked = { piId, call, stage: "started" };
    tracked.push(entry);
    return entry;
  };

  pi.on(
    "tool_execution_start",
    (event) => void track(event.toolCallId, event.toolName, event.args, event.parentToolCallId),
  );

  pi.on("tool_call", async ({ toolCallId, toolName, input, parentToolCallId }, ctx) => {
    const entry =
      withId(toolCallId).findLast(({ stage }) => stage === "started") ??
      track(toolCallId, toolName, input, parentToolCallId);
    Object.assign(entry, {
      input,
      call: { ...entry.call, input: { ...input }, isReadOnly: isReadOnly(toolName) },
      stage: "allowed",
    });
    const { call } = entry;
    const verdict = await session(ctx).run(
      Belay.use((belay) => belay.beforeCall(call, previewEdit(host, ctx.cwd, call.input))),
      ctx.signal,
    );
    if (verdict?._tag !== "Block") return void Object.assign(input, verdict?.replace);
    Object.assign(entry, { stage: "answered", mark: verdict.mark });
    const terminate = await session(ctx).run(Belay.use((belay) => belay.isLooping));
    return { block: true, reason: verdict.reason, terminate: terminate === true };
  });

  pi.on("tool_result", async ({ toolCallId, input, content, structuredContent, isError }, ctx) => {
    const running = withId(toolCallId).filter(({ stage }) => stage === "allowed");
    const entry = running.find((candidate) => candidate.input === input) ?? running[0];
    if (entry === undefined) return undefined;
    entry.stage = "answered";
    const images = content.flatMap((part) => (part.type === "image" ? part.data : []));
    const added = await session(ctx).run(
      Effect.tap(
        Belay.use((belay) => belay.afterCall(entry.call.id, { text: textOf(content), isError, images })),
        Checkpoints.use((checkpoints) => checkpoints.expectFormatters("call")),
      ),
    );
    if (added !== undefined) entry.mark = added.mark;
    if (added?.text === undefined) return undefined;
    // Providers join the blocks of a result with one line feed or none.
    return { content: [...content, { type: "text", text: `\n${added.text}` }], structuredContent };
  });

  // Only this event sees a call with invalid arguments, or one that another extension refused.
  pi.on("tool_execution_end", async ({ toolCallId }, ctx) => {
    const open = withId(toolCallId).filter(({ stage }) => stage !== "ended");
    const entry = open.find(({ stage }) => stage === "answered") ?? open.at(-1);
    if (entry === undefined) return;
    const wasSkipped = entry.stage !== "answered";
    entry.stage = "ended";
    if (entry.call.parentId !== undefined) tracked = tracked.filter((other) => other !== entry);
    if (wasSkipped) await session(ctx).run(Belay.use((belay) => belay.skipCall(entry.call)));
  });

  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") tracked = [];
    if (message.role !== "toolResult") return undefined;
    const [entry] = withId(message.toolCallId);
    tracked = tracked.filter((other) => other !== entry);
    return entry?.mark === undefined ? undefined : { message: marks.attach(message, entry.mark) };
  });

  afterResults(pi, async (ctx, tools) => {
    const context = await session(ctx).run(Belay.use((belay) => belay.endTurn));
    // Such a batch runs call by call, so a formatter on `turn_end` comes after the time that each result allows it.
    if (tools.length > 1 && tools.some((tool) => tool === "edit" || tool === "write"))
      await session(ctx).run(Checkpoints.use((checkpoints) => checkpoints.expectFormatters("run")));
    if (context === undefined) return;
    const details = withMark({ files: context.files }, context.mark, context.text);
    pi.sendMessage(
      { customType: CONTEXT_MESSAGE, content: context.text, display: true, details },
      { triggerTurn: false },
    );
  });
}
