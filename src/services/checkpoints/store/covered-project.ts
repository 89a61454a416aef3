// The tree that checkpoints cover, which names their store.
import * as Effect from "effect/Effect";
import { ancestors, child } from "../../../domain/paths/paths.ts";
import { Files } from "../../ports/files.ts";
import { peek } from "../../project/peek.ts";
import { Project } from "../../project/project.ts";

/**
 * The repository, or the nearest directory in it with pi's settings. A `src` directory does not count here as it does
 * for contracts: a run may make or remove one, and a restart must still find that run's checkpoint.
 */
export const coveredProject: Effect.Effect<Project["Service"], never, Files | Project> = Effect.gen(function* () {
  const files = yield* Files;
  const project = yield* Project;
  const top = project.repository ?? project.root;
  for (const root of ancestors(project.root, top).slice(0, -1)) {
    const settings = yield* peek(files, child(root, ".pi/settings.json"));
    if (settings?.kind === "file") return { ...project, root };
  }
  return { ...project, root: top };
});
