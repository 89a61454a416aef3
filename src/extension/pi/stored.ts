// The marks and messages that we keep in pi's session files. Every later release must read them.
import { crc32 } from "node:zlib";
import type { ContextEvent, SessionEntry } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import { isMark, type Mark } from "../../domain/index.ts";
import { HostEvents } from "../../services/index.ts";

export type PiMessage = ContextEvent["messages"][number];
type ToolResultMessage = Extract<PiMessage, { role: "toolResult" }>;
type StoredMark = Mark & { readonly shape?: unknown; readonly sum?: unknown };
type MessageContent = string | ReadonlyArray<{ readonly type: string; readonly text?: string }>;

export const CONTEXT_MESSAGE = "belay-context";
export const NOTE_MESSAGE = "belay-note";

export const hasFiles = Schema.is(Schema.Struct({ files: Schema.Array(Schema.String) }));

const MOST_SPARES = 500;

export function textOfContent(content: MessageContent): string {
  return typeof content === "string" ? content : content.flatMap(({ text }) => text ?? []).join("\n");
}

/** Tells a message from what an edit of the context put in its place, at a cost that does not grow with its size. */
function shapeOf(content: MessageContent): number {
  let shape = 0;
  for (const { text = "" } of typeof content === "string" ? [{ text: content }] : content) {
    const first = text.charCodeAt(0) || 0;
    const middle = text.charCodeAt(text.length >> 1) || 0;
    shape = (Math.imul(shape, 31) + text.length * 65_599 + first * 257 + middle) | 0;
  }
  return shape;
}

/**
 * The `details` of a message with our mark added under `belay`. Details that are no object stay as they are. The mark
 * is one string, because pi copies the whole conversation for each request, at a cost for each object in it.
 */
export function withMark(details: unknown, mark: Mark, content: MessageContent): unknown {
  const others = details ?? {};
  return Predicate.isObject(others) ? { ...others, belay: encode(mark, content) } : details;
}

/** Unlike the shape, it tells `PASSWORD=abc` from `PASSWORD=***`. It is worked out once for each message. */
const sumOf = (content: MessageContent): number => crc32(textOfContent(content));

const encode = (mark: Mark, content: MessageContent): string =>
  JSON.stringify({ ...mark, shape: shapeOf(content), sum: sumOf(content) });

function encodedIn(details: unknown): string | undefined {
  return Predicate.hasProperty(details, "belay") && typeof details.belay === "string" ? details.belay : undefined;
}

function decode(text: string | undefined): StoredMark | undefined {
  const value = text === undefined ? undefined : Result.getOrUndefined(Result.try((): unknown => JSON.parse(text)));
  return isMark(value) ? value : undefined;
}

const markIn = (details: unknown): StoredMark | undefined => decode(encodedIn(details));

export function marksEverIn(branch: ReadonlyArray<SessionEntry>): ReadonlyArray<Mark> {
  return branch.flatMap((entry) => {
    if (entry.type === "custom_message") return markIn(entry.details) ?? [];
    return entry.type === "message" && entry.message.role === "toolResult" ? (markIn(entry.message.details) ?? []) : [];
  });
}

/** The files of the context messages, as they were shown. */
export function contextFilesIn(branch: ReadonlyArray<SessionEntry>): ReadonlyArray<string> {
  return branch.flatMap((entry) =>
    entry.type === "custom_message" && entry.customType === CONTEXT_MESSAGE && hasFiles(entry.details)
      ? entry.details.files
      : [],
  );
}

export interface MarkKeeper {
  /** Gives the result with its mark. */
  attach(result: ToolResultMessage, mark: Mark): ToolResultMessage;
  /** The marks whose messages still say what they said. */
  read(messages: ReadonlyArray<PiMessage>): Effect.Effect<ReadonlyArray<Mark>, never, HostEvents>;
}

/** A message as it was first sent to the model, and what that told. */
interface FirstSent {
  readonly shape: number;
  readonly mark: Mark;
}

/**
 * Another extension may mask or reshape a result on its way to the model, and the form in which it is first sent counts
 * for what it still shows. It may also leave no room in `details`, or replace them, so recent marks have a spare.
 * Otherwise no read could ever be enough.
 */
export function makeMarks(): MarkKeeper {
  const reshaped = new Map<string, FirstSent>();
  const spares = new Map<string, string>();
  /** By place in the context, where most messages stay from one request to the next. */
  const checked = new Array<
    { readonly text: string; readonly shape: number; readonly mark: Mark | undefined } | undefined
  >();
  const nameOf = ({ toolCallId, timestamp }: ToolResultMessage): string => `${timestamp} ${toolCallId}`;

  const check = Effect.fnUntraced(function* (text: string, content: MessageContent, isNew: boolean) {
    const [mark, shape] = [decode(text), shapeOf(content)];
    if (mark === undefined) return undefined;
    // The marks of 0.2.0 have no sum.
    if (shape === mark.shape && (mark.sum === undefined || mark.sum === sumOf(content))) return mark;
    if (isNew) reshaped.set(text, { shape, mark: yield* (yield* HostEvents).narrowMark(mark, textOfContent(content)) });
    const first = reshaped.get(text);
    return first?.shape === shape ? first.mark : undefined;
  });

  return {
    attach: (result, mark) => {
      spares.set(nameOf(result), encode(mark, result.content));
      const [oldest = ""] = spares.keys();
      if (spares.size > MOST_SPARES) spares.delete(oldest);
      return Object.assign({ ...result }, { details: withMark(result.details, mark, result.content) });
    },
    read: Effect.fnUntraced(function* (messages) {
      const marks: Array<Mark> = [];
      const lastAnswer = messages.findLastIndex(({ role }) => role === "assistant");
      checked.length = messages.length;
      for (let index = 0; index < messages.length; index++) {
        const message = messages[index];
        if (message?.role !== "toolResult" && message?.role !== "custom" && message?.role !== "user") continue;
        const details = "details" in message ? message.details : undefined;
        const text = encodedIn(details) ?? (message.role === "toolResult" ? spares.get(nameOf(message)) : undefined);
        if (text === undefined) continue;
        const shape = shapeOf(message.content);
        let known = checked[index];
        if (known?.text !== text || known.shape !== shape)
          known = checked[index] = { text, shape, mark: yield* check(text, message.content, index > lastAnswer) };
        if (known.mark !== undefined) marks.push(known.mark);
      }
      return marks;
    }),
  };
}
