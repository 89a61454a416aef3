// The lists of `checkpoints.exclude` that count for this project.
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { excludingFiles, type Exclusion } from "../../../domain/checkpoints/exclusions.ts";
import { LIMITS } from "../../../domain/limits.ts";
import { ancestors, child } from "../../../domain/paths/paths.ts";
import { resolveSettings } from "../../../domain/settings/resolve.ts";
import { counted, decodeSaved, someOf } from "../../../domain/text/text.ts";
import { Files } from "../../ports/files.ts";
import { Git } from "../../ports/git.ts";
import { Project, PROJECT_SETTINGS } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import { Warnings } from "../../session/warnings.ts";

const MOST_NAMED = 3;

export class Exclusions extends Context.Service<
  Exclusions,
  {
    readonly ofUser: Exclusion;
    /** The user's, and those of each settings file from the project up to its repository's top, trusted or not. */
    readonly all: ReadonlyArray<Exclusion>;
    /** Tells the user, once, if a project's list takes tracked files out of undo's reach. */
    readonly warnOfTracked: Effect.Effect<void>;
  }
>()("pi-belay/Exclusions") {}

const make = Effect.gen(function* () {
  const [files, git, settings, warnings] = [yield* Files, yield* Git, yield* Settings, yield* Warnings];
  const { root, repository, show, commands } = yield* Project;

  const listIn = (directory: string): Effect.Effect<Exclusion> =>
    files.read(child(directory, PROJECT_SETTINGS), { start: 0, length: LIMITS.documentBytes }).pipe(
      Effect.match({ onSuccess: decodeSaved, onFailure: () => "{}" }),
      Effect.map((text) => resolveSettings([{ file: "", text, kind: "project", parts: ["checkpoints"] }])),
      Effect.map(({ config }) => ({ directory, patterns: config.checkpoints.exclude })),
    );
  const found = yield* Effect.forEach(ancestors(root, repository ?? root), listIn);
  const ofProject = found.filter(({ patterns }) => patterns.length > 0);
  const ofUser = { directory: root, patterns: settings.ofUser.checkpoints.exclude };

  const warnOfTracked = Effect.gen(function* () {
    if (ofProject.length === 0 || repository === undefined) return;
    const tracked = (yield* git.tracked(repository, "all")).filter(excludingFiles(root, ofProject));
    if (tracked.length === 0) return;
    const which = `${counted(tracked.length, "tracked file")}: ${someOf(tracked.map(show), MOST_NAMED)}`;
    yield* warnings.once(
      `This project's checkpoints.exclude leaves out ${which}. ${commands.undo} cannot take back what a command does to them.`,
    );
  });

  return Exclusions.of({ ofUser, all: [ofUser, ...ofProject], warnOfTracked: yield* Effect.cached(warnOfTracked) });
});

export const exclusionsLayer = Layer.effect(Exclusions, make);
