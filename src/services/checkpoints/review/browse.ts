// Runs the browser: reads what comes into view, and carries out what a key asks for.
import * as Cause from "effect/Cause";
import * as Clock from "effect/Clock";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as FiberHandle from "effect/FiberHandle";
import * as Latch from "effect/Latch";
import * as Scope from "effect/Scope";
import type { Line, Screen } from "../../../domain/checkpoints/browser/cells.ts";
import { draftOf, type Comment } from "../../../domain/checkpoints/browser/comments.ts";
import type { Highlight } from "../../../domain/checkpoints/browser/ink.ts";
import { press } from "../../../domain/checkpoints/browser/keys.ts";
import { overviewOf } from "../../../domain/checkpoints/browser/rows.ts";
import { type Sheet, sheetOf } from "../../../domain/checkpoints/browser/sheet.ts";
import {
  type Browser,
  nothingLoaded,
  opened,
  relisted,
  type BrowserScene,
} from "../../../domain/checkpoints/browser/state.ts";
import type { BrowserAction, Key } from "../../../domain/checkpoints/browser/step.ts";
import { view } from "../../../domain/checkpoints/browser/view.ts";
import { wantOf } from "../../../domain/checkpoints/browser/wants.ts";
import type { Conversation } from "../../../domain/checkpoints/conversation.ts";
import { lineNow } from "../../../domain/checkpoints/review/lines.ts";
import type { UndoWish } from "../../../domain/checkpoints/undo/select.ts";
import { counted } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Project } from "../../project/project.ts";
import { type ConfirmWithOffer, type UndoResult, stop } from "../undo/outcome.ts";
import { loadWanted, type LoaderNeeds } from "./loader.ts";
import { RecentJournals } from "./recent.ts";
import { providerOf } from "../../ports/provider.ts";

/** What a host that draws the browser supplies. */
export interface BrowserScreen {
  readonly highlight: Highlight;
  /** Opens the user's editor, and waits for it. It gives the cause if it could not. */
  edit(path: string, line: number): Effect.Effect<string | undefined>;
  redraw(): void;
  /** `draft` holds the user's comments, and is empty if there are none. */
  close(draft: string): void;
}

export interface BrowserHost extends BrowserScreen {
  conversation(): Conversation;
  /** Its conversation can go back with an undo. */
  readonly canRewind: boolean;
  /** An undo that also tells the model. */
  undo(asked: UndoWish, ask: ConfirmWithOffer): Effect.Effect<UndoResult, Fault>;
}

export interface Browsing {
  /** Like `press`, it waits for nothing. */
  view(screen: Screen): ReadonlyArray<Line>;
  press(key: Key): void;
  /** Reads the checkpoints again, as after a run that was still going. */
  readonly reload: Effect.Effect<void>;
  /** Waits until all that is in view has been read, and an undo has ended or asks its question. */
  readonly settled: Effect.Effect<void>;
}

export type BrowseNeeds = Files | LoaderNeeds | RecentJournals;

/** Lines that went back as the question showed them need no report, and the user reads on. */
function aftermath(asked: UndoWish, { status, lines, offer }: UndoResult): Pick<Browser, "sheet" | "notice"> {
  if (status === "declined") return { sheet: undefined };
  if (status === "done" && asked.lines !== undefined)
    return { sheet: undefined, notice: `${lines[0]} r reverses that.` };
  if (offer === undefined) return { sheet: sheetOf("report", lines) };
  if (status !== "conflict") return { sheet: sheetOf("report", lines, asked, offer) };
  const title = `${counted(offer.clashes.length, "conflict")}, so nothing was changed yet. Pick a side for each file.`;
  return { sheet: sheetOf("conflict", [title], asked, offer) };
}

export const browse = Effect.fnUntraced(function* (
  host: BrowserHost,
  scope: Scope.Scope,
): Effect.fn.Return<Browsing, Fault, BrowseNeeds> {
  const [{ show }, clock, files, recent] = [yield* Project, yield* Clock.Clock, yield* Files, yield* RecentJournals];
  const provided = yield* providerOf<LoaderNeeds>();
  const reader = yield* Scope.provide(FiberHandle.make<void, never>(), scope);
  const read = yield* FiberHandle.runtime(reader)();
  const work = yield* Scope.provide(FiberHandle.makeRuntime<never, never, void>(), scope);
  const isAtRest = yield* Latch.make(false);
  const overviewSince = (since: number | undefined) =>
    Effect.map(recent.read({ since }), (known) => overviewOf({ ...known, conversation: host.conversation() }));

  let browser = opened(yield* overviewSince(host.conversation().since), show);
  let loaded = nothingLoaded();
  let screen: Screen | undefined;
  /** The answer to the question that is open. */
  let answer: Deferred.Deferred<boolean> | undefined;
  /** What the user has asked for in place of the work under way. */
  let queued: BrowserAction | undefined;
  let isBusy = false;

  const sceneOn = (on: Screen, of: Browser = browser): BrowserScene => {
    return { browser: of, loaded, screen: on, now: clock.currentTimeMillisUnsafe(), show, canRewind: host.canRewind };
  };
  const readAll = Effect.fnUntraced(function* (on: Screen) {
    for (let want = wantOf(sceneOn(on)); want !== undefined; want = wantOf(sceneOn(on))) {
      // The key that led here is answered first.
      yield* Effect.yieldNow;
      yield* provided(loadWanted(want, loaded, sceneOn(on), host.highlight));
      host.redraw();
    }
  });
  /** What was being read for the last state gives way. */
  const become = (next: Browser): void => {
    browser = next;
    host.redraw();
    if (screen !== undefined) read(readAll(screen));
  };

  /** The open diff is read anew before it replaces the old one, so that the screen does not blink. */
  const reload = Effect.gen(function* () {
    const overview = yield* Effect.orElseSucceed(overviewSince(undefined), () => browser.overview);
    const fresh = nothingLoaded();
    const scene = screen && { ...sceneOn(screen, relisted(browser, { overview }, show)), loaded: fresh };
    for (let want; scene?.browser.level === "diff" && (want = wantOf(scene)) !== undefined;)
      yield* provided(loadWanted(want, fresh, scene, host.highlight));
    loaded = fresh;
    become(relisted(browser, { overview }, show));
  });

  const presentLine = (path: string, content: Uint8Array | undefined, line: number): Effect.Effect<number> =>
    content === undefined
      ? Effect.succeed(line)
      : Effect.match(files.read(path), { onSuccess: (now) => lineNow(content, now, line), onFailure: () => line });

  const undo = Effect.fnUntraced(function* (asked: UndoWish) {
    const ask: ConfirmWithOffer = Effect.fnUntraced(function* (title, lines, offer) {
      if (queued !== undefined) return false;
      const given = (answer = yield* Deferred.make<boolean>());
      // After a switch was flipped, the cursor stays on it.
      const chosen = browser.sheet?.kind === "conflict" ? 0 : (browser.sheet?.chosen ?? 0);
      const sheet: Sheet = { ...sheetOf("question", [title, ...lines], asked, offer), chosen };
      become({ ...browser, sheet, isWorking: false });
      yield* isAtRest.open;
      return yield* Deferred.await(given);
    });
    const outcome = yield* Effect.catchCause(host.undo(asked, ask), (cause) =>
      Effect.succeed(stop("failed", `The undo failed: ${Cause.prettyErrors(cause)[0]?.message}`)),
    );
    if (queued !== undefined) return;
    if (outcome.status !== "declined") yield* reload;
    browser = { ...browser, ...aftermath(asked, outcome), ...(outcome.status === "done" && { anchor: undefined }) };
  });

  const perform = Effect.fnUntraced(function* (action: BrowserAction) {
    if (action._tag === "Undo") yield* undo(action.asked);
    if (action._tag === "Edit") {
      const notice = yield* host.edit(action.path, yield* presentLine(action.path, action.content, action.line));
      browser = { ...browser, notice };
    }
    if (action._tag === "Close") {
      const placed: Array<Comment & { readonly line: number }> = [];
      for (const comment of browser.comments)
        placed.push({
          ...comment,
          line: yield* presentLine(comment.path, comment.content, comment.lines[0]?.now ?? 1),
        });
      host.close(draftOf(placed, show));
    }
  });

  /** One action at a time, so that closing never cuts an undo short. */
  const performAll = Effect.gen(function* () {
    for (let action = queued; action !== undefined; action = queued) {
      queued = undefined;
      yield* perform(action);
    }
    isBusy = false;
    become({ ...browser, isWorking: false });
    yield* isAtRest.open;
  });

  const act = (action: BrowserAction): void => {
    isAtRest.closeUnsafe();
    const [open, wasBusy] = [answer, isBusy];
    [answer, isBusy, queued] = [undefined, true, action._tag === "Answer" ? undefined : action];
    if (open !== undefined) Deferred.doneUnsafe(open, Effect.succeed(action._tag === "Answer" && action.isYes));
    if (!wasBusy) work(performAll);
  };

  // The journals of earlier conversations may be many, so the browser opens without them.
  const earlier = Effect.map(overviewSince(undefined), (overview) => {
    if (overview.earlier.length !== browser.overview.earlier.length) become(relisted(browser, { overview }, show));
  });
  const isListed = yield* Latch.make(false);
  yield* Effect.forkIn(Effect.andThen(Effect.yieldNow, Effect.andThen(Effect.ignore(earlier), isListed.open)), scope);
  yield* isAtRest.open;

  return {
    view: (on) => {
      const isResized = on.width !== screen?.width || on.height !== screen.height;
      screen = on;
      if (isResized) read(readAll(on));
      return view(sceneOn(on));
    },
    press: (key) => {
      if (screen === undefined) return;
      const { browser: next, action } = press(sceneOn(screen), key);
      become(next);
      if (action !== undefined) act(action);
    },
    reload,
    settled: Effect.all([isListed.await, isAtRest.await, FiberHandle.awaitEmpty(reader)], { discard: true }),
  };
});
