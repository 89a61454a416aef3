// `pi-belay/layers`. Every name here is kept for good.
import * as Layer from "effect/Layer";
import { type BelayServices, embedded, type EmbeddingOptions } from "../services/embedded.ts";
import { nodeServices } from "./node/belay.ts";
import type { NodeOptions } from "./node/foundation.ts";

export type NodeBelayOptions = NodeOptions & EmbeddingOptions;

/** pi-belay on the real disk. One build of the layer serves one conversation. */
export function nodeBelay(options: NodeBelayOptions = {}): Layer.Layer<BelayServices> {
  return Layer.provideMerge(embedded(options), nodeServices(options));
}
