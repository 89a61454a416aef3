import * as Context from "effect/Context";
import * as Layer from "effect/Layer";

/**
 * Which texts the model has been sent, by key. Keys travel with the messages that carry those texts, so a key is
 * gone when its message has left the context. They are stored in session files: keep them short and stable.
 */
export class Deliveries extends Context.Service<
  Deliveries,
  {
    /** It was in the model's latest request. */
    isSeen(key: string): boolean;
    /** It is seen, or will go with the next request. */
    isSent(key: string): boolean;
    /** It was sent in this conversation, even if it has left the context since. */
    wasEverSent(key: string): boolean;
    /** These go with the next request. */
    send(keys: Iterable<string>): void;
    /** The context now holds exactly these. */
    see(keys: Iterable<string>): void;
    /** The conversation so far has held exactly these. */
    restoreHistory(keys: Iterable<string>): void;
  }
>()("pi-belay/Deliveries") {
  static readonly layer: Layer.Layer<Deliveries> = Layer.sync(Deliveries, () => {
    let seen = new Set<string>();
    let history = new Set<string>();
    const underWay = new Set<string>();
    return Deliveries.of({
      isSeen: (key) => seen.has(key),
      isSent: (key) => seen.has(key) || underWay.has(key),
      wasEverSent: (key) => history.has(key) || underWay.has(key),
      send: (keys) => {
        for (const key of keys) underWay.add(key);
      },
      see: (keys) => {
        seen = new Set(keys);
        underWay.clear();
        for (const key of seen) history.add(key);
      },
      restoreHistory: (keys) => {
        history = new Set(keys);
      },
    });
  });
}
