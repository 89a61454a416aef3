// The agent's changes of some runs as a patch.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { WHOLE_PROJECT } from "../../../domain/checkpoints/conversation.ts";
import { patchOf, patchSide, type PatchTools } from "../../../domain/checkpoints/review/patch.ts";
import type { DiffRequest } from "../../../domain/checkpoints/undo/request.ts";
import { narrow } from "../../../domain/checkpoints/undo/merge.ts";
import { relative } from "../../../domain/paths/paths.ts";
import type { Fault } from "../../ports/fault.ts";
import { Hasher } from "../../ports/hasher.ts";
import { Project } from "../../project/project.ts";
import { sidesOf } from "./diffs.ts";
import { filesAsked, type ReportNeeds } from "./reports.ts";

export interface Patch {
  readonly bytes: Uint8Array;
  /** The paths that it lacks: those outside the repository, and those of which we hold no copy. */
  readonly leftOut: ReadonlyArray<string>;
}

/** What the system does for a patch. */
export interface PatchEncoders extends Pick<PatchTools, "deflate"> {
  readonly bytesOfName: (name: string) => Uint8Array;
}

export const patch = Effect.fnUntraced(function* (
  request: DiffRequest,
  { deflate, bytesOfName }: PatchEncoders,
): Effect.fn.Return<Result.Result<Patch, string>, Fault, Hasher | ReportNeeds> {
  const [hasher, { repository, root, show }] = [yield* Hasher, yield* Project];
  const asked = yield* filesAsked(WHOLE_PROJECT, request, ({ hold }) => hold !== "unsure");
  if (Result.isFailure(asked)) return Result.fail(asked.failure);
  const tools = { deflate, blobId: (bytes: Uint8Array) => hasher.blobId(bytes) };
  const [parts, leftOut] = [new Array<string>(), new Set<string>()];
  for (const file of asked.success.files) {
    const [from, to] = [file.from ?? file.path, file.path].map((path) => relative(repository ?? root, path));
    for (const { before, after, oldBytes, newBytes } of yield* sidesOf(file)) {
      const isHeld = before?.kind !== "uncaptured" && after?.kind !== "uncaptured" && oldBytes && newBytes;
      if (!isHeld || from === undefined || to === undefined) leftOut.add(show(file.path));
      if (!isHeld) continue;
      const old = from === undefined ? undefined : patchSide(bytesOfName(from), before, oldBytes);
      parts.push(patchOf(old, to === undefined ? undefined : patchSide(bytesOfName(to), after, newBytes), tools));
    }
  }
  return Result.succeed({ bytes: narrow(parts.join("")), leftOut: [...leftOut] });
});
