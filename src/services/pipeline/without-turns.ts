import * as Effect from "effect/Effect";
import { makeMark } from "../../domain/call/mark.ts";
import type { ToolResult } from "../../domain/call/host-call.ts";
import type { Addition } from "../../domain/call/verdict.ts";
import type { Belay } from "./belay.ts";

/** `afterCall`, with what `endTurn` would give in the same text. */
export const afterCallAndTurn = Effect.fnUntraced(function* (
  belay: Belay["Service"],
  id: string,
  result: ToolResult,
): Effect.fn.Return<Addition> {
  const addition = yield* belay.afterCall(id, result);
  const { call, files = [], rules = [] } = addition.mark;
  // The model does not see the result of a nested call, which has no number.
  const message = call === undefined ? undefined : yield* belay.endTurn;
  if (message === undefined) return addition;
  return {
    text: addition.text === undefined ? message.text : `${addition.text}\n\n${message.text}`,
    mark: makeMark(call, files, [...rules, ...(message.mark.rules ?? [])]),
  };
});

/** For a host that cannot send a message of its own after a turn's results. */
export function withContextInResults(belay: Belay["Service"]): Belay["Service"] {
  return { ...belay, afterCall: (id, result) => afterCallAndTurn(belay, id, result) };
}

/** For a host that cannot tell when a request goes to the model: each call is a turn of its own. */
export function withoutTurns(belay: Belay["Service"]): Belay["Service"] {
  return {
    ...belay,
    beforeCall: (call, applyEdit) =>
      Effect.andThen(call.parentId === undefined ? belay.beginTurn() : Effect.void, belay.beforeCall(call, applyEdit)),
  };
}
