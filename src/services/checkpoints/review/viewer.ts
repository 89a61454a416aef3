import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import type * as Scope from "effect/Scope";
import { type Conversation, timeline } from "../../../domain/checkpoints/conversation.ts";
import { suggestions, sizeOf } from "../../../domain/checkpoints/review/listing.ts";
import type { DiffRequest, ListRequest } from "../../../domain/checkpoints/undo/request.ts";
import { countWords, MOST_TOTALLED, sumOf } from "../../../domain/checkpoints/review/diff.ts";
import { relative } from "../../../domain/paths/paths.ts";
import { Environment } from "../../ports/environment.ts";
import type { Fault } from "../../ports/fault.ts";
import type { Hasher } from "../../ports/hasher.ts";
import { browse, type BrowseNeeds, type BrowserHost, type Browsing } from "./browse.ts";
import { contentBefore } from "./content-before.ts";
import { countOf, diffsOf, filesOf } from "./diffs.ts";
import { type Patch, patch, type PatchEncoders } from "./patch.ts";
import { type Listener, RecentJournals } from "./recent.ts";
import * as Reports from "./reports.ts";
import { type CheckpointRecord, type FileRecord, fileRecord } from "../../../domain/checkpoints/review/records.ts";
import type { NextWord, Suggestion } from "../../../domain/commands/slash-line.ts";
import { Project } from "../../project/project.ts";
import type { FileChange } from "../../../domain/checkpoints/review/files.ts";
import { providerOf } from "../../ports/provider.ts";

type OrWhyNot<A> = Effect.Effect<Result.Result<A, string>, Fault>;

/** What the user can see of the checkpoints. Where an answer is a failure, that says what is wrong with the question. */
export class Viewer extends Context.Service<
  Viewer,
  {
    /** Of the project that the store covers. */
    readonly root: string;
    /** The lines of `/checkpoints` and `/checkpoints --all`. */
    list(conversation: Conversation, request: ListRequest): Effect.Effect<ReadonlyArray<string>, Fault>;
    records(conversation: Conversation, request: Partial<DiffRequest>): OrWhyNot<ReadonlyArray<CheckpointRecord>>;
    files(conversation: Conversation, request: DiffRequest): OrWhyNot<ReadonlyArray<FileRecord>>;
    diff(conversation: Conversation, request: DiffRequest): OrWhyNot<ReadonlyArray<string>>;
    patch(request: DiffRequest, encoders: PatchEncoders): OrWhyNot<Patch>;
    /** `3 files, +48 -7`, if the run changed files. */
    sizeOfRun(conversation: Conversation, run: string): Effect.Effect<string | undefined, Fault>;
    contentBefore(target: string, path: string): OrWhyNot<Uint8Array>;
    suggest(conversation: Conversation, next: NextWord): Effect.Effect<Array<Suggestion>, Fault>;
    /** How many of its checkpoints stand, if it has any. */
    standing(conversation: Conversation): Effect.Effect<number | undefined, Fault>;
    /** The lines of `/guard`: a few words first, then the store's place and size, and what is not covered here. */
    summary(conversation: Conversation): Effect.Effect<ReadonlyArray<string>, Fault>;
    /** For the model: what was undone of this conversation from outside it. */
    news(listener: () => Listener): Effect.Effect<string | undefined, Fault>;
    browse(host: BrowserHost): Effect.Effect<Browsing, Fault, Scope.Scope>;
  }
>()("pi-belay/Viewer") {}

const make = Effect.gen(function* () {
  const recent = yield* RecentJournals;
  const { launchDirectory } = yield* Environment;
  const provided = yield* providerOf<BrowseNeeds | Hasher | Reports.ReportNeeds>();
  return Viewer.of({
    root: (yield* Project).root,
    list: (conversation, request) => provided(Reports.list(conversation, request)),
    records: (conversation, request) => provided(Reports.checkpointRecords(conversation, request)),
    files: Effect.fnUntraced(function* (conversation, request) {
      const found = yield* provided(Reports.filesAsked(conversation, request));
      if (Result.isFailure(found)) return Result.fail(found.failure);
      const read = (file: FileChange): Effect.Effect<FileRecord> =>
        Effect.map(provided(diffsOf(file)), (diffs) => fileRecord(file, diffs));
      return Result.succeed(yield* Effect.forEach(found.success.files, read));
    }),
    diff: (conversation, request) => provided(Reports.diff(conversation, request)),
    patch: (request, encoders) => provided(patch(request, encoders)),
    sizeOfRun: Effect.fnUntraced(function* (conversation, run) {
      const files = yield* provided(filesOf((yield* recent.read(conversation)).history.runs.get(run)?.changes ?? []));
      if (files.length === 0) return undefined;
      const counts = sumOf(yield* provided(Effect.forEach(files.length > MOST_TOTALLED ? [] : files, countOf)));
      return [sizeOf(files), countWords(counts).join(" ")].filter((part) => part !== "").join(", ");
    }),
    contentBefore: (target, path) => provided(contentBefore(target, path)),
    suggest: (conversation, next) =>
      Effect.map(recent.read(conversation), (known) =>
        suggestions({ ...known, conversation }, next, (path) => relative(launchDirectory, path) ?? path),
      ),
    standing: Effect.fnUntraced(function* (conversation) {
      if (conversation.runs.length + (conversation.left?.length ?? 0) === 0) return undefined;
      const { history, taken } = yield* recent.read(conversation);
      const all = timeline(history, conversation);
      return all.length === 0 ? undefined : all.filter(({ run }) => taken.statusOf(run) !== "undone").length;
    }),
    summary: (conversation) => provided(Reports.storeSummary(conversation)),
    news: (listener) => recent.news(listener),
    // The browser ends with the caller's scope, not with that of the layer.
    browse: (host) => Effect.flatMap(Effect.scope, (scope) => provided(browse(host, scope))),
  });
});

export const viewerLayer = Layer.effect(Viewer, make);
