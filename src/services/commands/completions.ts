import * as Effect from "effect/Effect";
import { resolveToolPath } from "../../domain/call/tool-path.ts";
import type { Fault } from "../ports/fault.ts";
import { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";

/** The entries of the directory that the last word of `text` is in, written as that word begins. */
export const pathsStartingLike: (text: string) => Effect.Effect<ReadonlyArray<string>, Fault, Environment | Files> =
  Effect.fnUntraced(function* (text: string) {
    const directory = text.slice(text.search(/\S*$/)).replace(/[^/]*$/, "");
    const entries = yield* (yield* Files).list(resolveToolPath(directory, yield* Environment));
    return entries
      .filter(({ name }) => !/[\s\p{C}]/u.test(name))
      .map(({ name, kind }) => directory + name + (kind === "directory" ? "/" : ""));
  });
