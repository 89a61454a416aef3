import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type CommandNames, commandNames } from "../../domain/host/command-names.ts";
import { ancestors, child, shortPath } from "../../domain/paths/paths.ts";
import { oneLine } from "../../domain/text/text.ts";
import { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";
import { Host } from "../session/host.ts";
import { peekKind } from "./peek.ts";

export const PROJECT_SETTINGS = ".pi/settings.json";

export class Project extends Context.Service<
  Project,
  {
    readonly root: string;
    /** The top of the git working tree around the launch directory. */
    readonly repository: string | undefined;
    /** The root's settings file, or else the nearest one above it in the repository, so that a new `src` hides none. */
    readonly settingsFile: string;
    /** A path for a message: relative to the root where it lies inside, and on one line. */
    readonly show: (path: string) => string;
    /** The commands for a message, as this host's user types them. */
    readonly commands: CommandNames;
  }
>()("pi-belay/Project") {}

const make = Effect.gen(function* () {
  const { launchDirectory, home } = yield* Environment;
  const files = yield* Files;

  let root: string | undefined;
  let repository: string | undefined;
  let nearest: string | undefined;
  for (const directory of ancestors(launchDirectory)) {
    // A repository of dot files does not make everything below the home directory one project.
    if (directory === home && directory !== launchDirectory) break;
    const settings = child(directory, PROJECT_SETTINGS);
    if ((yield* peekKind(files, settings)) === "file") nearest ??= settings;
    if ((yield* peekKind(files, child(directory, ".git"))) !== undefined) {
      repository = directory;
      break;
    }
    if (nearest !== undefined || (yield* peekKind(files, child(directory, "src"))) === "directory") root ??= directory;
  }
  const found = repository === undefined ? launchDirectory : (root ?? repository);
  const commands = commandNames((yield* Host).commands);
  const settingsFile = (repository && nearest) ?? child(found, PROJECT_SETTINGS);
  const show = (path: string): string => oneLine(shortPath(found, path));
  return Project.of({ root: found, repository, settingsFile, commands, show });
});

export const projectLayer = Layer.effect(Project, make);
