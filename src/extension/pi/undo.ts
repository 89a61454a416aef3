// Undo as pi's conversation sees it: the note for the model, rewinds, moves in the tree, and the footer.
import type { ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import type { Asked } from "../../domain/checkpoints/undo/select.ts";
import { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import { Review } from "../../services/checkpoints/review/review.ts";
import type { Ask, Outcome } from "../../services/checkpoints/undo/outcome.ts";
import { guardStatus } from "../../services/commands/guard.ts";
import { Belay } from "../../services/pipeline/belay.ts";
import type { Fault } from "../../services/ports/fault.ts";
import {
  conversationOf,
  LEFT_ENTRY,
  type LeftEntry,
  rewoundFrom,
  runIdsIn,
  UNDO_ENTRY,
  type UndoEntry,
} from "./conversation.ts";
import { afterResults } from "./results.ts";
import type { SessionOf } from "./session.ts";
import { NOTE_MESSAGE, promptOf } from "./stored.ts";

export interface Undoing {
  undo(ctx: ExtensionCommandContext, asked: Asked, ask: Ask | undefined): Effect.Effect<Outcome, Fault, Checkpoints>;
  /** Brings the footer up to date, in the background. */
  showStatus(ctx: ExtensionContext): void;
}

/** A fork is a new session, which is not told what the old one had. It takes this at once. */
let beforeFork:
  | { readonly file: string | undefined; readonly left: LeftEntry; readonly runs: ReadonlyArray<string> }
  | undefined;

export function watchUndo(pi: ExtensionAPI, session: SessionOf): Undoing {
  let isRewinding = false;
  const remember = (entry: UndoEntry): void => pi.appendEntry(UNDO_ENTRY, entry);
  const tell = (content: string): void =>
    pi.sendMessage({ customType: NOTE_MESSAGE, content, display: false }, { triggerTurn: false });

  const showStatus = (ctx: ExtensionContext): void => {
    if (ctx.mode !== "tui") return;
    const { run, screen } = session(ctx);
    const status = Effect.suspend(() => guardStatus(conversationOf(ctx)));
    void run(
      Effect.flatMap(status, (text) =>
        Effect.ignore(Effect.try(() => screen.setStatus("belay", text && ctx.ui.theme.fg("dim", text)))),
      ),
    );
  };

  const goTo = (ctx: ExtensionCommandContext, entry: string | undefined): Effect.Effect<boolean> =>
    Effect.promise(async () => {
      isRewinding = true;
      const moved = entry === undefined ? undefined : await ctx.navigateTree(entry).catch(() => undefined);
      isRewinding = false;
      return moved?.cancelled === false;
    });

  const undo: Undoing["undo"] = Effect.fnUntraced(function* (ctx, asked, ask) {
    const outcome = yield* (yield* Checkpoints).undo(conversationOf(ctx), asked, ask);
    const { status, note, firstRun, id, reversed } = outcome;
    const lines = [...outcome.lines];
    // Where the files are back already, the conversation can still follow them.
    const mayFollow = status === "nothing" && firstRun !== undefined && (asked.yes === true || ask !== undefined);
    const origin = reversed === undefined ? undefined : rewoundFrom(ctx, reversed);
    let hasMoved = false;
    if (asked.rewind === true && (status === "done" || mayFollow)) {
      const prompt = firstRun === undefined ? undefined : promptOf(ctx.sessionManager.getBranch(), firstRun);
      if (id !== undefined && prompt !== undefined) remember({ version: 1, id, rewound: true });
      hasMoved = yield* goTo(ctx, prompt?.id);
      lines.push(hasMoved ? "The conversation is back before that prompt." : "The conversation was not rewound.");
    } else if (origin !== undefined && !ctx.sessionManager.getBranch().some((entry) => entry.id === origin.id)) {
      hasMoved = yield* goTo(ctx, origin.id);
      lines.push(hasMoved ? "The conversation is back where it was." : "The conversation was not brought back.");
    }
    // pi forgets a move in the tree unless an entry follows it.
    if (id !== undefined && (status !== "nothing" || hasMoved)) remember({ version: 1, id });
    else if (hasMoved) pi.appendEntry("belay-rewind", { version: 1 });
    if (note !== undefined) tell(note);
    showStatus(ctx);
    return { ...outcome, lines };
  });

  const follow = async (ctx: ExtensionContext, from: ReadonlyArray<string>): Promise<void> => {
    const { run, screen } = session(ctx);
    const outcome = await run(Checkpoints.use((checkpoints) => checkpoints.follow(conversationOf(ctx), { from })));
    if (outcome?.id !== undefined && outcome.status !== "nothing") remember({ version: 1, id: outcome.id });
    if (outcome !== undefined && outcome.lines.length > 0) screen.reportAfterMove(outcome.lines);
    showStatus(ctx);
  };

  pi.on("session_tree", ({ oldLeafId }, ctx) =>
    isRewinding ? undefined : follow(ctx, oldLeafId === null ? [] : runIdsIn(ctx.sessionManager.getBranch(oldLeafId))),
  );
  pi.on("session_shutdown", ({ reason }, ctx) => {
    const { runs, left, since } = conversationOf(ctx);
    const file = ctx.sessionManager.getSessionFile();
    beforeFork = reason === "fork" ? { file, runs, left: { version: 1, runs: left, since } } : undefined;
  });
  pi.on("session_start", async ({ reason, previousSessionFile }, ctx) => {
    const old = reason === "fork" && beforeFork?.file === previousSessionFile ? beforeFork : undefined;
    beforeFork = undefined;
    if (old === undefined) return session(ctx).runSoon(Effect.sync(() => showStatus(ctx)));
    const own = new Set(conversationOf(ctx).left);
    const runs = [...new Set(old.left.runs)].filter((id) => !own.has(id));
    if (runs.length > 0) pi.appendEntry(LEFT_ENTRY, { ...old.left, runs });
    await follow(ctx, old.runs);
  });

  const news = (ctx: ExtensionContext): Promise<string | undefined> =>
    session(ctx).run(
      Review.use((review) =>
        review.news(() => {
          const answer = ctx.sessionManager
            .getBranch()
            .findLast((entry) => entry.type === "message" && entry.message.role === "assistant");
          return { ...conversationOf(ctx), toldUntil: Date.parse(answer?.timestamp ?? "") || 0 };
        }),
      ).pipe(Effect.orElseSucceed(() => undefined)),
    );
  pi.on("before_agent_start", async (_, ctx) => {
    const content = await news(ctx);
    return content === undefined ? undefined : { message: { customType: NOTE_MESSAGE, content, display: false } };
  });
  // Only a turn with results has another after it, which the note then joins.
  afterResults(pi, async (ctx) => {
    const content = await news(ctx);
    if (content !== undefined)
      pi.sendMessage({ customType: NOTE_MESSAGE, content, display: false }, { deliverAs: "steer" });
  });
  pi.on("user_bash", ({ command, cwd }, ctx) =>
    session(ctx).run(Belay.use((belay) => Effect.as(belay.noteUsersCommand(command, cwd), undefined))),
  );

  let runBefore: string | undefined;
  pi.on("agent_start", (_, ctx) => void (runBefore ??= conversationOf(ctx).runs.at(-1) ?? ""));
  pi.on("agent_settled", (_, ctx) => {
    showStatus(ctx);
    const conversation = ctx.mode === "tui" ? conversationOf(ctx) : undefined;
    const run = conversation?.runs.at(-1);
    const isNew = run !== runBefore;
    runBefore = undefined;
    if (conversation === undefined || run === undefined || !isNew) return;
    const announce = Effect.flatMap(
      Review.use((review) => review.sizeOfRun(conversation, run)),
      (size) => Effect.try(() => size && session(ctx).screen.report([`${size}. Alt+U to review`])),
    );
    void session(ctx).run(Effect.ignore(announce));
  });

  return { undo, showStatus };
}
