import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Mark } from "../../domain/call/mark.ts";
import { isKnowledge, type KnownAt } from "../../domain/freshness/knowledge.ts";

/**
 * What the model had before it at its latest request, and what will join that at its next. Rules and context files
 * go by the keys in the marks. Those are stored in session files: keep them short and stable.
 */
export class ModelContext extends Context.Service<
  ModelContext,
  {
    /** The next request holds exactly these marks; without them, all that it held and all that was sent since. */
    see(marks: ReadonlyArray<Mark> | undefined): void;
    /** The marks of the whole conversation, also those that have left the context. */
    restoreHistory(marks: ReadonlyArray<Mark>): void;
    send(mark: Mark): void;
    /** These texts go with the next request. Their mark is made later, and no other call may carry them meanwhile. */
    sendKeys(keys: Iterable<string>): void;
    nextCallNumber(): number;
    /** Whether that call's result is in the context, or on its way there. */
    holds(call: number): boolean;
    /** What the latest request told of a file. */
    knowledgeOf(path: string): ReadonlyArray<KnownAt>;
    /** The files that it told of, the one told of last at the end. */
    knownPaths(): Iterable<string>;
    /** The text was in the latest request. */
    isSeen(key: string): boolean;
    /** It is seen, or will go with the next request. */
    isSent(key: string): boolean;
    /** It was sent in this conversation, even if it has left the context since. */
    wasEverSent(key: string): boolean;
  }
>()("pi-belay/ModelContext") {}

const make = Effect.sync(() => {
  let seen: ReadonlyArray<Mark> = [];
  let underWay: Array<Mark> = [];
  let lastCall = 0;
  let keysEverSeen = new Set<string>();
  const seenKeys = new Set<string>();
  const keysUnderWay = new Set<string>();
  const knowledge = new Map<string, Array<KnownAt>>();

  const learn = ({ files = [], rules = [], call = 0 }: Mark): void => {
    lastCall = Math.max(lastCall, call);
    for (const key of rules) seenKeys.add(key);
    for (const file of files) {
      if (!isKnowledge(file)) continue;
      const ofFile = knowledge.get(file.path) ?? [];
      ofFile.push({ ...file, call });
      knowledge.delete(file.path);
      knowledge.set(file.path, ofFile);
    }
  };

  return ModelContext.of({
    see: (marks = seen.concat(underWay)) => {
      // Most requests only add to the last, so a long conversation costs no more than a short one.
      const hasOnlyGrown = seen.every((mark, index) => mark === marks[index]);
      if (!hasOnlyGrown) {
        knowledge.clear();
        seenKeys.clear();
      }
      marks.slice(hasOnlyGrown ? seen.length : 0).forEach(learn);
      for (const key of seenKeys) keysEverSeen.add(key);
      seen = [...marks];
      underWay = [];
      keysUnderWay.clear();
    },
    restoreHistory: (marks) => {
      lastCall = marks.reduce((last, { call = 0 }) => Math.max(last, call), 0);
      keysEverSeen = new Set(marks.flatMap(({ rules = [] }) => rules));
    },
    send: (mark) => void underWay.push(mark),
    sendKeys: (keys) => {
      for (const key of keys) keysUnderWay.add(key);
    },
    nextCallNumber: () => ++lastCall,
    holds: (call) => [underWay, seen].some((marks) => marks.findLast((mark) => mark.call === call) !== undefined),
    knowledgeOf: (path) => knowledge.get(path) ?? [],
    knownPaths: () => knowledge.keys(),
    isSeen: (key) => seenKeys.has(key),
    isSent: (key) => seenKeys.has(key) || keysUnderWay.has(key),
    wasEverSent: (key) => keysEverSeen.has(key) || keysUnderWay.has(key),
  });
});

export const modelContextLayer = Layer.effect(ModelContext, make);
