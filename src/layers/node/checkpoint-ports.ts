import * as Layer from "effect/Layer";
import type { CheckpointPorts } from "../../services/checkpoints/checkpoints.ts";
import type { Environment } from "../../services/ports/environment.ts";
import type { Subprocess } from "../../services/ports/subprocess.ts";
import { nodeObjectStore } from "./object-store.ts";
import { nodeProcesses } from "./processes.ts";
import { nodeRepositories } from "./repositories.ts";
import { nodeTreeScanner } from "./tree-scanner.ts";

export const nodeCheckpointPorts: Layer.Layer<CheckpointPorts, never, Environment | Subprocess> = Layer.mergeAll(
  nodeObjectStore,
  nodeTreeScanner,
  nodeRepositories,
  nodeProcesses,
);
