import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { SLASH_NAMES } from "../../domain/host/command-names.ts";
import { child, resolve } from "../../domain/paths/paths.ts";
import { foundation, type FoundationOptions } from "../../services/foundation.ts";
import { Environment } from "../../services/ports/environment.ts";
import { type Dialogs, User } from "../../services/ports/user.ts";
import type { NodeFoundation } from "../node/foundation.ts";
import { nodeHasher } from "../node/hasher.ts";
import { nodeSyntaxParser } from "../node/parse/tree-sitter.ts";
import { MemoryDisk } from "./memory-disk.ts";
import { memoryFiles } from "./memory-files.ts";
import { type Programs, scriptedSubprocess } from "./scripted-subprocess.ts";

export interface TestOptions extends FoundationOptions {
  /** By path, relative to the project or absolute. */
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
  readonly programs?: Programs;
  /** The disk of an earlier project, to act out a restart or a second process. */
  readonly disk?: MemoryDisk;
  /** Relative to the project. */
  readonly launchDirectory?: string;
  /** `darwin` and `win32` ignore letter case, and `win32` puts everything on `C:/`. Default: `linux`. */
  readonly platform?: "linux" | "darwin" | "win32";
  readonly variables?: Readonly<Record<string, string>>;
  readonly trusted?: boolean;
  /** How the user answers. Default: nobody can be asked. */
  readonly dialogs?: Dialogs;
}

export interface TestProject<Services> {
  readonly disk: MemoryDisk;
  /** `/project`, or `C:/project`. */
  readonly root: string;
  readonly home: string;
  readonly agentDirectory: string;
  /** The absolute path of a file in the project. */
  readonly path: (relative: string) => string;
  /** What the user has been told. */
  readonly warnings: ReadonlyArray<string>;
  readonly status: ReadonlyMap<string, string | undefined>;
  readonly layer: Layer.Layer<Services>;
}

/** A project in memory with the shared services, by default for a host like pi. Hashing and parsing are pure, so they are the real ones. */
export function testFoundation(options: TestOptions = {}): TestProject<NodeFoundation> {
  const { platform = "linux", variables = {}, trusted = true } = options;
  const disk = options.disk ?? new MemoryDisk({ ignoresCase: platform !== "linux" });
  const drive = platform === "win32" ? "C:/" : "/";
  const [root, home] = [child(drive, "project"), child(drive, "home/user")];
  const agentDirectory = child(home, ".pi/agent");
  const path = (relative: string): string => resolve(root, relative);
  const launchDirectory = path(options.launchDirectory ?? ".");
  for (const directory of [launchDirectory, agentDirectory]) disk.makeDirectory(directory);
  for (const [name, content] of Object.entries(options.files ?? {})) disk.write(path(name), content);

  const warnings: Array<string> = [];
  const status = new Map<string, string | undefined>();
  const ports = Layer.mergeAll(
    memoryFiles(disk),
    scriptedSubprocess(options.programs ?? {}),
    nodeHasher,
    nodeSyntaxParser,
    Layer.succeed(Environment, { launchDirectory, home, agentDirectory, platform, variables, trusted }),
    Layer.succeed(User, {
      warn: (text) => Effect.sync(() => void warnings.push(text)),
      setStatus: (key, text) => Effect.sync(() => void status.set(key, text)),
      dialogs: options.dialogs,
    }),
  );
  const layer = Layer.provideMerge(
    foundation({ host: { commands: SLASH_NAMES, hasPiTools: true }, ...options }),
    ports,
  );
  return { disk, root, home, agentDirectory, path, warnings, status, layer };
}
