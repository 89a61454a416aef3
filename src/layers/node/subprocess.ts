import * as fs from "node:fs";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { placesOfProgram } from "../../domain/paths/programs.ts";
import { Environment } from "../../services/ports/environment.ts";
import { notOnPath, Subprocess, withinTimeout } from "../../services/ports/subprocess.ts";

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
export const subprocessWith = (variables: Environment["Service"]["variables"]): Subprocess["Service"] => ({
  run: Effect.fnUntraced(function* (invocation) {
    const executable = placesOfProgram(invocation.program, variables, process.platform === "win32").find(isExecutable);
    if (executable === undefined) return yield* notOnPath(invocation.program);
    // Streams and the spawner are a large part of Effect, and many sessions start no program at all.
    const { spawn } = yield* Effect.promise(() => import("./spawn.ts"));
    return yield* withinTimeout(invocation, spawn(executable, { ...invocation, env: invocation.env ?? variables }));
  }),
});

/** Programs of this machine, with the variables of this process. */
export const nodeSubprocess: Layer.Layer<Subprocess> = Layer.sync(Subprocess, () => subprocessWith(process.env));

/** @internal */
export const subprocessInEnvironment: Layer.Layer<Subprocess, never, Environment> = Layer.effect(
  Subprocess,
  Environment.useSync(({ variables }) => subprocessWith(variables)),
);
