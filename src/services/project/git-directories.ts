import * as Effect from "effect/Effect";
import { child, resolve } from "../../domain/paths/paths.ts";
import { fromBytes } from "../../domain/text/text.ts";
import { Files } from "../ports/files.ts";

export interface GitDirectories {
  /** Holds this working tree's HEAD and index. */
  readonly own: string;
  /** Holds the refs and objects, which all working trees share. */
  readonly common: string;
}

/** In a linked working tree or a submodule, `.git` is a file that says where git's directory is. */
export const gitDirectories = Effect.fnUntraced(function* (
  repository: string,
): Effect.fn.Return<GitDirectories, never, Files> {
  const files = yield* Files;
  const textOf = Effect.fnUntraced(
    function* (path: string) {
      return (yield* files.stat(path))?.kind === "file" ? fromBytes(yield* files.read(path)).trim() : "";
    },
    Effect.orElseSucceed(() => ""),
  );
  const own = resolve(repository, /^gitdir: (.+)/.exec(yield* textOf(child(repository, ".git")))?.[1] ?? ".git");
  return { own, common: resolve(own, yield* textOf(child(own, "commondir"))) };
});
