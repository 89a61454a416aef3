import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { child, parent } from "../../domain/paths/paths.ts";
import { toBytes } from "../../domain/text/text.ts";
import { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";
import { Warnings } from "../session/warnings.ts";

/** One decision. It never holds a file's content, a command or a message, which could quote them. */
export interface LoggedStep {
  readonly part: string;
  readonly step: string;
  readonly outcome: string;
  readonly ms: number;
  readonly call?: number | undefined;
  readonly tool?: string | undefined;
  readonly path?: string | undefined;
}

export class DebugLog extends Context.Service<
  DebugLog,
  {
    /** `undefined` while logging is off. */
    readonly file: string | undefined;
    write(decision: LoggedStep): Effect.Effect<void>;
  }
>()("pi-belay/DebugLog") {}

const make = Effect.gen(function* () {
  const { variables, agentDirectory } = yield* Environment;
  const files = yield* Files;
  const warnings = yield* Warnings;
  if (variables["PI_BELAY_DEBUG"] !== "1" && variables["PI_EDIT_GUARD_DEBUG"] !== "1") {
    return DebugLog.of({ file: undefined, write: () => Effect.void });
  }
  const now = Effect.map(Clock.currentTimeMillis, (millis) => new Date(millis).toISOString());
  const file = child(agentDirectory, `pi-belay/logs/${(yield* now).slice(0, 10)}.jsonl`);
  const write = Effect.fnUntraced(
    function* (decision: LoggedStep) {
      yield* files.makeDirectory(parent(file), 0o700);
      yield* files.append(file, toBytes(`${JSON.stringify({ time: yield* now, ...decision })}\n`));
    },
    Effect.catch(({ message }) => warnings.once(`The debug log cannot be written: ${message}`)),
  );
  return DebugLog.of({ file, write });
});

export const debugLogLayer = Layer.effect(DebugLog, make);
