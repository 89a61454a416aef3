import type { ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import {
  complete,
  guardCandidates,
  parseCheckpointsArguments,
  parseChoice,
  parseGuardArguments,
} from "../../domain/commands/arguments.ts";
import { gatesCandidates, parseGatesArguments } from "../../domain/commands/gates-arguments.ts";
import { parseUndoArguments } from "../../domain/checkpoints/undo/request.ts";
import { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import { pathsStartingLike } from "../../services/commands/completions.ts";
import type { Fault } from "../../services/ports/fault.ts";
import { Gates } from "../../services/gates/gates.ts";
import { checkLines, draftLines } from "../../services/gates/tree/commands.ts";
import type { Progress } from "../../services/gates/tree/walk.ts";
import { Rtk } from "../../services/rtk/rtk.ts";
import { Rules } from "../../services/rules/rules.ts";
import { Scans } from "../../services/pipeline/startup-scans.ts";
import { allowLastRefused } from "../../services/pipeline/users-yes.ts";
import { guardReport, switchParts } from "../../services/commands/guard.ts";
import type { Screen } from "./screen.ts";
import type { Services, SessionOf } from "./session.ts";
import { NOTE_MESSAGE, promptOf, runsIn } from "./stored.ts";

/** What a command has to hand. */
interface Scene {
  readonly ctx: ExtensionCommandContext;
  readonly screen: Screen;
}

type Lines = Effect.Effect<ReadonlyArray<string> | string | void, Fault, Services>;

interface Command<Arguments> {
  readonly description: string;
  readonly parse: (text: string) => Result.Result<Arguments, string>;
  readonly candidates: (
    text: string,
    runs: ReadonlyArray<string>,
  ) => Effect.Effect<ReadonlyArray<string>, Fault, Services>;
  /** Gives the report, unless it has shown that itself. */
  readonly run: (args: Arguments, scene: Scene) => Lines;
}

const runsOf = (ctx: ExtensionContext): ReadonlyArray<string> =>
  runsIn(ctx.sessionManager.getBranch()).map(({ id }) => id);

const checkpointNames = (runs: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>, Fault, Checkpoints> =>
  Checkpoints.use((checkpoints) => checkpoints.names(runs));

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
  candidates: () => Effect.succeed(words),
});

export function registerCommands(pi: ExtensionAPI, session: SessionOf): void {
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
        const candidates = await session(latest).run(
          Effect.orElseSucceed(command.candidates(text, runsOf(latest)), () => []),
        );
        const items = complete(text, candidates ?? []);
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
              onSuccess: (lines) => (lines === undefined ? undefined : screen.report([lines].flat())),
              onFailure: ({ message }) => screen.warn(`/${name} failed: ${message}`),
            },
          ),
        );
      },
    });

  const withHostContext = ({ ctx }: Scene): Effect.Effect<Rules["Service"], never, Rules> =>
    Effect.tap(Effect.service(Rules), (rules) => rules.setHostContext(ctx.getSystemPromptOptions().contextFiles ?? []));

  add("guard", {
    description: "Show pi-belay's six parts, or switch them on and off",
    parse: parseGuardArguments,
    candidates: (text) => Effect.succeed(guardCandidates(text)),
    run: (change, scene) => (change === undefined ? guardReport(runsOf(scene.ctx)) : switchParts(change)),
  });

  add("gates", {
    description: "Show, draft or check module contracts, or allow a refused change",
    parse: parseGatesArguments,
    candidates: Effect.fnUntraced(function* (text) {
      const { words, paths } = gatesCandidates(text);
      return paths ? [...words, ...(yield* pathsStartingLike(text))] : words;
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
    description: "List the runs that changed files, or show one's diff",
    parse: parseCheckpointsArguments,
    candidates: (_, ids) => Effect.map(checkpointNames(ids), (names) => [...names, "--all"]),
    run: ({ name, all }, scene) =>
      Checkpoints.use((checkpoints): Lines =>
        name === undefined
          ? checkpoints.list(runsOf(scene.ctx), all)
          : Effect.map(checkpoints.diff(runsOf(scene.ctx), name), (lines) => scene.screen.diff(lines)),
      ),
  });

  add("undo", {
    description: "Take back the agent's changes to files",
    parse: parseUndoArguments,
    candidates: (text, ids) =>
      /(?:^|\s)--\s/.test(text)
        ? pathsStartingLike(text)
        : Effect.map(checkpointNames(ids), (names) => [...names, "--yes", "--force", "--all", "--rewind"]),
    run: Effect.fnUntraced(function* (request, { ctx, screen }) {
      if (!ctx.isIdle()) screen.report(["/undo waits for the agent to stop. Escape stops it now."]);
      yield* Effect.promise(() => ctx.waitForIdle());
      const { confirm } = screen;
      const ask =
        confirm && ((title: string, preview: ReadonlyArray<string>) => Effect.promise(() => confirm(title, preview)));
      const { status, lines, note, firstRun } = yield* (yield* Checkpoints).undo(runsOf(ctx), request, ask);
      const report = [...lines];
      // Where the files are back already, the conversation can still follow them.
      const mayFollow = status === "nothing" && firstRun !== undefined && (request.yes === true || ask !== undefined);
      if (request.rewind && (status === "done" || mayFollow)) {
        const prompt = firstRun === undefined ? undefined : promptOf(ctx.sessionManager.getBranch(), firstRun);
        const moved = prompt && (yield* Effect.promise(() => ctx.navigateTree(prompt.id).catch(() => undefined)));
        report.push(
          moved?.cancelled === false
            ? "The conversation is back before that prompt."
            : "The conversation was not rewound.",
        );
        // pi forgets a move in the tree unless an entry follows it.
        if (note === undefined) pi.appendEntry("belay-rewind", { version: 1 });
      }
      if (note !== undefined)
        pi.sendMessage({ customType: NOTE_MESSAGE, content: note, display: false }, { triggerTurn: false });
      return report;
    }),
  });
}
