// Git working trees in ignored directories, such as `.worktrees/fix`. One is covered once a call names a path in it.
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { ancestors, child, isWithin } from "../../../domain/paths/paths.ts";
import { repositoryDataAt } from "../../../domain/checkpoints/not-ours.ts";
import { Files } from "../../ports/files.ts";
import { peekLink } from "../../project/peek.ts";
import { Project } from "../../project/project.ts";
import { Observer } from "./observer.ts";

const MOST_PENDING = 1000;

export class WorkingTrees extends Context.Service<
  WorkingTrees,
  {
    /** It costs nothing until the next `cover`. */
    named(paths: ReadonlyArray<string>): void;
    /** Before a call that may change anything. */
    readonly cover: Effect.Effect<void>;
  }
>()("pi-belay/WorkingTrees") {}

const make = Effect.gen(function* () {
  const observer = yield* Observer;
  const files = yield* Files;
  const { root } = yield* Project;
  const pending = new Set<string>();
  return WorkingTrees.of({
    named: (paths) => {
      for (const path of paths) if (pending.size < MOST_PENDING && isWithin(root, path)) pending.add(path);
    },
    cover: Effect.gen(function* () {
      const candidates = new Set([...pending].flatMap((path) => ancestors(path, root).slice(0, -1)));
      pending.clear();
      const found: Array<string> = [];
      for (const directory of candidates) {
        if (repositoryDataAt(directory) !== undefined || directory.includes("/node_modules/", root.length)) continue;
        if (yield* peekLink(files, child(directory, ".git"))) found.push(directory);
      }
      if (found.length > 0) yield* observer.cover(found);
    }),
  });
});

export const workingTreesLayer = Layer.effect(WorkingTrees, make);
