import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Semaphore from "effect/Semaphore";
import type { Conversation } from "../../domain/checkpoints/conversation.ts";
import type { BranchSwitch } from "../../domain/checkpoints/undo/moves.ts";
import type { UndoWish } from "../../domain/checkpoints/undo/select.ts";
import type { Call } from "../../domain/call/tool-call.ts";
import type { ShellScript } from "../../domain/shell/script.ts";
import type { ChangedFile } from "../project/changed-file.ts";
import type { Fault } from "../ports/fault.ts";
import type { ObjectStore } from "../ports/object-store.ts";
import type { OpenFiles } from "../ports/open-files.ts";
import type { Processes } from "../ports/processes.ts";
import type { TreeScanner } from "../ports/tree-scanner.ts";
import { Project } from "../project/project.ts";
import type { Questions } from "../session/questions.ts";
import { Attribution, attributionLayer } from "./record/attribution.ts";
import { Calls, callsLayer } from "./record/calls.ts";
import { ChangedFiles, changedFilesLayer } from "./record/changed-files.ts";
import { gitIgnoresLayer } from "./record/git-ignores.ts";
import { Observer, observerLayer } from "./record/observer.ts";
import { Runs, runsLayer } from "./record/runs.ts";
import { type RecentJournals, recentJournalsLayer } from "./review/recent.ts";
import * as Reports from "./review/reports.ts";
import { viewerLayer } from "./review/viewer.ts";
import { exclusionsLayer } from "./store/exclusions.ts";
import { forget, type ForgetRequest } from "./store/forget.ts";
import { journalsLayer } from "./store/journals.ts";
import { prunerLayer } from "./store/pruner.ts";
import { Store, storeLayer, stored } from "./store/store.ts";
import { revert } from "./undo/commit.ts";
import { followMove } from "./undo/follow.ts";
import type { ConfirmWithOffer, Confirm, UndoResult } from "./undo/outcome.ts";
import type { UndoNeeds } from "./undo/prepare.ts";
import { undo } from "./undo/undoer.ts";
import { ancestors, child } from "../../domain/paths/paths.ts";
import { Files } from "../ports/files.ts";
import { peek } from "../project/peek.ts";

/** The ports that only checkpoints use. */
export type CheckpointPorts = ObjectStore | OpenFiles | Processes | TreeScanner;

/** The record of what each call changed, and undo. */
export class Checkpoints extends Context.Service<
  Checkpoints,
  {
    /** Gives the run's id, which the host keeps with the conversation. It starts the first snapshot and does not wait. */
    beginRun(prompt: string): Effect.Effect<string>;
    readonly endRun: Effect.Effect<void, Fault>;
    /** Calls may overlap, and one that changes nothing costs nothing. Gives a refusal if the user wants no loss. */
    beginCall(call: Call): Effect.Effect<string | undefined, Fault>;
    /** What the call changed. It follows every `beginCall`, also when the call was then refused or cancelled. */
    endCall(call: Call): Effect.Effect<ReadonlyArray<ChangedFile>, Fault>;
    /** The user runs this command themselves. What it plainly writes is theirs, also while a call runs. */
    noteUsersCommand(script: ShellScript): Effect.Effect<void>;
    /**
     * The host lets its other extensions handle the latest result, or the run's end. What they do to that call's or
     * run's files is the run's work, until `endFormatters`, the next call or the run's end.
     */
    expectFormatters(of: "call" | "run"): Effect.Effect<void>;
    readonly endFormatters: Effect.Effect<void>;
    /** Grows whenever a look at the disk finds a change, whoever made it. It does not look. */
    readonly generation: Effect.Effect<number>;
    /** Looks now and gives the generation, or `undefined` if we cannot tell whether what lies at `path` changes. */
    look(path: string): Effect.Effect<number | undefined, Fault>;
    /** Content that the store happens to hold. */
    content(blobId: string): Effect.Effect<Uint8Array | undefined>;
    /** Whether the last that we know of this path is that an undo removed it, in any process. */
    wasRemovedByUndo(path: string): Effect.Effect<boolean>;
    /** Puts back files that `endCall` just reported, after saving them as a `pre-undo` entry, which it names. */
    revert(
      changes: ReadonlyArray<ChangedFile>,
    ): Effect.Effect<{ readonly paths: ReadonlyArray<string>; readonly savedAs: string } | undefined, Fault>;
    /** Without `ask` and without `asked.yes`, it only previews. */
    undo(conversation: Conversation, asked: UndoWish, ask?: ConfirmWithOffer): Effect.Effect<UndoResult, Fault>;
    /** Offers to let the files follow a conversation that has just moved. */
    follow(conversation: Conversation, move: BranchSwitch): Effect.Effect<UndoResult, Fault>;
    /** Removes the copies of some paths, or the whole store. Without `ask` and without `request.yes`, it only previews. */
    forget(request: ForgetRequest, ask?: Confirm): Effect.Effect<UndoResult, Fault>;
    /** Waits for the work in the background: the first snapshot, the walk after a run, and pruning. */
    readonly idle: Effect.Effect<void>;
  }
>()("pi-belay/Checkpoints") {}

/**
 * The tree that checkpoints cover, which names their store: the repository, or the nearest directory in it with pi's
 * settings. Unlike for contracts, `src` does not count: a run may remove it, and a restart must still find the store.
 */
const coveredProject: Effect.Effect<Project["Service"], never, Files | Project> = Effect.gen(function* () {
  const files = yield* Files;
  const project = yield* Project;
  const top = project.repository ?? project.root;
  for (const root of ancestors(project.root, top).slice(0, -1)) {
    const settings = yield* peek(files, child(root, ".pi/settings.json"));
    if (settings?.kind === "file") return { ...project, root };
  }
  return { ...project, root: top };
});

const make = Effect.gen(function* () {
  const attribution = yield* Attribution;
  const calls = yield* Calls;
  const changedFiles = yield* ChangedFiles;
  const observer = yield* Observer;
  const runs = yield* Runs;
  const store = yield* Store;
  const provided = Effect.provideContext(
    yield* Effect.context<Questions | RecentJournals | Reports.ReportNeeds | UndoNeeds>(),
  );
  const restoring = yield* Semaphore.make(1);
  return Checkpoints.of({
    beginRun: (prompt) => runs.begin(prompt),
    endRun: runs.end,
    beginCall: (call) => calls.begin(call),
    endCall: (call) => Effect.map(calls.end(call), (changes) => changedFiles.from(changes)),
    noteUsersCommand: (script) => calls.noteUsersCommand(script),
    expectFormatters: (of) => runs.expectFormatters(of),
    endFormatters: runs.endFormatters,
    generation: Effect.sync(() => attribution.generation()),
    look: Effect.fnUntraced(function* (path) {
      const isSeen = (yield* runs.look()) && (yield* observer.scanner("covers", path));
      return isSeen ? attribution.generation() : undefined;
    }),
    content: (blobId) => provided(stored(blobId)),
    wasRemovedByUndo: (path) => Effect.orElseSucceed(provided(Reports.wasRemovedByUndo(path)), () => false),
    revert: (changes) =>
      provided(revert(changedFiles.changesOf(changes))).pipe(
        Effect.catch((fault) => Effect.as(store.complain(fault), undefined)),
        restoring.withPermits(1),
      ),
    undo: (conversation, asked, ask) => restoring.withPermit(runs.atWork(provided(undo(conversation, asked, ask)))),
    follow: (conversation, move) => restoring.withPermit(runs.atWork(provided(followMove(conversation, move)))),
    forget: (request, ask) => {
      const work = Effect.andThen(runs.idle, provided(forget(request, ask)));
      // Coming to rest writes to the store, which must not follow its removal.
      return restoring.withPermit(request.paths.length === 0 ? work : runs.atWork(work));
    },
    idle: runs.idle,
  });
});

export const checkpointsLayer = Layer.merge(Layer.effect(Checkpoints, make), viewerLayer).pipe(
  Layer.provide(callsLayer),
  Layer.provide([runsLayer, changedFilesLayer]),
  Layer.provide([prunerLayer, recentJournalsLayer]),
  Layer.provide(observerLayer),
  Layer.provide([attributionLayer, gitIgnoresLayer, journalsLayer]),
  Layer.provide([exclusionsLayer, storeLayer]),
  // The store is named after this project, which may be wider than that of the contracts.
  Layer.provide(Layer.effect(Project, coveredProject)),
);
