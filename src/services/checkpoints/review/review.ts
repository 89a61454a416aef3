import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Result from "effect/Result";
import type * as Scope from "effect/Scope";
import { type Conversation, timeline } from "../../../domain/checkpoints/conversation.ts";
import { type Completion, completions } from "../../../domain/checkpoints/review/completions.ts";
import type { DiffRequest, FLAGS, ListRequest } from "../../../domain/checkpoints/undo/request.ts";
import { countWords, MOST_TOTALLED, sumOf } from "../../../domain/checkpoints/review/diff.ts";
import { sizeOf } from "../../../domain/checkpoints/review/listing.ts";
import { relative } from "../../../domain/paths/paths.ts";
import { Environment } from "../../ports/environment.ts";
import type { Fault } from "../../ports/fault.ts";
import type { Hasher } from "../../ports/hasher.ts";
import { browse, type BrowseNeeds, type BrowserHost, type Browsing } from "./browse.ts";
import { contentBefore } from "./content-before.ts";
import { countOf, filesOf } from "./diffs.ts";
import { type Patch, patch, type PatchEncoders } from "./patch.ts";
import { type Listener, Recent } from "./recent.ts";
import * as Reports from "./reports.ts";

type Answer<A> = Effect.Effect<Result.Result<A, string>, Fault>;

/** What the user can see of the checkpoints. Where an answer is a failure, that says what is wrong with the question. */
export class Review extends Context.Service<
  Review,
  {
    /** The lines of `/checkpoints` and `/checkpoints --all`. */
    list(conversation: Conversation, request: ListRequest): Effect.Effect<ReadonlyArray<string>, Fault>;
    described(target: string | undefined, paths?: ReadonlyArray<string>): Answer<ReadonlyArray<Reports.Described>>;
    diff(conversation: Conversation, request: DiffRequest): Answer<ReadonlyArray<string>>;
    patch(request: DiffRequest, encoders: PatchEncoders): Answer<Patch>;
    /** `3 files, +48 -7`, if the run changed files. */
    sizeOfRun(conversation: Conversation, run: string): Effect.Effect<string | undefined, Fault>;
    contentBefore(target: string, path: string): Answer<Uint8Array>;
    complete(
      conversation: Conversation,
      command: keyof typeof FLAGS,
      text: string,
    ): Effect.Effect<Array<Completion>, Fault>;
    /** How many of its checkpoints stand, if it has any. */
    standing(conversation: Conversation): Effect.Effect<number | undefined, Fault>;
    /** The lines of `/guard`: a few words first, then the store's place and size, and what is not covered here. */
    summary(conversation: Conversation): Effect.Effect<ReadonlyArray<string>, Fault>;
    /** For the model: what was undone of this conversation from outside it. */
    news(listener: () => Listener): Effect.Effect<string | undefined, Fault>;
    browse(host: BrowserHost): Effect.Effect<Browsing, Fault, Scope.Scope>;
  }
>()("pi-belay/Review") {
  static readonly layer: Layer.Layer<Review, never, BrowseNeeds | Hasher | Reports.ReportNeeds> = Layer.effect(
    Review,
    Effect.suspend(() => make),
  );
}

const make = Effect.gen(function* () {
  const recent = yield* Recent;
  const { launchDirectory } = yield* Environment;
  const provided = Effect.provideContext(yield* Effect.context<BrowseNeeds | Hasher | Reports.ReportNeeds>());
  return Review.of({
    list: (conversation, request) => provided(Reports.list(conversation, request)),
    described: (target, paths) => provided(Reports.described(target, paths)),
    diff: (conversation, request) => provided(Reports.diff(conversation, request)),
    patch: (request, encoders) => provided(patch(request, encoders)),
    sizeOfRun: Effect.fnUntraced(function* (conversation, run) {
      const files = yield* provided(filesOf((yield* recent.read(conversation)).history.runs.get(run)?.changes ?? []));
      if (files.length === 0) return undefined;
      const counts = sumOf(yield* provided(Effect.forEach(files.length > MOST_TOTALLED ? [] : files, countOf)));
      return [sizeOf(files), countWords(counts).join(" ")].filter((part) => part !== "").join(", ");
    }),
    contentBefore: (target, path) => provided(contentBefore(target, path)),
    complete: (conversation, command, text) =>
      Effect.map(recent.read(conversation), (known) =>
        completions({ ...known, conversation }, command, text, (path) => relative(launchDirectory, path) ?? path),
      ),
    standing: Effect.fnUntraced(function* (conversation) {
      if (conversation.runs.length + (conversation.left?.length ?? 0) === 0) return undefined;
      const { history, taken } = yield* recent.read(conversation);
      const all = timeline(history, conversation);
      return all.length === 0 ? undefined : all.filter(({ run }) => taken.statusOf(run) !== "undone").length;
    }),
    summary: (conversation) => provided(Reports.summary(conversation)),
    news: (listener) => recent.news(listener),
    // The browser ends with the caller's scope, not with that of the layer.
    browse: (host) => Effect.flatMap(Effect.scope, (scope) => provided(browse(host, scope))),
  });
});
