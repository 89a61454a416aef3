import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Logger from "effect/Logger";
import * as ManagedRuntime from "effect/ManagedRuntime";
import * as References from "effect/References";
import * as Result from "effect/Result";
import { messageOf, oneLine, SLASH_NAMES } from "../../domain/index.ts";
import { type BelayServices, type HostServices, nodeBelay } from "../../layers/index.ts";
import { Belay, HostEvents } from "../../services/index.ts";
import type { PiValues } from "./host.ts";
import { type PiScreen, screenOf } from "./screen.ts";

type Services = BelayServices | HostServices;
type RunOn<Service> = <A>(
  use: (service: Service) => Effect.Effect<A, unknown>,
  signal?: AbortSignal,
) => Promise<A | undefined>;

/** The services of one pi session. */
export interface PiSession {
  readonly screen: PiScreen;
  /** It never rejects. It gives `undefined` when cancelled, and after a fault, of which the user is told. */
  readonly run: <A>(work: Effect.Effect<A, unknown, Services>, signal?: AbortSignal) => Promise<A | undefined>;
  /** `run`, for one call of the pipeline or of the host's events. */
  readonly belay: RunOn<Belay["Service"]>;
  readonly events: RunOn<HostEvents["Service"]>;
  /** For work that pi's start need not wait for. It is done shortly, and before anything that `run` is given later. */
  readonly runSoon: (work: Effect.Effect<unknown, unknown, Services>) => void;
  close(): Promise<void>;
}

/** The first work builds the services. By this time pi has drawn its screen, and its user has not yet begun to type. */
const SOON_MS = 100;

export type SessionOf = (ctx: ExtensionContext) => PiSession;

/** Two sessions of one process may have opened the same conversation. The context of a disposed one throws. */
const isStale = (ctx: ExtensionContext): boolean => Result.isFailure(Result.try(() => ctx.cwd));

export function openSession(ctx: ExtensionContext, host: PiValues, commandPrefix: () => string): PiSession {
  const screen = screenOf(ctx, host);
  let isOpen = true;
  // Once pi has replaced the session, its old context throws.
  const whileOpen = (show: () => void): Effect.Effect<void> => Effect.ignore(Effect.try(() => isOpen && show()));
  const services = nodeBelay({
    directory: ctx.cwd,
    agentDirectory: host.agentDirectory,
    // pi asks only about settings in the launch directory. Without any it says "trusted", which is no consent to those above.
    trusted: ctx.isProjectTrusted() && existsSync(join(ctx.cwd, ".pi", "settings.json")),
    runsGitFilters: ctx.isProjectTrusted(),
    host: {
      commands: SLASH_NAMES,
      hasPiTools: true,
      commandPrefix,
      // pi tells an extension which context files it has loaded, but not that it was asked to load none.
      declinesContextFiles: process.argv.some((word) => word === "--no-context-files" || word === "-nc"),
    },
    user: {
      warn: (text) => whileOpen(() => screen.warn(text)),
      setStatus: (key, text) => whileOpen(() => screen.setStatus(key, text)),
      dialogs: screen.dialogs,
    },
  });
  // Effect's default logger writes to standard output, which is pi's screen or its protocol.
  const ofPi = Layer.mergeAll(Logger.layer([]), Layer.succeed(References.TracerEnabled, false));
  const runtime = ManagedRuntime.make(Layer.provideMerge(services, ofPi));
  const reported = new Set<string>();

  const warnOnce = (cause: Cause.Cause<unknown>): void => {
    const message = Cause.hasInterruptsOnly(cause) ? undefined : oneLine(messageOf(Cause.squash(cause)));
    if (message === undefined || reported.has(message)) return;
    reported.add(message);
    Effect.runSync(whileOpen(() => screen.warn(`pi-belay failed, and the work goes on without it: ${message}`)));
  };
  const runNow: PiSession["run"] = async (work, signal) => {
    if (!isOpen) return undefined;
    const exit = await runtime.runPromiseExit(work, { signal });
    if (Exit.isSuccess(exit)) return exit.value;
    warnOnce(exit.cause);
    return undefined;
  };

  const waiting: Array<Effect.Effect<unknown, unknown, Services>> = [];
  let catchingUp: Promise<void> | undefined;
  const catchUp = async (): Promise<void> => {
    for (let work = waiting.shift(); work !== undefined; work = waiting.shift()) await runNow(work);
    catchingUp = undefined;
  };
  const run: PiSession["run"] = async (work, signal) => {
    if (waiting.length > 0) catchingUp ??= catchUp();
    if (catchingUp !== undefined) await catchingUp;
    return runNow(work, signal);
  };

  const close = (): Promise<void> => {
    isOpen = false;
    stopListening();
    return runtime.dispose();
  };
  // A program that embeds pi calls `dispose()`, which raises no `session_shutdown`.
  const sessionId = ctx.sessionManager.getSessionId();
  const stopListening = host.ai.registerSessionResourceCleanup((id) => {
    if (id === sessionId && isStale(ctx)) void close();
  });

  return {
    screen,
    close,
    run,
    belay: (use, signal) => run(Belay.use(use), signal),
    events: (use, signal) => run(HostEvents.use(use), signal),
    runSoon: (work) => {
      if (waiting.push(work) === 1) setTimeout(() => void run(Effect.void), SOON_MS).unref();
    },
  };
}
