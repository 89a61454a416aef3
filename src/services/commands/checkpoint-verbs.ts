// The commands that need only the checkpoints.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { askedOf } from "../../domain/checkpoints/undo/request.ts";
import { failure, type Reply, report } from "../../domain/commands/reply.ts";
import type { Given } from "../../domain/commands/verbs.ts";
import { relative } from "../../domain/paths/paths.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import type { PatchEncoders } from "../checkpoints/review/patch.ts";
import { Viewer } from "../checkpoints/review/viewer.ts";
import { type Confirm, stop } from "../checkpoints/undo/outcome.ts";
import { undoInHost } from "../hosting/conversation-host.ts";
import type { Fault } from "../ports/fault.ts";
import { User } from "../ports/user.ts";
import { Settings } from "../project/settings.ts";
import type { CommandHost } from "./command-host.ts";
import { printable } from "../../domain/text/text.ts";

export type CheckpointVerb = "review" | "checkpoints" | "show" | "undo" | "redo" | "forget";
type Needs = Checkpoints | Settings | User | Viewer;
type Replying = Effect.fn.Return<Reply, Fault, Needs>;

const answered = <A>(answer: Result.Result<A, string>, reply: (found: A) => Reply): Reply =>
  Result.match(answer, { onFailure: (why) => failure(why), onSuccess: reply });

/** A question quotes prompts and paths too. */
const safely = (confirm: Confirm | undefined): Confirm | undefined =>
  confirm && ((title, preview) => confirm(printable(title), preview.map(printable)));

const review = Effect.fnUntraced(function* (_: Given, host: CommandHost): Replying {
  if (host.browse === undefined) return failure("review needs a terminal. belay checkpoints prints text.");
  const [checkpoints, viewer] = [yield* Checkpoints, yield* Viewer];
  const text = yield* host.browse((screen) =>
    viewer.browse({
      ...screen,
      conversation: () => host.conversation(),
      canRewind: host.move !== undefined,
      undo: (asked, ask) =>
        host.isBusy?.() === true
          ? Effect.succeed(stop("failed", "The agent is still at work. Stop it first."))
          : Effect.provideService(undoInHost(host, asked, ask), Checkpoints, checkpoints),
    }),
  );
  return report(text === "" ? [] : text);
});

const checkpoints = Effect.fnUntraced(function* (given: Given, host: CommandHost): Replying {
  const [viewer, { paths, flags }, [target]] = [yield* Viewer, given, given.operands];
  if (target === undefined) return report(yield* viewer.list(host.conversation(), { all: flags.has("all"), paths }));
  const diff = yield* viewer.diff(host.conversation(), { target, paths });
  return answered(diff, (lines) => ({ ...report(lines), form: "diff" }));
});

const undo = Effect.fnUntraced(function* (given: Given, host: CommandHost, isRedo: boolean = false): Replying {
  const asked = askedOf(given, isRedo);
  yield* host.waitForAgent ?? Effect.void;
  const { status, lines, isUnknown } = yield* undoInHost(host, asked, safely(host.confirm));
  if (isUnknown === true) return failure(...lines);
  const ending = status === "conflict" ? "objection" : status === "failed" ? status : "done";
  return { ...report(lines), form: "undo", status: ending };
});

const forget = Effect.fnUntraced(function* ({ operands, flags }: Given, host: CommandHost): Replying {
  yield* host.waitForAgent ?? Effect.void;
  // Nothing reverses it, so we prefer the dialogs, which start on No.
  const [{ dialogs }, { askSeconds: seconds }] = [yield* User, (yield* Settings).config];
  const ask: Confirm | undefined = dialogs && ((title, lines) => dialogs.confirm({ title, lines, seconds }));
  const request = { paths: operands, yes: flags.has("yes") };
  return report((yield* (yield* Checkpoints).forget(request, safely(ask ?? host.confirm))).lines);
});

export const CHECKPOINT_VERBS: Readonly<
  Record<CheckpointVerb, (given: Given, host: CommandHost) => Effect.Effect<Reply, Fault, Needs>>
> = {
  review,
  checkpoints,
  show: ({ operands: [id = "", path = ""] }) =>
    Viewer.use((viewer) =>
      Effect.map(viewer.contentBefore(id, path), (found) => answered(found, (bytes) => ({ ...report(), bytes }))),
    ),
  undo,
  redo: (given, host) => undo(given, host, true),
  forget,
};

/** `belay checkpoints --format json`, newest first. Paths are from the root of the project that the store covers. */
export const checkpointsAsJson = Effect.fnUntraced(function* (
  { operands: [target], paths }: Given,
  host: CommandHost,
): Replying {
  const viewer = yield* Viewer;
  return answered(yield* viewer.records(host.conversation(), { target, paths }), (records) => {
    const listed = records.toReversed().map(({ id, at, prompt, paths: changed, status }) => {
      const files = changed.map((path) => relative(viewer.root, path) ?? path);
      return { id, time: new Date(at).toISOString(), prompt, files, undone: status === "undone" };
    });
    return report(JSON.stringify({ checkpoints: listed }, undefined, 2));
  });
});

/** `belay checkpoints --format patch`. */
export const checkpointsAsPatch = Effect.fnUntraced(function* (
  { operands: [target = ""], paths }: Given,
  encoders: PatchEncoders,
): Replying {
  return answered(yield* (yield* Viewer).patch({ target, paths }, encoders), ({ bytes, leftOut }) => {
    const why = `not in the patch, since they lie outside the repository or were not saved: ${leftOut.join(", ")}`;
    return { ...report(), bytes, problems: leftOut.length === 0 ? [] : [why] };
  });
});
