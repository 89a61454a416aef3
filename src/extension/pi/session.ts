import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Logger from "effect/Logger";
import * as ManagedRuntime from "effect/ManagedRuntime";
import { nodeServices } from "../../layers/node/belay.ts";
import type { NodeFoundation } from "../../layers/node/foundation.ts";
import type { AllParts } from "../../services/layer.ts";
import { describeFault } from "../../services/pipeline/policy.ts";
import { CommandToAllow } from "../../services/pipeline/users-yes.ts";
import { CommandPrefix } from "../../services/shell/shell.ts";
import type { Host } from "./host.ts";
import { type Screen, screenOf } from "./screen.ts";

export type Services = AllParts | NodeFoundation;

/** The services of one pi session. */
export interface Session {
  readonly screen: Screen;
  /** It never rejects. It gives `undefined` when cancelled, and after a fault, of which the user is told. */
  readonly run: <A>(work: Effect.Effect<A, unknown, Services>, signal?: AbortSignal) => Promise<A | undefined>;
  close(): Promise<void>;
}

export type SessionOf = (ctx: ExtensionContext) => Session;

export function openSession(ctx: ExtensionContext, host: Host, commandPrefix: () => string): Session {
  const screen = screenOf(ctx, host);
  let isOpen = true;
  // Once pi has replaced the session, its old context throws.
  const whileOpen = (show: () => void): Effect.Effect<void> => Effect.ignore(Effect.try(() => isOpen && show()));
  const services = nodeServices({
    directory: ctx.cwd,
    agentDirectory: host.agentDirectory,
    // pi asks only about settings in the launch directory. Without any it says "trusted", which is no consent to those above.
    trusted: ctx.isProjectTrusted() && existsSync(join(ctx.cwd, ".pi", "settings.json")),
    user: {
      warn: (text) => whileOpen(() => screen.warn(text)),
      setStatus: (key, text) => whileOpen(() => screen.setStatus(key, text)),
      dialogs: screen.dialogs,
    },
  });
  // Effect's default logger writes to standard output, which is pi's screen or its protocol.
  const ofPi = Layer.mergeAll(
    Logger.layer([]),
    Layer.succeed(CommandToAllow, "/gates allow"),
    Layer.succeed(CommandPrefix, commandPrefix),
  );
  const runtime = ManagedRuntime.make(Layer.provideMerge(services, ofPi));
  const reported = new Set<string>();

  return {
    screen,
    run: async (work, signal) => {
      if (!isOpen) return undefined;
      const exit = await runtime.runPromiseExit(work, { signal });
      if (Exit.isSuccess(exit)) return exit.value;
      const message = Cause.hasInterruptsOnly(exit.cause) ? undefined : describeFault(exit.cause);
      if (message !== undefined && !reported.has(message)) {
        reported.add(message);
        Effect.runSync(whileOpen(() => screen.warn(`pi-belay failed, and the work goes on without it: ${message}`)));
      }
      return undefined;
    },
    close: () => {
      isOpen = false;
      return runtime.dispose();
    },
  };
}
