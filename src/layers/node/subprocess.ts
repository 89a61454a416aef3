import * as fs from "node:fs";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { placesOfProgram } from "../../domain/paths/programs.ts";
import { Environment } from "../../services/ports/environment.ts";
import {
  type Exited,
  type Invocation,
  notOnPath,
  Subprocess,
  type SubprocessError,
  withinTimeout,
} from "../../services/ports/subprocess.ts";

type Variables = Environment["Service"]["variables"];

function isExecutable(file: string): boolean {
  try {
    if (fs.statSync(file, { throwIfNoEntry: false })?.isFile() !== true) return false;
    fs.accessSync(file, fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** @internal */
export const runProgram: (variables: Variables, invocation: Invocation) => Effect.Effect<Exited, SubprocessError> =
  Effect.fnUntraced(function* (variables: Variables, invocation: Invocation) {
    const executable = placesOfProgram(invocation.program, variables, process.platform === "win32").find(isExecutable);
    if (executable === undefined) return yield* notOnPath(invocation.program);
    // Streams and the spawner are a large part of Effect, and many sessions start no program at all.
    const { spawn } = yield* Effect.promise(() => import("./spawn.ts"));
    return yield* withinTimeout(invocation, spawn(executable, { ...invocation, env: invocation.env ?? variables }));
  });

/** Programs of this machine, with the variables of this process. */
export const nodeSubprocess: Layer.Layer<Subprocess> = Layer.succeed(Subprocess, {
  run: (invocation) => runProgram(process.env, invocation),
});

/** @internal */
export const subprocessInEnvironment: Layer.Layer<Subprocess, never, Environment> = Layer.effect(
  Subprocess,
  Effect.map(Effect.service(Environment), ({ variables }) => ({
    run: (invocation) => runProgram(variables, invocation),
  })),
);
