import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { toBytes } from "../../domain/text/text.ts";
import { type Invocation, Subprocess, SubprocessError, withinTimeout } from "../../services/ports/subprocess.ts";

/** What a scripted program does. `hang` lasts until the timeout, on the test's clock. */
export type ProgramReply =
  | { readonly code?: number; readonly stdout?: string; readonly stderr?: string }
  | "hang"
  | "signal";

/** Programs by name. Any other is not installed. */
export type Programs = Readonly<Record<string, (args: ReadonlyArray<string>, invocation: Invocation) => ProgramReply>>;

export function scriptedSubprocess(programs: Programs): Layer.Layer<Subprocess> {
  return Layer.succeed(Subprocess, {
    run: Effect.fnUntraced(function* (invocation) {
      const { program, args } = invocation;
      const reply = programs[program]?.(args, invocation);
      if (reply === undefined)
        return yield* new SubprocessError({ reason: "NotFound", message: `${program} is not on PATH` });
      if (reply === "signal")
        return yield* new SubprocessError({ reason: "Other", message: `${program}: ended by a signal` });
      if (reply === "hang") return yield* withinTimeout(invocation, Effect.never);
      return { code: reply.code ?? 0, stdout: toBytes(reply.stdout ?? ""), stderr: toBytes(reply.stderr ?? "") };
    }),
  });
}
