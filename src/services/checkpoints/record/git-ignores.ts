// What the repositories around and inside the project say is ignored, and what they track all the same.
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { ancestors, child, isWithin } from "../../../domain/paths/paths.ts";
import { Files } from "../../ports/files.ts";
import { Git } from "../../ports/git.ts";
import type { OuterRules } from "../../ports/tree-scanner.ts";
import { peek, peekLink, textOrNone } from "../../project/peek.ts";
import { Project } from "../../project/project.ts";
import { gitDirectories } from "../../project/git-directories.ts";
import { repositoryDataAt } from "../../../domain/checkpoints/not-ours.ts";

const MOST_REPOSITORIES = 100;
const MOST_NAMED = 1000;

export class GitIgnores extends Context.Service<
  GitIgnores,
  {
    /** Gives rules only if they differ from the last that it gave. It runs git only where an index has changed. */
    changed(nested: ReadonlyArray<string>): Effect.Effect<OuterRules | undefined>;
    /** A call names these paths. It costs nothing until the next `namedWorkingTrees`. */
    noteNamed(paths: ReadonlyArray<string>): void;
    /** The git working trees, such as `.worktrees/fix`, around the paths that were named since the last time. */
    readonly namedWorkingTrees: Effect.Effect<ReadonlyArray<string>>;
    /** These working trees lie in ignored places, and are covered from now on. Gives whether any of them is new. */
    addWorkingTrees(tops: ReadonlyArray<string>): boolean;
    /** An ignore file has changed, and with it perhaps which tracked files are ignored. */
    invalidate(): void;
    /** The next answer is given even if it is the same. */
    forget(): void;
  }
>()("pi-belay/GitIgnores") {}

const make = Effect.gen(function* () {
  const files = yield* Files;
  const git = yield* Git;
  const { root, repository } = yield* Project;
  let known = new Map<string, { readonly stamp: string; readonly tracked: ReadonlyArray<string> }>();
  let last: OuterRules | undefined;
  let invalidations = 0;
  let workingTrees: ReadonlyArray<string> = [];
  const named = new Set<string>();

  const readRepository = Effect.fnUntraced(function* (top: string, above: string) {
    const { own, common } = yield* Effect.provideService(gitDirectories(top), Files, files);
    const text = (yield* textOrNone(files, child(common, "info/exclude"))) ?? "";
    const index = yield* peek(files, child(own, "index"));
    // Our ignore rules reach into a nested repository, whose git does not know them.
    const which = isWithin(top, root) ? "ignored" : "all";
    const stamp = [index?.modifiedAt, index?.size, ...(which === "all" ? [] : [invalidations, text, above])].join();
    const cached = known.get(top);
    const tracked = cached?.stamp === stamp ? cached.tracked : yield* git.tracked(top, which);
    return { directory: top, text, stamp, tracked };
  });

  return GitIgnores.of({
    changed: Effect.fnUntraced(function* (nested) {
      const outside = repository === undefined ? [] : ancestors(root, repository).slice(1).reverse();
      const above = yield* Effect.forEach(outside, (directory) =>
        Effect.map(textOrNone(files, child(directory, ".gitignore")), (text = "") => ({ directory, text })),
      );
      const all = new Set([...(repository === undefined ? [] : [repository]), ...[...nested, ...workingTrees].sort()]);
      const tops = [...all].slice(0, MOST_REPOSITORIES);
      const aboveText = JSON.stringify(above);
      const read = yield* Effect.forEach(tops, (top) => readRepository(top, aboveText), { concurrency: 4 });
      known = new Map(read.map(({ directory, stamp, tracked }) => [directory, { stamp, tracked }]));
      const ignores = [...read.map(({ directory, text }) => ({ directory, text })), ...above];
      const rules = { ignores, tracked: read.flatMap(({ tracked }) => tracked), workingTrees };
      const isSame =
        last?.tracked.length === rules.tracked.length &&
        last.tracked.every((path, index) => path === rules.tracked[index]) &&
        last.workingTrees === workingTrees &&
        JSON.stringify(last.ignores) === JSON.stringify(ignores);
      last = rules;
      return isSame ? undefined : rules;
    }),
    noteNamed: (paths) => {
      for (const path of paths) if (named.size < MOST_NAMED && isWithin(root, path)) named.add(path);
    },
    namedWorkingTrees: Effect.gen(function* () {
      const candidates = new Set([...named].flatMap((path) => ancestors(path, root).slice(0, -1)));
      named.clear();
      const found: Array<string> = [];
      for (const directory of candidates) {
        if (repositoryDataAt(directory) !== undefined || directory.includes("/node_modules/", root.length)) continue;
        if (yield* peekLink(files, child(directory, ".git"))) found.push(directory);
      }
      return found;
    }),
    addWorkingTrees: (tops) => {
      const added = tops.filter((top) => !workingTrees.includes(top));
      if (added.length > 0) workingTrees = [...workingTrees, ...added];
      return added.length > 0;
    },
    invalidate: () => invalidations++,
    forget: () => (last = undefined),
  });
});

export const gitIgnoresLayer = Layer.effect(GitIgnores, make);
