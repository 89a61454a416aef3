import * as Context from "effect/Context";
import * as Data from "effect/Data";
import * as Effect from "effect/Effect";

export interface Invocation {
  /** Looked up on `PATH` and run with no shell. */
  readonly program: string;
  readonly args: ReadonlyArray<string>;
  readonly directory: string;
  /** The whole environment; without it, ours. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Without it, standard input is closed. */
  readonly input?: Uint8Array;
  readonly timeoutMs: number;
}

export interface Exited {
  readonly code: number;
  readonly stdout: Uint8Array;
  readonly stderr: Uint8Array;
}

export class SubprocessError extends Data.TaggedError("SubprocessError")<{
  /** `Other` is a signal, or a start that failed although the program exists. */
  readonly reason: "NotFound" | "TimedOut" | "Other";
  readonly message: string;
}> {}

/** Runs a program to its end. A timeout or an interruption ends it and its children. */
export class Subprocess extends Context.Service<
  Subprocess,
  { run(invocation: Invocation): Effect.Effect<Exited, SubprocessError> }
>()("pi-belay/Subprocess") {}

/** @internal */
export function notOnPath(program: string): SubprocessError {
  return new SubprocessError({ reason: "NotFound", message: `${program} is not on PATH` });
}

/** The deadline, as every layer applies it. */
export function withinTimeout(
  { program, timeoutMs }: Invocation,
  running: Effect.Effect<Exited, SubprocessError>,
): Effect.Effect<Exited, SubprocessError> {
  const message = `${program} gave no answer in ${timeoutMs / 1000} s`;
  return Effect.timeoutOrElse(running, {
    duration: timeoutMs,
    orElse: () => Effect.fail(new SubprocessError({ reason: "TimedOut", message })),
  });
}
