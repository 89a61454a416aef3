import * as Layer from "effect/Layer";
import { FLAG, type OptionChecks, readOptions, SHARED_CHECKS, TEXT, USER } from "../../domain/settings/options.ts";
import {
  type BelayServices,
  embedded,
  type EmbeddingOptions,
  type HostServices,
  oncePerBuild,
  warnOfOptions,
} from "../../services/embedded.ts";
import { allParts } from "../../services/layer.ts";
import { effectLogger } from "../../services/ports/user.ts";
import { gitOnSubprocess } from "../git/git.ts";
import { nodeCheckpointPorts } from "./checkpoint-ports.ts";
import { nodeFoundation, type NodeOptions } from "./foundation.ts";
import { nodeSourcePorts } from "./source-ports.ts";
import { withoutRepositoryFilters } from "./without-filters.ts";

export interface NodeBelayOptions extends NodeOptions, EmbeddingOptions {
  /** Whether git may run the filters that the repository itself configures. Default: as `trusted`. */
  readonly runsGitFilters?: boolean | undefined;
}

/** @internal */
export const NODE_CHECKS: OptionChecks<NodeBelayOptions> = {
  ...SHARED_CHECKS,
  directory: TEXT,
  agentDirectory: TEXT,
  home: TEXT,
  user: USER,
  runsGitFilters: FLAG,
};

/** pi-belay on the real disk. One build of the layer serves one conversation. A wrong option earns a warning. */
export function nodeBelay(given: NodeBelayOptions = {}): Layer.Layer<BelayServices | HostServices> {
  const { options, problems } = readOptions(given, NODE_CHECKS);
  const mayRunFilters = options.runsGitFilters ?? options.trusted !== false;
  const git = mayRunFilters ? gitOnSubprocess : Layer.provide(gitOnSubprocess, Layer.fresh(withoutRepositoryFilters));
  const inner = allParts.pipe(
    Layer.provide([nodeCheckpointPorts, git, nodeSourcePorts]),
    Layer.provideMerge(nodeFoundation({ ...options, user: options.user ?? effectLogger })),
  );
  return oncePerBuild(Layer.provide(Layer.merge(embedded(options), warnOfOptions(problems)), inner));
}
