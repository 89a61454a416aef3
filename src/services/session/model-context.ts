import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { isKnowledge, type KnownAt } from "../../domain/freshness/knowledge.ts";
import type { Mark } from "../../domain/call/mark.ts";
import { Deliveries } from "./deliveries.ts";

const keysOf = (marks: ReadonlyArray<Mark>): ReadonlyArray<string> => {
  const keys: Array<string> = [];
  for (const { rules } of marks) if (rules !== undefined) keys.push(...rules);
  return keys;
};

/** What the model had before it at its latest request, and what will join that at its next. */
export class ModelContext extends Context.Service<
  ModelContext,
  {
    /** The next request holds exactly these marks; without them, all that it held and all that was sent since. */
    see(marks: ReadonlyArray<Mark> | undefined): void;
    /** The marks of the whole conversation, also those that have left the context. */
    restoreHistory(marks: ReadonlyArray<Mark>): void;
    send(mark: Mark): void;
    nextCallNumber(): number;
    /** Whether that call's result is in the context, or on its way there. */
    holds(call: number): boolean;
    /** What the latest request told of a file. */
    knowledgeOf(path: string): ReadonlyArray<KnownAt>;
  }
>()("pi-belay/ModelContext") {
  static readonly layer: Layer.Layer<ModelContext, never, Deliveries> = Layer.effect(
    ModelContext,
    Effect.map(Effect.service(Deliveries), (deliveries) => {
      let seen: ReadonlyArray<Mark> = [];
      let underWay: Array<Mark> = [];
      let lastCall = 0;
      const countFrom = (marks: ReadonlyArray<Mark>): void => {
        for (const { call = 0 } of marks) if (call > lastCall) lastCall = call;
      };
      let knowledgeOf = new Map<string, Array<KnownAt>>();
      let keys: Array<string> = [];
      const learn = ({ files = [], call = 0 }: Mark): void => {
        for (const file of files) {
          if (!isKnowledge(file)) continue;
          const known = { ...file, call };
          if (knowledgeOf.get(file.path)?.push(known) === undefined) knowledgeOf.set(file.path, [known]);
        }
      };
      return ModelContext.of({
        see: (marks = seen.concat(underWay)) => {
          // Most requests only add to the last, so a long conversation costs no more than a short one.
          const hasOnlyGrown = seen.every((mark, index) => mark === marks[index]);
          if (!hasOnlyGrown) [knowledgeOf, keys] = [new Map(), []];
          const added = marks.slice(hasOnlyGrown ? seen.length : 0);
          [seen, underWay] = [[...marks], []];
          added.forEach(learn);
          countFrom(added);
          keys = keys.concat(keysOf(added));
          deliveries.see(keys);
        },
        restoreHistory: (marks) => {
          lastCall = 0;
          countFrom(marks);
          deliveries.restoreHistory(keysOf(marks));
        },
        send: (mark) => void underWay.push(mark),
        nextCallNumber: () => ++lastCall,
        holds: (call) => [underWay, seen].some((marks) => marks.findLast((mark) => mark.call === call) !== undefined),
        knowledgeOf: (path) => knowledgeOf.get(path) ?? [],
      });
    }),
  );
}
