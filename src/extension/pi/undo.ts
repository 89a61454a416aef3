// Undo as pi's conversation sees it: the note for the model, rewinds, moves in the tree, and the footer.
import type { ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import type { ConversationMove } from "../../domain/index.ts";
import type { ConversationHost } from "../../services/index.ts";
import {
  conversationOf,
  LEFT_ENTRY,
  type LeftEntry,
  promptOf,
  rewoundFrom,
  runIdsIn,
  UNDO_ENTRY,
  type UndoEntry,
} from "./conversation.ts";
import { afterResults } from "./results.ts";
import type { SessionOf } from "./session.ts";
import { NOTE_MESSAGE } from "./stored.ts";

export interface Undoing {
  conversationIn(ctx: ExtensionContext): ConversationHost;
  /** Only a command's context can move the conversation. */
  move(ctx: ExtensionCommandContext, move: ConversationMove): Effect.Effect<boolean | undefined>;
  /** Brings the footer up to date, in the background. */
  showStatus(ctx: ExtensionContext): void;
}

/** pi does not tell a fork which runs its old session had. The old one's shutdown sets this, and the fork's start takes it. */
let beforeFork:
  | { readonly file: string | undefined; readonly left: LeftEntry; readonly runs: ReadonlyArray<string> }
  | undefined;

export function watchUndo(pi: ExtensionAPI, session: SessionOf): Undoing {
  let isRewinding = false;
  const remember = (entry: UndoEntry): void => pi.appendEntry(UNDO_ENTRY, entry);

  const showStatus = (ctx: ExtensionContext): void => {
    if (ctx.mode !== "tui") return;
    const { screen } = session(ctx);
    const show = (text: string | undefined): Effect.Effect<void> =>
      Effect.ignore(Effect.try(() => screen.setStatus("belay", text && ctx.ui.theme.fg("dim", text))));
    void session(ctx).events((events) => Effect.flatMap(events.status(conversationOf(ctx)), show));
  };

  const conversationIn = (ctx: ExtensionContext): ConversationHost => ({
    conversation: () => conversationOf(ctx),
    keepUndo: (id, content) => {
      remember({ version: 1, id });
      if (content !== undefined)
        pi.sendMessage({ customType: NOTE_MESSAGE, content, display: false }, { triggerTurn: false });
      showStatus(ctx);
    },
  });

  const goTo = async (ctx: ExtensionCommandContext, entry: string): Promise<boolean> => {
    isRewinding = true;
    const moved = await ctx.navigateTree(entry).catch(() => undefined);
    isRewinding = false;
    return moved?.cancelled === false;
  };

  const moveTo = async (ctx: ExtensionCommandContext, move: ConversationMove): Promise<boolean | undefined> => {
    const branch = ctx.sessionManager.getBranch();
    if (move._tag === "Return") {
      const origin = rewoundFrom(ctx, move.undo);
      return origin === undefined || branch.some(({ id }) => id === origin.id) ? undefined : goTo(ctx, origin.id);
    }
    const prompt = move.run === undefined ? undefined : promptOf(branch, move.run);
    if (prompt === undefined) return false;
    if (move.undo !== undefined) remember({ version: 1, id: move.undo, rewound: true });
    const hasMoved = await goTo(ctx, prompt.id);
    // pi forgets a move in the tree unless an entry follows it, and without an undo none would.
    if (hasMoved && move.undo === undefined) pi.appendEntry("belay-rewind", { version: 1 });
    return hasMoved;
  };

  const follow = async (ctx: ExtensionContext, from: ReadonlyArray<string>): Promise<void> => {
    const lines = await session(ctx).events((events) => events.moved(conversationIn(ctx), from));
    if (lines !== undefined && lines.length > 0) session(ctx).screen.reportAfterMove(lines);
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

  const lastAnsweredAt = ({ sessionManager }: ExtensionContext): number => {
    const branch = sessionManager.getBranch();
    const answer = branch.findLast((entry) => entry.type === "message" && entry.message.role === "assistant");
    return Date.parse(answer?.timestamp ?? "") || 0;
  };
  const news = (ctx: ExtensionContext): Promise<string | undefined> =>
    session(ctx).events((events) => events.news(() => ({ ...conversationOf(ctx), toldUntil: lastAnsweredAt(ctx) })));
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
    session(ctx).events((events) => Effect.as(events.usersCommand(command, cwd), undefined)),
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
    const announce = (size: string | undefined): Effect.Effect<void> =>
      Effect.ignore(Effect.try(() => size && session(ctx).screen.report([`${size}. Alt+U to review`])));
    void session(ctx).events((events) => Effect.flatMap(events.sizeOfRun(conversation, run), announce));
  });

  return { conversationIn, move: (ctx, move) => Effect.promise(() => moveTo(ctx, move)), showStatus };
}
