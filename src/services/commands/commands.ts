import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { resolveToolPath } from "../../domain/call/tool-path.ts";
import { failure, type Reply } from "../../domain/commands/reply.ts";
import {
  type Completion,
  completionsOf,
  nextWord,
  readSlashLine,
  slashSurface,
  type Suggestion,
} from "../../domain/commands/slash-line.ts";
import { type Surface, VERBS } from "../../domain/commands/verbs.ts";
import { quoteWord, splitWords } from "../../domain/commands/words.ts";
import { Viewer } from "../checkpoints/review/viewer.ts";
import type { Inspector } from "../gates/tree/inspector.ts";
import { Scans } from "../pipeline/startup-scans.ts";
import { Environment } from "../ports/environment.ts";
import type { Fault } from "../ports/fault.ts";
import { Files } from "../ports/files.ts";
import { Host } from "../session/host.ts";
import { CHECKPOINT_VERBS } from "./checkpoint-verbs.ts";
import type { CommandHost } from "./command-host.ts";
import { PROJECT_VERBS } from "./project-verbs.ts";
import { SESSION_VERBS, type SessionNeeds } from "./session-verbs.ts";
import { providerOf } from "../ports/provider.ts";

const RUNNERS = { ...CHECKPOINT_VERBS, ...PROJECT_VERBS, ...SESSION_VERBS };

type Needs = Environment | Inspector | Scans | SessionNeeds;

/** The slash commands. `name` is one of `SLASH_COMMANDS`, and `text` is what the user typed after it. */
export class Commands extends Context.Service<
  Commands,
  {
    /** A wrong argument or a fault is a reply too. */
    run(name: string, text: string, host: CommandHost): Effect.Effect<Reply>;
    /** The ways to finish the last word of `text`. */
    complete(name: string, text: string, host: CommandHost): Effect.Effect<ReadonlyArray<Completion>>;
  }
>()("pi-belay/Commands") {}

const make = Effect.gen(function* () {
  const [environment, files, scans, viewer] = [yield* Environment, yield* Files, yield* Scans, yield* Viewer];
  const { commands } = yield* Host;
  const provided = yield* providerOf<Needs>();
  const surfaceOf = (host: CommandHost): Surface => slashSurface(commands, host.move !== undefined);

  /** The entries of the directory that a path being typed is in. */
  const entriesBeside = (start: string): Effect.Effect<Array<Suggestion>, Fault> => {
    const directory = (splitWords(start)?.[0] ?? "").replace(/[^/]*$/, "");
    return Effect.map(files.list(resolveToolPath(directory, environment)), (entries) =>
      entries
        .filter(({ name }) => !/\p{C}/u.test(name))
        .map(({ name, kind }) => ({ label: quoteWord(directory + name + (kind === "directory" ? "/" : "")) })),
    );
  };

  return Commands.of({
    run: Effect.fnUntraced(function* (name, text, host) {
      const line = readSlashLine(name, text, surfaceOf(host));
      if ("status" in line) return line;
      yield* scans.hurry;
      const isBare = line.verb === "checkpoints" && text.trim() === "";
      const verb = isBare && host.browse !== undefined ? "review" : line.verb;
      const work: Effect.Effect<Reply, Fault, Needs> = RUNNERS[verb](line, host);
      return yield* Effect.catch(provided(work), ({ message }) =>
        Effect.succeed(failure(`${surfaceOf(host).nameOf(VERBS[line.verb])} failed: ${message}`)),
      );
    }),
    complete: Effect.fnUntraced(function* (name, text, host) {
      const next = nextWord(name, text, surfaceOf(host));
      if (next.lookUp === undefined) return completionsOf(text, next, []);
      const found = next.lookUp === "path" ? entriesBeside(next.start) : viewer.suggest(host.conversation(), next);
      return completionsOf(text, next, yield* Effect.orElseSucceed(found, () => []));
    }),
  });
});

/** @internal */
export const commandsLayer = Layer.effect(Commands, make);
