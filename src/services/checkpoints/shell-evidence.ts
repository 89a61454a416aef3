// What a command's text, checked against the disk, adds to a look at the project.
import * as Effect from "effect/Effect";
import type { ShellScript } from "../../domain/shell/script.ts";
import type { Evidence } from "../../domain/undo/attribute.ts";
import type { Difference } from "../../domain/undo/entry.ts";
import { Files } from "../ports/files.ts";
import type { Scanner } from "../ports/tree-scanner.ts";

const MOST_PATHS = 1000;

export interface Clues {
  readonly named: ReadonlyArray<string>;
  /** What it is about to move from where we hold no copy. */
  readonly uncoveredSources: ReadonlyArray<string>;
}

export interface ShellEvidence {
  /** Before the command runs. */
  cluesOf(script: ShellScript | undefined, scanner: Scanner): Effect.Effect<Clues>;
  /** Gives the differences, with the uncovered sources that are now gone among them. */
  weigh(
    clues: ReadonlyArray<Clues>,
    differences: ReadonlyArray<Difference>,
  ): Effect.Effect<readonly [ReadonlyArray<Difference>, Evidence]>;
}

export const makeShellEvidence: Effect.Effect<ShellEvidence, never, Files> = Effect.map(
  Effect.service(Files),
  (files) => {
    const real = (path: string): Effect.Effect<string> => Effect.orElseSucceed(files.realPath(path), () => path);
    const holdsData = (path: string): Effect.Effect<boolean> =>
      files.lstat(path).pipe(
        Effect.map((info) => info?.kind === "file" || info?.kind === "directory"),
        Effect.orElseSucceed(() => false),
      );

    return {
      cluesOf: Effect.fnUntraced(function* (script, scanner) {
        const moves = script?.writes.filter(({ kind, by }) => kind === "removal" && /\bmv$/.test(by)) ?? [];
        const uncoveredSources: Array<string> = [];
        for (const { path } of moves.slice(0, MOST_PATHS)) {
          if (!(yield* holdsData(path))) continue;
          const source = yield* real(path);
          if (!(yield* Effect.orElseSucceed(scanner("covers", source), () => false))) uncoveredSources.push(source);
        }
        return {
          named: [...(script?.named ?? []), ...(script?.writes.map(({ path }) => path) ?? [])],
          uncoveredSources,
        };
      }),
      weigh: Effect.fnUntraced(function* (clues, differences) {
        const named = clues.flatMap((clue) => clue.named);
        const needsLinks = differences.some(({ ignored }) => ignored === true);
        const followed = needsLinks ? yield* Effect.forEach(named.slice(0, MOST_PATHS), real) : [];
        const moved = new Set(clues.flatMap(({ uncoveredSources }) => uncoveredSources));
        const seen = new Set(moved.size === 0 ? [] : differences.map(({ path }) => path));
        const gone: Array<Difference> = [];
        for (const path of moved) {
          if (seen.has(path) || (yield* holdsData(path))) continue;
          gone.push({ path, before: { kind: "uncaptured", reason: "outside", isFile: false, stamp: "moved" } });
        }
        return [[...differences, ...gone], { named: new Set([...named, ...followed]), moved }];
      }),
    };
  },
);
