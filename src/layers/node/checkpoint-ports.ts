import * as Layer from "effect/Layer";
import type { CheckpointPorts } from "../../services/checkpoints/checkpoints.ts";
import { nodeObjectStore } from "./store/object-store.ts";
import { nodeProcesses } from "./processes.ts";
import { nodeTreeScanner } from "./scan/scanner.ts";
import type { Environment } from "../../services/ports/environment.ts";
import type { Files } from "../../services/ports/files.ts";
import type { Subprocess } from "../../services/ports/subprocess.ts";
import { openFilesOfSystem } from "../portable/open-files.ts";

export const nodeCheckpointPorts: Layer.Layer<CheckpointPorts, never, Environment | Files | Subprocess> =
  Layer.mergeAll(openFilesOfSystem, nodeObjectStore, nodeTreeScanner, nodeProcesses);
