import * as os from "node:os";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { resolve, rootOf } from "../../domain/paths/paths.ts";
import {
  ABSOLUTE_PATH,
  type OptionChecks,
  PLATFORM,
  readOptions,
  settingsProblems,
  SHARED_CHECKS,
  USER,
} from "../../domain/settings/options.ts";
import type { CheckpointPorts } from "../../services/checkpoints/checkpoints.ts";
import type { Undo } from "../../services/checkpoints/undo/undo.ts";
import { directoryProblems, embedded, type HostServices, refuseOptions } from "../../services/embedded.ts";
import { foundation } from "../../services/foundation.ts";
import { allParts } from "../../services/layer.ts";
import type { Belay } from "../../services/pipeline/belay.ts";
import { Environment } from "../../services/ports/environment.ts";
import { Files } from "../../services/ports/files.ts";
import type { Git } from "../../services/ports/git.ts";
import { Subprocess } from "../../services/ports/subprocess.ts";
import { effectLogger, User } from "../../services/ports/user.ts";
import { realOrSame } from "../../services/project/peek.ts";
import type { NodeBelayOptions } from "../node/belay.ts";
import { defaultAgentDirectory } from "../node/environment.ts";
import { nodeHasher } from "../node/hasher.ts";
import { nodeSyntaxParser } from "../node/parse/tree-sitter.ts";
import { nodeProcesses } from "../node/processes.ts";
import { sourcePortsInProcess } from "../node/source-ports.ts";
import { objectStoreOnFiles } from "./object-store.ts";
import { openFilesOfSystem } from "./open-files.ts";
import { treeScannerOnFiles } from "./scanner.ts";
import { variablesOfPrograms } from "./variables.ts";

/** Paths are absolute, as the `Files` port knows them. */
export interface BelayOnOptions extends Omit<NodeBelayOptions, "runsGitFilters"> {
  /** Where the agent works. */
  readonly directory: string;
  /** Default: `HOME` of `variables`. */
  readonly home?: string | undefined;
  /** Default: with a `home`, none; without, those that `Subprocess` gives its programs. */
  readonly variables?: Readonly<Record<string, string | undefined>> | undefined;
  /** Of the machine behind the ports. Default: `win32` if `directory` is on a drive or a share, else `linux`. */
  readonly platform?: "linux" | "darwin" | "win32" | undefined;
}

const CHECKS: OptionChecks<BelayOnOptions> = {
  ...SHARED_CHECKS,
  directory: ABSOLUTE_PATH,
  agentDirectory: ABSOLUTE_PATH,
  home: ABSOLUTE_PATH,
  platform: PLATFORM,
  user: USER,
};

/** @internal The store and the scan go through `Files`. Journals are written by processes of this machine. */
export const checkpointPortsOnFiles: Layer.Layer<CheckpointPorts, never, Environment | Files | Subprocess> =
  Layer.mergeAll(openFilesOfSystem, objectStoreOnFiles, treeScannerOnFiles, nodeProcesses);

const environmentOf = Effect.fnUntraced(function* (options: BelayOnOptions) {
  const files = yield* Files;
  const root = rootOf(options.directory.replaceAll("\\", "/"));
  const directory = resolve(root, options.directory);
  const real = (path: string): Effect.Effect<string> => realOrSame(files, resolve(directory, path));
  const mustAsk = options.variables === undefined && options.home === undefined;
  const variables = (mustAsk ? yield* variablesOfPrograms(yield* Subprocess, directory) : options.variables) ?? {};
  const home = options.home ?? (variables["HOME"] || os.homedir());
  return Environment.of({
    launchDirectory: yield* real(directory),
    home: yield* real(home),
    agentDirectory: yield* real(options.agentDirectory ?? defaultAgentDirectory(home, variables)),
    platform: options.platform ?? (root === "/" ? "linux" : "win32"),
    variables,
    trusted: options.trusted ?? true,
  });
});

/** pi-belay on your own ports. One build of the layer serves one conversation. A wrong option is a defect. */
export function belayOn(
  options: BelayOnOptions,
): Layer.Layer<Belay | Undo | HostServices, never, Files | Git | Subprocess> {
  const checked = Effect.gen(function* () {
    const { options: usable, problems } = readOptions(options, CHECKS);
    yield* refuseOptions([...problems, ...settingsProblems(usable.settings)]);
    yield* refuseOptions(usable.directory === undefined ? ["directory: it is missing"] : []);
    const environment = yield* environmentOf(options);
    yield* refuseOptions(yield* Effect.provideService(directoryProblems, Environment, environment));
    return embedded(options).pipe(
      Layer.provide(allParts),
      Layer.provide([checkpointPortsOnFiles, sourcePortsInProcess]),
      Layer.provide(foundation(options)),
      Layer.provide([
        nodeHasher,
        nodeSyntaxParser,
        Layer.succeed(Environment, environment),
        Layer.succeed(User, options.user ?? effectLogger),
      ]),
      Layer.flatMap((context) => Layer.succeedContext(Context.omit(Files, Subprocess)(context))),
    );
  });
  // Never shared: one value of this layer may be given the ports of several machines.
  return Layer.fresh(Layer.unwrap(checked));
}
