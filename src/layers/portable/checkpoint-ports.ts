import * as Layer from "effect/Layer";
import type { CheckpointPorts } from "../../services/checkpoints/checkpoints.ts";
import type { Files } from "../../services/ports/files.ts";
import { nodeProcesses } from "../node/processes.ts";
import { objectStoreOnFiles } from "./object-store.ts";
import { treeScannerOnFiles } from "./scanner.ts";
import type { Environment } from "../../services/ports/environment.ts";
import type { Subprocess } from "../../services/ports/subprocess.ts";
import { openFilesOfSystem } from "./open-files.ts";

/** The store and the scan through `Files` alone. Journals are written by processes like this one, wherever they lie. */
export const checkpointPortsOnFiles: Layer.Layer<CheckpointPorts, never, Environment | Files | Subprocess> =
  Layer.mergeAll(openFilesOfSystem, objectStoreOnFiles, treeScannerOnFiles, nodeProcesses);
