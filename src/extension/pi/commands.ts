import type { ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { complete, guardCandidates, parseChoice, parseGuardArguments } from "../../domain/commands/arguments.ts";
import { gatesCandidates, parseGatesArguments } from "../../domain/commands/gates-arguments.ts";
import {
  type FLAGS,
  parseCheckpointsArguments,
  parseRedoArguments,
  parseUndoArguments,
} from "../../domain/checkpoints/undo/request.ts";
import type { Completion } from "../../domain/checkpoints/review/completions.ts";
import type { Asked } from "../../domain/checkpoints/undo/select.ts";
import { Review } from "../../services/checkpoints/review/review.ts";
import { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import { pathsStartingLike } from "../../services/commands/completions.ts";
import type { Confirm } from "../../services/checkpoints/undo/outcome.ts";
import { Settings } from "../../services/project/settings.ts";
import type { Fault } from "../../services/ports/fault.ts";
import { Gates } from "../../services/gates/gates.ts";
import { checkLines, draftLines } from "../../services/gates/tree/commands.ts";
import type { Progress } from "../../services/gates/tree/walk.ts";
import { Rtk } from "../../services/rtk/rtk.ts";
import { Rules } from "../../services/rules/rules.ts";
import { logLines } from "../../domain/commands/guard-log.ts";
import { GuardLog } from "../../services/pipeline/guard-log.ts";
import { Scans } from "../../services/pipeline/startup-scans.ts";
import { allowLastRefused } from "../../services/pipeline/users-yes.ts";
import { guardReport, switchParts } from "../../services/commands/guard.ts";
import type { Screen } from "./screen.ts";
import type { Services, SessionOf } from "./session.ts";
import { showBrowser } from "./browser.ts";
import { conversationOf } from "./conversation.ts";
import type { Host } from "./host.ts";
import type { Undoing } from "./undo.ts";

/** What a command has to hand. */
interface Scene {
  readonly ctx: ExtensionCommandContext;
  readonly screen: Screen;
}

type Lines = Effect.Effect<ReadonlyArray<string> | string | void, Fault, Services>;

interface Command<Arguments> {
  readonly description: string;
  readonly parse: (text: string) => Result.Result<Arguments, string>;
  readonly candidates: (text: string, ctx: ExtensionContext) => Effect.Effect<Array<Completion>, Fault, Services>;
  /** Gives the report, unless it has shown that itself. */
  readonly run: (args: Arguments, scene: Scene) => Lines;
}

const SHORTCUT = "alt+u";

const ofCheckpoints =
  (name: keyof typeof FLAGS): Command<unknown>["candidates"] =>
  (text, ctx) =>
    Review.use((review) => review.complete(conversationOf(ctx), name, text));

const FILES_BETWEEN_UPDATES = 100;

/** Counts the files in the footer while a long reading lasts. */
function withProgress(screen: Screen, work: (progress: Progress) => Lines): Lines {
  const show = (text: string | undefined): void => screen.setStatus("belay-progress", text);
  const progress: Progress = (done, total) => {
    if (done > 0 && done % FILES_BETWEEN_UPDATES === 0) show(`reading ${done} of ${total} files`);
  };
  return Effect.ensuring(
    work(progress),
    Effect.sync(() => show(undefined)),
  );
}

const choices = <Choice extends string>(
  name: string,
  words: ReadonlyArray<Choice>,
): Pick<Command<Choice | undefined>, "parse" | "candidates"> => ({
  parse: (text) => parseChoice(name, text, words),
  candidates: (text) => Effect.succeed(complete(text, words)),
});

export function registerCommands(pi: ExtensionAPI, host: Host, session: SessionOf, undoing: Undoing): void {
  // pi passes no context when it asks for completions.
  let latest: ExtensionContext | undefined;
  pi.on("session_start", (_, ctx) => {
    latest = ctx;
  });

  const add = <Arguments>(name: string, command: Command<Arguments>): void =>
    pi.registerCommand(name, {
      description: command.description,
      getArgumentCompletions: async (text) => {
        if (latest === undefined) return null;
        const candidates = await session(latest).run(Effect.orElseSucceed(command.candidates(text, latest), () => []));
        const items = candidates ?? [];
        return items.length === 0 ? null : items;
      },
      handler: (text, ctx) => {
        const { screen } = session(ctx);
        const parsed = command.parse(text);
        if (Result.isFailure(parsed)) return Promise.resolve(screen.warn(parsed.failure));
        return session(ctx).run(
          Effect.match(
            Effect.andThen(
              Scans.use(({ hurry }) => hurry),
              command.run(parsed.success, { ctx, screen }),
            ),
            {
              onSuccess: (lines) => {
                if (lines !== undefined) screen.report([lines].flat());
                undoing.showStatus(ctx);
              },
              onFailure: ({ message }) => screen.warn(`/${name} failed: ${message}`),
            },
          ),
        );
      },
    });

  const withHostContext = ({ ctx }: Scene): Effect.Effect<Rules["Service"], never, Rules> =>
    Effect.tap(Effect.service(Rules), (rules) => rules.setHostContext(ctx.getSystemPromptOptions().contextFiles ?? []));

  add("guard", {
    description: "Show pi-belay's state or its log, switch parts on and off, or forget stored copies",
    parse: parseGuardArguments,
    candidates: Effect.fnUntraced(function* (text) {
      return complete(text, /^\s*forget\s/.test(text) ? yield* pathsStartingLike(text) : guardCandidates(text));
    }),
    run: Effect.fnUntraced(function* (request, { ctx, screen }) {
      if (request._tag === "Report") return yield* guardReport(conversationOf(ctx));
      if (request._tag === "Log") return logLines(yield* (yield* GuardLog).entries);
      if (request._tag === "Switch") return yield* switchParts(request);
      yield* Effect.promise(() => ctx.waitForIdle());
      // Nothing reverses it, so the dialog is one that starts on No.
      const { dialogs } = screen;
      const seconds = (yield* Settings).config.askSeconds;
      const ask: Confirm | undefined = dialogs && ((title, lines) => dialogs.confirm({ title, lines, seconds }));
      return (yield* (yield* Checkpoints).forget(request, ask)).lines;
    }),
  });

  add("gates", {
    description: "Show, draft or check module contracts, or allow a refused change",
    parse: parseGatesArguments,
    candidates: Effect.fnUntraced(function* (text) {
      const { words, paths } = gatesCandidates(text);
      return complete(text, paths ? [...words, ...(yield* pathsStartingLike(text))] : words);
    }),
    run: (request, { ctx, screen }): Lines => {
      if (request._tag === "Report") return Gates.use((gates) => gates.report(request.path));
      if (request._tag === "Init") return withProgress(screen, (progress) => draftLines(request, progress));
      if (request._tag === "Check") return withProgress(screen, (progress) => checkLines(request, progress));
      // An edit of a descriptor opens the last run's checkpoint again.
      const close = Checkpoints.use((checkpoints) => (ctx.isIdle() ? checkpoints.endRun : Effect.void));
      return Effect.ensuring(allowLastRefused(request.always), Effect.ignore(close));
    },
  });

  add("rules", {
    description: "Show the rules, reload them, or hide the report",
    ...choices("rules", ["reload", "hide"]),
    run: Effect.fnUntraced(function* (choice, scene) {
      const rules = yield* withHostContext(scene);
      if (choice === undefined)
        return scene.screen.pin("belay-rules", [...(yield* rules.report), "", "/rules hide closes this."]);
      scene.screen.unpin("belay-rules");
      return choice === "reload" ? yield* rules.reload : undefined;
    }),
  });

  add("list-context", {
    description: "Show the directory context that was loaded or skipped",
    ...choices("list-context", []),
    run: (_, scene) => Effect.flatMap(withHostContext(scene), (rules) => rules.contextReport),
  });

  add("rtk", {
    description: "Show rtk's state, or switch it on and off",
    ...choices("rtk", ["on", "off"]),
    run: Effect.fnUntraced(function* (choice) {
      const rtk = yield* Rtk;
      if (choice !== undefined) yield* rtk.setOn(choice === "on");
      return yield* rtk.report(pi.getAllTools().map(({ name }) => name));
    }),
  });

  add("checkpoints", {
    description: `Browse the runs that changed files (${SHORTCUT}), or show one's diff`,
    parse: parseCheckpointsArguments,
    candidates: ofCheckpoints("checkpoints"),
    run: Effect.fnUntraced(function* (request, { ctx, screen }) {
      const review = yield* Review;
      if ("target" in request) {
        const diff = yield* review.diff(conversationOf(ctx), request);
        return Result.isFailure(diff) ? diff.failure : screen.diff(diff.success);
      }
      if (ctx.mode === "tui" && !request.all && request.paths === undefined)
        return yield* showBrowser(ctx, host, undoing);
      return yield* review.list(conversationOf(ctx), request);
    }),
  });
  // Only a command's context can move the conversation, as a redo may.
  pi.registerShortcut(SHORTCUT, {
    description: "Browse the checkpoints",
    handler: () => pi.sendUserMessage("/checkpoints", { expandPromptTemplates: true }),
  });

  const undo = Effect.fnUntraced(function* (asked: Asked, { ctx, screen }: Scene) {
    if (!ctx.isIdle())
      screen.report([`/${asked.redo ? "redo" : "undo"} waits for the agent to stop. Escape stops it now.`]);
    yield* Effect.promise(() => ctx.waitForIdle());
    const { confirm } = screen;
    const outcome = yield* undoing.undo(
      ctx,
      asked,
      confirm && ((title, preview) => Effect.promise(() => confirm(title, preview))),
    );
    return screen.brief(outcome.lines);
  });

  add("undo", {
    description: "Take back the agent's changes to files",
    parse: parseUndoArguments,
    candidates: ofCheckpoints("undo"),
    run: undo,
  });

  add("redo", {
    description: "Reverse the latest undo",
    parse: parseRedoArguments,
    candidates: ofCheckpoints("redo"),
    run: undo,
  });
}
