// Runs the browser: reads what comes into view, and carries out what a key asks for.
import * as Cause from "effect/Cause";
import * as Clock from "effect/Clock";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as FiberHandle from "effect/FiberHandle";
import * as Latch from "effect/Latch";
import * as Scope from "effect/Scope";
import { numberedLines } from "../../../domain/checkpoints/browser/cells.ts";
import { press, reportSheet } from "../../../domain/checkpoints/browser/keys.ts";
import * as State from "../../../domain/checkpoints/browser/state.ts";
import { type Block, view } from "../../../domain/checkpoints/browser/view.ts";
import { wantOf } from "../../../domain/checkpoints/browser/wants.ts";
import type { Conversation } from "../../../domain/checkpoints/conversation.ts";
import { type Counts, sumOf } from "../../../domain/checkpoints/review/diff.ts";
import { bulkLast, type FileChange } from "../../../domain/checkpoints/review/files.ts";
import type { UndoRequest } from "../../../domain/checkpoints/undo/request.ts";
import type { Fault } from "../../ports/fault.ts";
import { Project } from "../../project/project.ts";
import { type Ask, type Outcome, stop } from "../undo/outcome.ts";
import { countOf, type DiffNeeds, diffsOf, filesOf } from "./diffs.ts";
import { Recent } from "./recent.ts";

export interface BrowserHost {
  conversation(): Conversation;
  /** The host's own undo, which also tells the model. */
  undo(request: UndoRequest, ask: Ask): Effect.Effect<Outcome, Fault>;
  redraw(): void;
  close(): void;
}

export interface Browsing {
  /** Like `press`, it waits for nothing. */
  view(screen: State.Screen): ReadonlyArray<Block>;
  press(key: string): void;
  /** Reads the checkpoints again, as after a run that was still going. */
  readonly reload: Effect.Effect<void>;
  /** Waits until all that is in view has been read, and an undo has ended or asks its question. */
  readonly settled: Effect.Effect<void>;
}

export const browse = Effect.fnUntraced(function* (
  host: BrowserHost,
  scope: Scope.Scope,
): Effect.fn.Return<Browsing, Fault, DiffNeeds | Project | Recent> {
  const { show } = yield* Project;
  const recent = yield* Recent;
  const clock = yield* Clock.Clock;
  const reader = yield* Scope.provide(FiberHandle.make<void, never>(), scope);
  const read = yield* FiberHandle.runtime(reader)<DiffNeeds>();
  const work = yield* Scope.provide(FiberHandle.makeRuntime<never, never, void>(), scope);
  const isAtRest = yield* Latch.make(true);
  const overview = Effect.suspend(() => {
    const conversation = host.conversation();
    return Effect.map(recent.read(conversation), (known) => State.overviewOf({ ...known, conversation }));
  });

  let browser = State.opened(yield* overview);
  let screen: State.Screen | undefined;
  let answer: Deferred.Deferred<boolean> | undefined;
  const files = new Map<string, ReadonlyArray<FileChange>>();
  const totals = new Map<string, Counts>();
  const counts = new Map<FileChange, Counts>();
  let loaded: State.Loaded = { files, totals, counts, diff: undefined };

  const count = Effect.fnUntraced(function* (file: FileChange) {
    const found = counts.get(file) ?? (yield* countOf(file));
    counts.set(file, found);
    return found;
  });
  const readAll = Effect.fnUntraced(function* (on: State.Screen) {
    for (let want = wantOf(browser, loaded, on); want !== undefined; want = wantOf(browser, loaded, on)) {
      // The key that led here is answered first.
      yield* Effect.yieldNow;
      if ("row" in want) {
        const key = State.keyOf(browser.overview, want.row);
        if (want._tag === "Files")
          files.set(key, bulkLast(yield* filesOf(State.changesOf(browser.overview, want.row))));
        else totals.set(key, sumOf(yield* Effect.forEach(files.get(key) ?? [], count)));
      } else if (want._tag === "Count") yield* count(want.file);
      else
        loaded = {
          ...loaded,
          diff: { file: want.file, width: on.width, lines: numberedLines(yield* diffsOf(want.file), on) },
        };
      host.redraw();
    }
  });
  /** What was being read for the last state gives way. */
  const become = (next: State.Browser): void => {
    browser = next;
    host.redraw();
    if (screen !== undefined) read(readAll(screen));
  };

  const reload = Effect.gen(function* () {
    const now = yield* Effect.orElseSucceed(overview, () => browser.overview);
    yield* FiberHandle.clear(reader);
    const growing = browser.overview.checkpoints.filter(({ run }) => !run.finished).map(({ run }) => run.id);
    for (const key of [State.NET, ...growing]) {
      files.delete(key);
      totals.delete(key);
    }
    become(State.refreshed(browser, now));
  });

  const ask: Ask = Effect.fnUntraced(function* (title, lines) {
    answer = yield* Deferred.make<boolean>();
    become({ ...browser, sheet: { kind: "question", title, lines, top: 0 } });
    yield* isAtRest.open;
    return yield* Deferred.await(answer);
  });
  const undo = Effect.fnUntraced(function* (request: UndoRequest) {
    const { status, lines } = yield* Effect.catchCause(host.undo(request, ask), (cause) =>
      Effect.succeed(stop("failed", `The undo failed: ${Cause.prettyErrors(cause)[0]?.message}`)),
    );
    yield* reload;
    become({ ...browser, sheet: reportSheet(request, status, lines) });
    yield* isAtRest.open;
  });

  return {
    view: (on) => {
      const isResized = on.width !== screen?.width || on.height !== screen.height;
      screen = on;
      if (isResized) read(readAll(on));
      return view({ browser, loaded, screen, now: clock.currentTimeMillisUnsafe(), show });
    },
    press: (key) => {
      if (screen === undefined) return;
      const { browser: next, action } = press(browser, key, loaded, screen);
      become(next);
      if (action === undefined) return;
      if (action._tag === "Close") return host.close();
      isAtRest.closeUnsafe();
      if (action._tag === "Undo") work(undo(action.request));
      else if (answer !== undefined) Deferred.doneUnsafe(answer, Effect.succeed(action.isYes));
    },
    reload,
    settled: Effect.andThen(isAtRest.await, FiberHandle.awaitEmpty(reader)),
  };
});
