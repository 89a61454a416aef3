import * as Layer from "effect/Layer";
import type { CheckpointPorts } from "../../services/checkpoints/checkpoints.ts";
import type { Environment } from "../../services/ports/environment.ts";
import type { Subprocess } from "../../services/ports/subprocess.ts";
import { nodeObjectStore } from "./store/object-store.ts";
import { nodeProcesses } from "./processes.ts";
import { nodeRepositories } from "../git/repositories.ts";
import { nodeTreeScanner } from "./scan/scanner.ts";

export const nodeCheckpointPorts: Layer.Layer<CheckpointPorts, never, Environment | Subprocess> = Layer.mergeAll(
  nodeObjectStore,
  nodeTreeScanner,
  nodeRepositories,
  nodeProcesses,
);
