import * as Layer from "effect/Layer";
import type { Git } from "../../services/ports/git.ts";
import { type Sources, sourcesLayer } from "../../services/source/sources.ts";
import { gitOnSubprocess } from "../git/git.ts";
import { type NodeFoundation, nodeFoundation } from "../node/foundation.ts";
import { nodeSourcePorts } from "../node/source-ports.ts";

/** What the gates need, for the project around a directory. */
export function servicesIn(directory: string): Layer.Layer<NodeFoundation | Git | Sources> {
  return Layer.mergeAll(Layer.provide(sourcesLayer, nodeSourcePorts), gitOnSubprocess).pipe(
    Layer.provideMerge(nodeFoundation({ directory })),
  );
}
