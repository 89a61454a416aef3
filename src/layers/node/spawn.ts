// The package is held at 4.2.0: its later patches ask for a later `effect` than a host may have.
import * as NodeChildProcessSpawner from "@effect/platform-node/NodeChildProcessSpawner";
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem";
import * as NodePath from "@effect/platform-node/NodePath";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { PlatformError } from "effect/PlatformError";
import * as ChildProcess from "effect/process/ChildProcess";
import * as Stream from "effect/Stream";
import { type Exited, type Invocation, SubprocessError } from "../../services/ports/subprocess.ts";

const spawner = NodeChildProcessSpawner.layer.pipe(Layer.provide([NodeFileSystem.layer, NodePath.layer]));

const collect = (stream: Stream.Stream<Uint8Array, PlatformError>): Effect.Effect<Uint8Array, PlatformError> =>
  Effect.map(Stream.runCollect(stream), (chunks) => Buffer.concat(chunks));

export const spawn: (executable: string, invocation: Invocation) => Effect.Effect<Exited, SubprocessError> =
  Effect.fnUntraced(
    function* (executable: string, { args, directory, env, input }: Invocation) {
      const handle = yield* ChildProcess.make(executable, args, {
        cwd: directory,
        env,
        stdin: input === undefined ? "ignore" : Stream.make(input),
        killSignal: "SIGKILL",
      });
      const [stdout, stderr, code] = yield* Effect.all(
        [collect(handle.stdout), collect(handle.stderr), handle.exitCode],
        {
          concurrency: "unbounded",
        },
      );
      return { code, stdout, stderr };
    },
    Effect.scoped,
    Effect.provide(spawner),
    (effect, _, { program }) =>
      Effect.mapError(effect, (error) => {
        // Effect's own message repeats the whole command line.
        const cause = error.reason.cause instanceof Error ? error.reason.cause.message : error.reason._tag;
        return new SubprocessError({ reason: "Other", message: `${program}: ${cause}` });
      }),
  );
