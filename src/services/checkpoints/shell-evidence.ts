// What a command's text, checked against the disk, adds to a look at the project.
import * as Effect from "effect/Effect";
import type { Action } from "../../domain/tool-call.ts";
import { type Evidence, mentions } from "../../domain/undo/attribute.ts";
import type { Difference } from "../../domain/undo/entry.ts";
import { Files } from "../ports/files.ts";
import type { Scanner } from "../ports/tree-scanner.ts";

const MOST_PATHS = 1000;

export interface Clues {
  readonly command: string;
  /** Where it starts. */
  readonly directory: string | undefined;
  readonly named: ReadonlyArray<string>;
  readonly writes: ReadonlyArray<string>;
  /** What it is about to move from where we hold no copy. */
  readonly uncoveredSources: ReadonlyArray<string>;
}

export interface ShellEvidence {
  /** Before the command runs. */
  cluesOf(shell: Extract<Action, { _tag: "Shell" }> | undefined, scanner: Scanner): Effect.Effect<Clues>;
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
      cluesOf: Effect.fnUntraced(function* (shell, scanner) {
        const { command = "", directory, script } = shell ?? {};
        const moves = script?.writes.filter(({ kind, by }) => kind === "removal" && /\bmv$/.test(by)) ?? [];
        const uncoveredSources: Array<string> = [];
        for (const { path } of moves.slice(0, MOST_PATHS)) {
          if (!(yield* holdsData(path))) continue;
          const source = yield* real(path);
          if (!(yield* Effect.orElseSucceed(scanner("covers", source), () => false))) uncoveredSources.push(source);
        }
        const writes = script?.writes.map(({ path }) => path) ?? [];
        return { command, directory, named: [...(script?.named ?? []), ...writes], writes, uncoveredSources };
      }),
      weigh: Effect.fnUntraced(function* (clues, differences) {
        const named = clues.flatMap((clue) => clue.named);
        const ignoredPaths = differences.flatMap(({ path, ignored }) => (ignored === true ? path : []));
        const mentioned = clues.flatMap(({ command, directory, named }) =>
          directory === undefined ? [] : mentions(command, [directory, ...named], ignoredPaths),
        );
        const followed = ignoredPaths.length > 0 ? yield* Effect.forEach(named.slice(0, MOST_PATHS), real) : [];
        const moved = new Set(clues.flatMap(({ uncoveredSources }) => uncoveredSources));
        const seen = new Set(moved.size === 0 ? [] : differences.map(({ path }) => path));
        const gone: Array<Difference> = [];
        for (const path of moved) {
          if (seen.has(path) || (yield* holdsData(path))) continue;
          gone.push({ path, before: { kind: "uncaptured", reason: "outside", isFile: false, stamp: "moved" } });
        }
        return [[...differences, ...gone], { named: new Set([...named, ...mentioned, ...followed]), moved }];
      }),
    };
  },
);
