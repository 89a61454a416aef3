import * as Layer from "effect/Layer";
import { type AllParts, allParts } from "../../services/layer.ts";
import { nodeCheckpointPorts } from "./checkpoint-ports.ts";
import { type NodeFoundation, nodeFoundation, type NodeOptions } from "./foundation.ts";
import { gitOnSubprocess } from "../git/git.ts";
import { nodeSourcePorts } from "./source-ports.ts";

/** Every service, on Node. One layer serves one conversation. */
export function nodeServices(options: NodeOptions = {}): Layer.Layer<AllParts | NodeFoundation> {
  return allParts.pipe(
    Layer.provide([nodeCheckpointPorts, gitOnSubprocess, nodeSourcePorts]),
    Layer.provideMerge(nodeFoundation(options)),
  );
}
