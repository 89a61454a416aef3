import * as Layer from "effect/Layer";
import { type NodeFoundation, nodeFoundation } from "../../layers/node/foundation.ts";
import { gitOnSubprocess } from "../../layers/git/git.ts";
import { nodeSourcePorts } from "../../layers/node/source-ports.ts";
import type { Git } from "../../services/ports/git.ts";
import { Sources } from "../../services/source/sources.ts";

/** What every command builds on, for the project around a directory. */
export function servicesIn(directory: string): Layer.Layer<NodeFoundation | Git | Sources> {
  return Layer.mergeAll(Layer.provide(Sources.layer, nodeSourcePorts), gitOnSubprocess).pipe(
    Layer.provideMerge(nodeFoundation({ directory })),
  );
}
