import * as Context from "effect/Context";
import * as Data from "effect/Data";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import type { Conversation } from "../../domain/checkpoints/conversation.ts";
import {
  type CheckpointRecord,
  EMPTY_PLAN,
  type FileRecord,
  type UndoPlan,
} from "../../domain/checkpoints/review/records.ts";
import type { UndoRequest } from "../../domain/checkpoints/undo/request.ts";
import { type CheckRecord, checkRecord } from "../../domain/gates/check-output.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import { Viewer } from "../checkpoints/review/viewer.ts";
import { type CheckRequest, Inspector } from "../gates/tree/inspector.ts";
import type { Fault } from "../ports/fault.ts";
import { Project } from "../project/project.ts";

/** The request names no checkpoint or file that we have, or cannot be planned. The message is for the user. */
export class ReviewError extends Data.TaggedError("ReviewError")<{ readonly message: string }> {}

/** What the agent did, as data. Nothing here changes a file. `target` and `paths` are as in an `UndoRequest`. */
export class Review extends Context.Service<
  Review,
  {
    /** Oldest first. With `paths`, those that changed one of them. */
    checkpoints(
      conversation: Conversation,
      paths?: ReadonlyArray<string>,
    ): Effect.Effect<ReadonlyArray<CheckpointRecord>, Fault | ReviewError>;
    /** The net changes of a checkpoint or a range. */
    files(
      conversation: Conversation,
      target: string,
      paths?: ReadonlyArray<string>,
    ): Effect.Effect<ReadonlyArray<FileRecord>, Fault | ReviewError>;
    /** A file's bytes before the checkpoint with this id. */
    contentBefore(id: string, path: string): Effect.Effect<Uint8Array, Fault | ReviewError>;
    /** What `Undo.undo` would do now. */
    plan(conversation: Conversation, request?: UndoRequest): Effect.Effect<UndoPlan, Fault | ReviewError>;
    /** What `belay check` finds. */
    check(request?: CheckRequest): Effect.Effect<CheckRecord, Fault>;
  }
>()("pi-belay/Review") {}

const make = Effect.gen(function* () {
  const [checkpoints, inspector, viewer] = [yield* Checkpoints, yield* Inspector, yield* Viewer];
  const project = yield* Project;
  const orError = <A>(answer: Effect.Effect<Result.Result<A, string>, Fault>): Effect.Effect<A, Fault | ReviewError> =>
    Effect.flatMap(answer, (found) =>
      Effect.fromResult(Result.mapError(found, (message) => new ReviewError({ message }))),
    );
  return Review.of({
    checkpoints: (conversation, paths) => orError(viewer.records(conversation, { paths })),
    files: (conversation, target, paths) => orError(viewer.files(conversation, { target, paths })),
    contentBefore: (id, path) => orError(viewer.contentBefore(id, path)),
    plan: Effect.fnUntraced(function* (conversation, request) {
      const dryRun = { ...request, yes: false, isDryRun: true };
      const { status, lines, plan, isUnknown } = yield* checkpoints.undo(conversation, dryRun);
      const isRefused = isUnknown === true || (status === "failed" && plan === undefined);
      return isRefused ? yield* new ReviewError({ message: lines.join("\n") }) : (plan ?? EMPTY_PLAN);
    }),
    check: (request = {}) => Effect.map(inspector.check(request), (result) => checkRecord(result, project)),
  });
});

/** @internal */
export const reviewLayer = Layer.effect(Review, make);
