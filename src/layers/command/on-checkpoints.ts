import { deflateSync } from "node:zlib";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Reply } from "../../domain/commands/reply.ts";
import type { Given } from "../../domain/commands/verbs.ts";
import { checkpointsLayer } from "../../services/checkpoints/checkpoints.ts";
import {
  CHECKPOINT_VERBS,
  checkpointsAsJson,
  checkpointsAsPatch,
  type CheckpointVerb,
} from "../../services/commands/checkpoint-verbs.ts";
import type { CommandHost } from "../../services/commands/command-host.ts";
import { gitOnSubprocess } from "../git/git.ts";
import { nodeCheckpointPorts } from "../node/checkpoint-ports.ts";
import { nodeFoundation } from "../node/foundation.ts";
import { toNative } from "../node/native-path.ts";

const ENCODERS = { deflate: deflateSync, bytesOfName: (name: string): Uint8Array => Buffer.from(toNative(name)) };

export function runOnCheckpoints(verb: CheckpointVerb, given: Given, host: CommandHost): Promise<Reply> {
  const layer = checkpointsLayer.pipe(
    Layer.provide([nodeCheckpointPorts, gitOnSubprocess]),
    Layer.provideMerge(nodeFoundation()),
  );
  const format = given.flags.get("format");
  const runner = format === "json" ? checkpointsAsJson : CHECKPOINT_VERBS[verb];
  const work = format === "patch" ? checkpointsAsPatch(given, ENCODERS) : runner(given, host);
  return Effect.runPromise(Effect.provide(work, layer));
}
