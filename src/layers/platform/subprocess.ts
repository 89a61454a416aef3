// `Subprocess` on Effect's `ChildProcessSpawner`.
import * as Config from "effect/Config";
import * as Effect from "effect/Effect";
import { FileSystem } from "effect/FileSystem";
import * as Layer from "effect/Layer";
import * as Option from "effect/Option";
import type { PlatformError } from "effect/PlatformError";
import * as ChildProcess from "effect/process/ChildProcess";
import { ChildProcessSpawner } from "effect/process/ChildProcessSpawner";
import * as Stream from "effect/Stream";
import { placesOfProgram } from "../../domain/paths/programs.ts";
import { rootOf } from "../../domain/paths/paths.ts";
import { messageOf } from "../../domain/text/thrown.ts";
import {
  type Exited,
  type Invocation,
  notOnPath,
  Subprocess,
  SubprocessError,
  withinTimeout,
} from "../../services/ports/subprocess.ts";

const ANY_EXECUTE_BIT = 0o111;

export const collectBytes = (
  stream: Stream.Stream<Uint8Array, PlatformError>,
): Effect.Effect<Uint8Array, PlatformError> => Effect.map(Stream.runCollect(stream), (chunks) => Buffer.concat(chunks));

/** Runs the file `executable`, which the caller has found for the invocation's `program`. */
export const runToEnd: (
  executable: string,
  invocation: Invocation,
) => Effect.Effect<Exited, SubprocessError, ChildProcessSpawner> = Effect.fnUntraced(
  function* (executable: string, { args, directory, env, input }: Invocation) {
    const handle = yield* ChildProcess.make(executable, args, {
      cwd: directory,
      env,
      stdin: input === undefined ? "ignore" : Stream.make(input),
      killSignal: "SIGKILL",
    });
    const ending = [collectBytes(handle.stdout), collectBytes(handle.stderr), handle.exitCode] as const;
    const [stdout, stderr, code] = yield* Effect.all(ending, { concurrency: "unbounded" });
    return { code, stdout, stderr };
  },
  Effect.scoped,
  (effect, _, { program }) =>
    Effect.mapError(effect, ({ reason }) => {
      // Effect's own message repeats the whole command line.
      const message = `${program}: ${messageOf(reason.cause ?? reason._tag)}`;
      return new SubprocessError({ reason: "Other", message });
    }),
);

export const platformSubprocess: Layer.Layer<Subprocess, never, ChildProcessSpawner | FileSystem> = Layer.effect(
  Subprocess,
  Effect.gen(function* () {
    const fs = yield* FileSystem;
    const spawner = yield* ChildProcessSpawner;
    const ownPath = yield* Effect.orElseSucceed(Config.String("PATH"), () => "");

    const run = Effect.fnUntraced(function* (invocation: Invocation) {
      const { program, directory, env = { PATH: ownPath } } = invocation;
      const isWindows = rootOf(directory) !== "/";
      const isProgram = (place: string): Effect.Effect<boolean> =>
        Effect.match(fs.stat(place), {
          onFailure: () => false,
          onSuccess: ({ type, mode }) => type === "File" && (isWindows || (mode & ANY_EXECUTE_BIT) !== 0),
        });
      const found = yield* Effect.findFirst(placesOfProgram(program, env, isWindows), isProgram);
      if (Option.isNone(found)) return yield* notOnPath(program);
      return yield* Effect.provideService(runToEnd(found.value, invocation), ChildProcessSpawner, spawner);
    });

    return Subprocess.of({ run: (invocation) => withinTimeout(invocation, run(invocation)) });
  }),
);
