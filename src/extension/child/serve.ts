// `belay serve HOST`: the lasting child of Claude Code's mod or opencode's plugin. It ends when its input does.
import { createInterface } from "node:readline";
import * as Cause from "effect/Cause";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Logger from "effect/Logger";
import * as ManagedRuntime from "effect/ManagedRuntime";
import { messageOf, oneLine } from "../../domain/index.ts";
import { nodeBelay } from "../../layers/index.ts";
import { Belay, type Dialogs, type Question, type User } from "../../services/index.ts";
import { CLAUDE } from "../claude/dialect.ts";
import { OPENCODE } from "../opencode/dialect.ts";
import { Hosted, hostedLayer } from "./conversation.ts";
import type { Caller, FromChild, HostName, HostStep, ToChild } from "./protocol.ts";

/** Each holds a watcher and a thread. One that is dropped starts anew, as after a restart. */
const MOST_IDLE = 3;

/** The request on whose behalf a question is put. */
const Asking = Context.Reference("pi-belay/Asking", { defaultValue: (): number => 0 });

interface Served {
  readonly conversation: string;
  readonly runtime: ManagedRuntime.ManagedRuntime<Hosted | Belay, never>;
  isIdle: () => boolean;
  requests: number;
}

const say = (message: FromChild): void => void process.stdout.write(`${JSON.stringify(message)}\n`);

/** The host's dialog shows no clock. */
const textOf = ({ title, lines, seconds }: Question): string =>
  [...lines, ...(seconds === Infinity ? [] : [`No answer within ${seconds} seconds is a no.`]), title].join("\n");

function dialogsOver(choices: Map<number, (choice: string | undefined) => void>): Dialogs {
  const choose = (question: Question, options: ReadonlyArray<string>): Effect.Effect<string | undefined> =>
    Effect.flatMap(Effect.service(Asking), (request) =>
      Effect.callback<string | undefined>((resume) => {
        choices.set(request, (choice) => resume(Effect.succeed(options.find((option) => option === choice))));
        say({ request, question: textOf(question), options });
      }).pipe(Effect.ensuring(Effect.sync(() => choices.delete(request)))),
    );
  return { choose, confirm: (question) => Effect.map(choose(question, ["No", "Yes"]), (choice) => choice === "Yes") };
}

export async function serve(host: HostName): Promise<void> {
  const dialect = { claude: CLAUDE, opencode: OPENCODE }[host];
  const choices = new Map<number, (choice: string | undefined) => void>();
  const dialogs = dialogsOver(choices);
  const user: User = {
    warn: (warning) => Effect.sync(() => say({ warning })),
    setStatus: (_, text) => Effect.sync(() => say({ status: text ?? null })),
  };
  /** The one used last is at the end. */
  const served = new Map<string, Served>();
  const underWay = new Set<Promise<unknown>>();
  const track = (work: Promise<unknown>): void => {
    const tracked = work.finally(() => underWay.delete(tracked));
    underWay.add(tracked);
  };

  const close = async ({ runtime }: Served): Promise<void> => {
    await runtime.runPromiseExit(Belay.use((belay) => belay.endRun));
    await runtime.dispose();
  };

  const open = ({ conversation, root, canAsk }: Caller): Served => {
    const idle = [...served].filter(([, one]) => one.requests === 0 && one.isIdle());
    for (const [key, one] of idle.slice(0, -MOST_IDLE)) if (served.delete(key)) track(close(one));
    const services = nodeBelay({ directory: root, host: dialect.options, user: canAsk ? { ...user, dialogs } : user });
    // Effect's default logger writes to standard output.
    const layer = hostedLayer(dialect, root).pipe(Layer.provideMerge(services), Layer.provideMerge(Logger.layer([])));
    return { conversation, runtime: ManagedRuntime.make(layer), isIdle: () => true, requests: 0 };
  };

  const answer = async (message: Caller & HostStep & { readonly request: number }): Promise<void> => {
    const { request, conversation, root, agent, canAsk } = message;
    const key = JSON.stringify([conversation, root]);
    const own = served.get(key) ?? open(message);
    served.delete(key);
    served.set(key, own);
    const take = (one: Served) => {
      one.requests++;
      const work = Hosted.use((hosted) => {
        one.isIdle = () => hosted.isIdle();
        return Effect.provideService(hosted.take(message, agent, canAsk ? dialogs : undefined), Asking, request);
      });
      return one.runtime.runPromiseExit(work).finally(() => one.requests--);
    };
    // A run may have moved on to a worktree, and ends in all places at once.
    const others = [...served.values()].filter((one) => one !== own && one.conversation === conversation);
    const [exit] = await Promise.all([take(own), ...(message.step === "end" ? others.map(take) : [])]);
    say(
      Exit.isSuccess(exit)
        ? { request, answer: exit.value }
        : { request, failure: oneLine(messageOf(Cause.squash(exit.cause))) },
    );
  };

  const lines = createInterface({ input: process.stdin });
  // The host may be gone, and what is under way must still be recorded.
  process.stdout.on("error", () => lines.close());
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => lines.close());
  for await (const line of lines) {
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- our own client has written it
    const message = JSON.parse(line) as ToChild;
    if ("step" in message) track(answer(message));
    else choices.get(message.request)?.(message.choice ?? undefined);
  }
  process.stdin.destroy();
  for (const choose of choices.values()) choose(undefined);
  await Promise.allSettled(underWay);
  await Promise.all([...served.values()].map(close));
}
