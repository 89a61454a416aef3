import * as Effect from "effect/Effect";
import { Lru } from "../../domain/lru.ts";
import type { Files } from "../ports/files.ts";

const BYTES_FOR_EACH = 1024;

/** Gives what `derive` makes of a path, and asks it again only once the path has changed. A failure is not kept. */
export function fileMemo<A, E>(
  files: Files["Service"],
  derive: (path: string) => Effect.Effect<A, E>,
  mostBytes: number,
  bytesOf: (value: A) => number = () => 0,
): (path: string) => Effect.Effect<A, E> {
  const kept = new Lru<string, { stamp: string; value: A }>(mostBytes, ({ value }) => BYTES_FOR_EACH + bytesOf(value));
  return (path) =>
    Effect.flatMap(files.stamps([path]), ([stamp = ""]) => {
      const known = kept.get(path);
      if (known?.stamp === stamp) return Effect.succeed(known.value);
      return Effect.map(derive(path), (value) => {
        kept.set(path, { stamp, value });
        return value;
      });
    });
}
