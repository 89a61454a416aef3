import * as Layer from "effect/Layer";
import type { CheckpointPorts } from "../../services/checkpoints/checkpoints.ts";
import { nodeObjectStore } from "./store/object-store.ts";
import { nodeProcesses } from "./processes.ts";
import { nodeTreeScanner } from "./scan/scanner.ts";

export const nodeCheckpointPorts: Layer.Layer<CheckpointPorts> = Layer.mergeAll(
  nodeObjectStore,
  nodeTreeScanner,
  nodeProcesses,
);
