import * as Layer from "effect/Layer";
import { type OptionChecks, readOptions, SHARED_CHECKS, TEXT, USER } from "../../domain/settings/options.ts";
import {
  type BelayServices,
  embedded,
  type EmbeddingOptions,
  oncePerBuild,
  warnOfOptions,
} from "../../services/embedded.ts";
import { type AllParts, allParts } from "../../services/layer.ts";
import { effectLogger } from "../../services/ports/user.ts";
import { otherHost } from "../../services/session/host.ts";
import { gitOnSubprocess } from "../git/git.ts";
import { nodeCheckpointPorts } from "./checkpoint-ports.ts";
import { type NodeFoundation, nodeFoundation, type NodeOptions } from "./foundation.ts";
import { nodeSourcePorts } from "./source-ports.ts";
import { withoutRepositoryFilters } from "./without-filters.ts";

export type NodeBelayOptions = NodeOptions & EmbeddingOptions;

/** @internal */
export const NODE_CHECKS: OptionChecks<NodeBelayOptions> = {
  ...SHARED_CHECKS,
  directory: TEXT,
  agentDirectory: TEXT,
  home: TEXT,
  user: USER,
};

/** @internal Every service, on Node. One layer serves one conversation. */
export function nodeServices(
  options: NodeOptions = {},
  mayRunFilters: boolean = options.trusted !== false,
): Layer.Layer<AllParts | NodeFoundation> {
  const git = mayRunFilters ? gitOnSubprocess : Layer.provide(gitOnSubprocess, Layer.fresh(withoutRepositoryFilters));
  return allParts.pipe(
    Layer.provide([nodeCheckpointPorts, git, nodeSourcePorts]),
    Layer.provideMerge(nodeFoundation(options)),
  );
}

/** pi-belay on the real disk. One build of the layer serves one conversation. A wrong option earns a warning. */
export function nodeBelay(given: NodeBelayOptions = {}): Layer.Layer<BelayServices> {
  const { options, problems } = readOptions(given, NODE_CHECKS);
  const inner = nodeServices({ ...options, user: options.user ?? effectLogger });
  const services = Layer.provide(Layer.merge(embedded(options), warnOfOptions(problems)), inner);
  return oncePerBuild(Layer.provide(services, otherHost(options.host)));
}
