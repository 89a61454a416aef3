// What a command's text says, with its paths followed through links as the disk has them before it runs.
import * as Effect from "effect/Effect";
import { ancestors, baseName, child, isWithin, parent } from "../../../domain/paths/paths.ts";
import type { ShellScript } from "../../../domain/shell/script.ts";
import { type Evidence, NO_EVIDENCE } from "../../../domain/checkpoints/record/attribute.ts";
import type { Move } from "../../../domain/checkpoints/record/moves.ts";
import type { Endangered } from "../../../domain/checkpoints/record/rescue.ts";
import { Files } from "../../ports/files.ts";
import { realOrSame } from "../../project/peek.ts";
import { Project } from "../../project/project.ts";

const MOST_NAMED = 50;

export interface Clues {
  readonly evidence: Evidence;
  readonly endangered: ReadonlyArray<Endangered>;
  /** The first few paths that it names. */
  readonly named: ReadonlyArray<string>;
  /** It may read more than those. */
  readonly readsMore: boolean;
}

/** Of a tool that is no shell. */
export const NO_CLUES: Clues = { evidence: NO_EVIDENCE, endangered: [], named: [], readsMore: true };

export const cluesOf = Effect.fnUntraced(function* (
  script: ShellScript,
): Effect.fn.Return<Clues, never, Files | Project> {
  const files = yield* Files;
  const { root } = yield* Project;
  const kindOf = (path: string): Effect.Effect<string | undefined> =>
    Effect.match(files.lstat(path), { onSuccess: (info) => info?.kind, onFailure: () => "other" });
  const through = (path: string): Effect.Effect<string> => realOrSame(files, path);
  /** A link itself, and not what it leads to. */
  const at = Effect.fnUntraced(function* (path: string) {
    return (yield* kindOf(path)) === "link"
      ? child(yield* through(parent(path)), baseName(path))
      : yield* through(path);
  });

  const written = yield* Effect.forEach(script.writes, ({ path, kind, keepsContent }) =>
    Effect.map(kind === "content" ? through(path) : at(path), (real): Endangered => {
      return { path: real, threat: keepsContent ? "appended" : "destroyed" };
    }),
  );
  const sweeps = yield* Effect.forEach(script.sweeps, ({ path, isWhole }) =>
    Effect.map(through(path), (real): Endangered => ({ path: real, threat: isWhole ? "swept" : "sifted" })),
  );
  const handed = yield* Effect.forEach(script.handed, through);
  const moves = yield* Effect.forEach(
    script.moves,
    Effect.fnUntraced(function* ({ from, to }): Effect.fn.Return<Move> {
      const source = (yield* kindOf(from)) === undefined ? "missing" : "present";
      return { from: yield* at(from), to: to === undefined ? undefined : yield* at(to), source };
    }),
  );
  const made: Array<string> = [];
  for (const directory of new Set(written.map(({ path }) => parent(path)))) {
    for (const above of ancestors(directory)) {
      if ((yield* kindOf(above)) !== undefined) break;
      made.push(above);
    }
  }
  const sources = script.named.filter((path) => !isWithin("/dev", path));
  const named = yield* Effect.forEach([...new Set([...sources, ...script.handed])].slice(0, MOST_NAMED), through);
  return {
    evidence: {
      writes: written.map(({ path }) => path),
      handed,
      swept: sweeps.flatMap(({ path, threat }) => (threat === "swept" ? path : [])),
      moves,
      isOpaque: script.opaque,
      isConfined: script.confined,
    },
    endangered: [
      ...written,
      ...sweeps,
      ...handed.map((path): Endangered => ({ path, threat: "named" })),
      ...made.map((path): Endangered => ({ path, threat: "made" })),
    ],
    named,
    // What comes from outside the project may be anything that an earlier command has put there.
    readsMore: script.opaque || named.length === MOST_NAMED || named.some((path) => !isWithin(root, path)),
  };
});
