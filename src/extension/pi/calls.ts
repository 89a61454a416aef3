import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import * as Predicate from "effect/Predicate";
import { describeFileTool, type Description, type Mark, type ToolCall } from "../../domain/index.ts";
import { Belay, HostEvents } from "../../services/index.ts";
import { isPiEdit, pathOpenedBy, previewEdit } from "./file-tools.ts";
import type { PiValues } from "./host.ts";
import { type ToolOwner, wrapOwnTools } from "./own-tools.ts";
import { afterResults } from "./results.ts";
import { watchContext } from "./runs.ts";
import type { SessionOf } from "./session.ts";
import { CONTEXT_MESSAGE, makeMarks, textOfContent, withMark } from "./stored.ts";

/** pi's own tools. We know what they do without asking pi for its list of tools, which takes time. */
const OWN_TOOLS: ReadonlySet<string> = new Set(["read", "edit", "write", "bash", "grep", "find", "ls"]);

/** One call on its way through pi's events, which share only an id that the provider may repeat. */
interface Tracked {
  readonly piId: string;
  call: ToolCall;
  /** The object that pi passes to both `tool_call` and `tool_result`. */
  input?: object;
  stage: "started" | "allowed" | "answered" | "ended";
  /** The input as it was judged, as JSON. */
  judged?: string;
  /** rtk's rewrite, which other extensions must not see. */
  replace?: Readonly<Record<string, string>>;
  isUnreplaced?: boolean;
  mark?: Mark;
  /** The text of the result that `mark` was made from. */
  text?: string;
}

/** What a call of one of pi's own tools does. Another extension's tool is left for the pipeline to make out. */
async function describe(
  host: PiValues,
  directory: string,
  { tool, input }: ToolCall,
  owner: ToolOwner,
): Promise<Description | undefined> {
  const { command, path = "." } = input;
  if (owner === "other" || !OWN_TOOLS.has(tool) || typeof path !== "string") return undefined;
  if (tool !== "bash") return describeFileTool(tool, input, await pathOpenedBy(host.agent, directory, tool, path));
  const field = owner === "wrapped" ? "command" : undefined;
  return typeof command === "string" ? { _tag: "Shell", command, field } : undefined;
}

/** Takes pi's tool events through the pipeline, and stores each call's mark with its result. */
export function watchCalls(pi: ExtensionAPI, host: PiValues, session: SessionOf): void {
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

  const running = (piId: string, input: object): Tracked | undefined => {
    const allowed = withId(piId).filter(({ stage }) => stage === "allowed");
    return allowed.find((candidate) => candidate.input === input) ?? allowed[0];
  };

  /** Gives the reason if the call is refused. */
  const judge = async (entry: Tracked, input: object, ctx: ExtensionContext): Promise<string | undefined> => {
    const { tool } = entry.call;
    const owner = ownerOf(tool);
    const asked = { ...entry.call, input: { ...input }, isReadOnly: isReadOnly(tool) };
    Object.assign(entry, { input, stage: "allowed" });
    const judged = owner === "wrapped" ? JSON.stringify(input) : undefined;
    const does = await describe(host, ctx.cwd, asked, owner);
    const call = { ...asked, does, isJudgedLater: owner !== "wrapped" };
    entry.call = call;
    const preview = tool === "edit" && isPiEdit(input) ? previewEdit(host.agent, ctx.cwd, call.input) : undefined;
    const verdict = await session(ctx).belay((belay) => belay.beforeCall(call, preview), ctx.signal);
    if (verdict?._tag !== "Block") {
      if (owner === "wrapped") Object.assign(entry, { judged, replace: verdict?.replace });
      else Object.assign(input, verdict?.replace);
      return undefined;
    }
    Object.assign(entry, { stage: "answered", mark: verdict.mark, text: verdict.reason });
    return verdict.reason;
  };

  const ownerOf = wrapOwnTools(pi, host, session, async (piId, input, ctx) => {
    const entry = running(piId, input);
    if (entry === undefined || JSON.stringify(input) === entry.judged) return entry?.replace ?? {};
    // A later extension has changed the input. Its command runs as it left it, and its write is judged anew.
    entry.isUnreplaced = true;
    if (entry.call.tool === "bash") return {};
    await session(ctx).belay((belay) => belay.skipCall(entry.call));
    const reason = await judge(entry, input, ctx);
    if (reason !== undefined) throw new Error(reason);
    return {};
  });

  pi.on("tool_call", async ({ toolCallId, toolName, input, parentToolCallId }, ctx) => {
    const entry =
      withId(toolCallId).findLast(({ stage }) => stage === "started") ??
      track(toolCallId, toolName, input, parentToolCallId);
    const reason = await judge(entry, input, ctx);
    if (reason === undefined) return undefined;
    const terminate = await session(ctx).belay((belay) => belay.isLooping);
    return { block: true, reason, terminate: terminate === true };
  });

  pi.on("tool_result", async ({ toolCallId, input, content, structuredContent, isError }, ctx) => {
    const entry = running(toolCallId, input);
    if (entry === undefined) return undefined;
    entry.stage = "answered";
    const text = (entry.text = textOfContent(content));
    const images = content.flatMap((part) => (part.type === "image" ? part.data : []));
    const result = { text, isError, images, isUnreplaced: entry.isUnreplaced };
    const afterCall = Belay.use((belay) => belay.afterCall(entry.call.id, result));
    const expectFormatters = HostEvents.use((events) => events.expectFormatters("call"));
    const added = await session(ctx).run(Effect.tap(afterCall, expectFormatters));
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
    if (wasSkipped) await session(ctx).belay((belay) => belay.skipCall(entry.call));
  });

  pi.on("message_end", async ({ message }, ctx) => {
    if (message.role === "assistant") tracked = [];
    if (message.role !== "toolResult") return undefined;
    const [entry] = withId(message.toolCallId);
    tracked = tracked.filter((other) => other !== entry);
    if (entry?.mark === undefined) return undefined;
    const { mark, text = "" } = entry;
    // An extension that handles the result after us may have masked or cut it.
    const sent = textOfContent(message.content);
    const narrowed = sent.includes(text) ? mark : await session(ctx).events((events) => events.narrowMark(mark, sent));
    return narrowed && { message: marks.attach(message, narrowed) };
  });

  afterResults(pi, async (ctx, tools) => {
    const context = await session(ctx).belay((belay) => belay.endTurn);
    // A message with an edit runs call by call, so a formatter on `turn_end` comes too late for the window after each call.
    if (tools.length > 1 && tools.some((tool) => tool === "edit" || tool === "write"))
      await session(ctx).events((events) => events.expectFormatters("run"));
    if (context === undefined) return;
    const details = withMark({ files: context.files }, context.mark, context.text);
    pi.sendMessage(
      { customType: CONTEXT_MESSAGE, content: context.text, display: true, details },
      { triggerTurn: false },
    );
  });
}
