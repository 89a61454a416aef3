import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { ModelContext } from "../session/model-context.ts";
import { Settings } from "../project/settings.ts";
import { HostFiles } from "./host-files.ts";

/** Text for the model, and the keys that `ModelContext` will know it by. They have been passed to its `sendKeys`. */
export interface Delivery {
  readonly text: string;
  readonly keys: ReadonlyArray<string>;
}

/** Which texts are due. */
export class Due extends Context.Service<
  Due,
  {
    isDue(this: void, key: string): boolean;
    /** Like `isDue`, but after a reload each text is due once more. */
    isDueOnTouch(this: void, key: string): boolean;
    /** The text is due, or it is sent and the model has had no turn since. */
    isUnseen(this: void, key: string): boolean;
    isInContext(this: void, key: string): boolean;
    send(text: string, keys: ReadonlySet<string>): Delivery;
    setPromptKeys(keys: ReadonlySet<string>): void;
    noteReload(): void;
  }
>()("pi-belay/Due") {}

const make = Effect.gen(function* () {
  const hostFiles = yield* HostFiles;
  const context = yield* ModelContext;
  const { redeliver } = (yield* Settings).config.rules;
  let promptKeys: ReadonlySet<string> = new Set();
  let sinceReload: Set<string> | undefined;

  const isStanding = (key: string): boolean => promptKeys.has(key) || hostFiles.hasText(key);
  const isInContext = (key: string): boolean => isStanding(key) || context.isSent(key);
  const isDue = (key: string): boolean => !isInContext(key) && (redeliver || !context.wasEverSent(key));
  return Due.of({
    isDue,
    isInContext,
    isDueOnTouch: (key) => isDue(key) || (sinceReload?.has(key) === false && !isStanding(key)),
    isUnseen: (key) => isDue(key) || (context.isSent(key) && !context.isSeen(key) && !isStanding(key)),
    send: (text, keys) => {
      context.sendKeys(keys);
      for (const key of keys) sinceReload?.add(key);
      return { text, keys: [...keys] };
    },
    setPromptKeys: (keys) => {
      promptKeys = keys;
    },
    noteReload: () => {
      sinceReload = new Set();
    },
  });
});

export const dueLayer = Layer.effect(Due, make);
