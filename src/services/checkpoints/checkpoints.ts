import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { UndoRequest } from "../../domain/checkpoints/undo/request.ts";
import type { Call } from "../../domain/call/tool-call.ts";
import type { ChangedFile } from "../project/changed-file.ts";
import type { Fault } from "../ports/fault.ts";
import type { Environment } from "../ports/environment.ts";
import type { Files } from "../ports/files.ts";
import type { Git } from "../ports/git.ts";
import type { Hasher } from "../ports/hasher.ts";
import { ObjectStore } from "../ports/object-store.ts";
import type { Processes } from "../ports/processes.ts";
import type { TreeScanner } from "../ports/tree-scanner.ts";
import type { User } from "../ports/user.ts";
import { Project } from "../project/project.ts";
import type { Questions } from "../session/questions.ts";
import type { Settings } from "../project/settings.ts";
import type { Warnings } from "../session/warnings.ts";
import { makeChangedFiles } from "./record/changed-files.ts";
import { coveredProject } from "./store/covered-project.ts";
import { makeJournals } from "./store/journals.ts";
import { makeRecorder } from "./record/recorder.ts";
import { makeReports } from "./review/reports.ts";
import { makeStore } from "./store/store.ts";
import { makeUndoer } from "./undo/undoer.ts";

/** The ports that only checkpoints use. */
export type CheckpointPorts = ObjectStore | Processes | TreeScanner;

export type Confirm = (title: string, preview: ReadonlyArray<string>) => Effect.Effect<boolean>;

export interface UndoOutcome {
  /** `done` only when every path was checked afterwards. */
  readonly status: "done" | "nothing" | "previewed" | "declined" | "conflict" | "failed";
  /** The report for the user. */
  readonly lines: ReadonlyArray<string>;
  /** For the model's next turn, if files changed: `edit-guard: The user undid …`. */
  readonly note?: string | undefined;
  /** The earliest run of this conversation that is taken back, now or already. */
  readonly firstRun?: string | undefined;
}

/** The record of what each call changed, and undo. `runs` are the ids of a conversation's runs, oldest first. */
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
    /** Puts back files that `endCall` just reported, after saving them as a `pre-undo` entry, which it names. */
    revert(
      changes: ReadonlyArray<ChangedFile>,
    ): Effect.Effect<{ readonly paths: ReadonlyArray<string>; readonly savedAs: string } | undefined, Fault>;
    /** The lines of `/checkpoints` and `/checkpoints --all`. */
    list(runs: ReadonlyArray<string>, all: boolean): Effect.Effect<ReadonlyArray<string>, Fault>;
    /** The lines of `/checkpoints <n>`; `name` is a number, an id or `pre-undo-<k>`. */
    diff(runs: ReadonlyArray<string>, name: string): Effect.Effect<ReadonlyArray<string>, Fault>;
    /** Without `confirm` and without `request.yes`, it only previews. */
    undo(runs: ReadonlyArray<string>, request: UndoRequest, confirm?: Confirm): Effect.Effect<UndoOutcome, Fault>;
    /** The lines of `/guard`: a few words first, then the store's place and size, and what is not covered here. */
    summary(runs: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>, Fault>;
    /** Waits for the work in the background: the first snapshot, the walk after a run, and pruning. */
    readonly idle: Effect.Effect<void>;
  }
>()("pi-belay/Checkpoints") {
  static readonly layer: Layer.Layer<
    Checkpoints,
    never,
    CheckpointPorts | Environment | Files | Git | Hasher | Project | Questions | Settings | User | Warnings
  > = Layer.effect(
    Checkpoints,
    Effect.gen(function* () {
      const [objects, store] = [yield* ObjectStore, yield* makeStore];
      const journals = yield* makeJournals(store);
      const recorder = yield* makeRecorder(store, journals);
      const { observer } = recorder;
      const [undoer, changedFiles] = [yield* makeUndoer(store, journals, recorder), yield* makeChangedFiles(store)];
      return Checkpoints.of({
        ...(yield* makeReports(store, journals, observer)),
        beginRun: (prompt) => recorder.beginRun(prompt),
        endRun: recorder.endRun,
        beginCall: (call) => recorder.beginCall(call),
        endCall: (call) => Effect.map(recorder.endCall(call), (changes) => changedFiles.from(changes)),
        expectFormatters: (of) => recorder.expectFormatters(of),
        endFormatters: recorder.endFormatters,
        generation: Effect.sync(() => recorder.generation()),
        look: Effect.fnUntraced(function* (path) {
          const isSeen = (yield* recorder.look) && (yield* observer.scanner("covers", path));
          return isSeen ? recorder.generation() : undefined;
        }),
        content: (blobId) => objects.get(store.directory, blobId),
        revert: (changes) => undoer.revert(changedFiles.changesOf(changes)),
        undo: (runs, request, confirm) => undoer.undo(runs, request, confirm),
        idle: recorder.idle,
      });
    }).pipe(Effect.provideServiceEffect(Project, coveredProject)),
  );
}
