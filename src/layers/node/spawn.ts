// The package is held at 4.2.0: its later patches ask for a later `effect` than a host may have.
import * as NodeChildProcessSpawner from "@effect/platform-node/NodeChildProcessSpawner";
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem";
import * as NodePath from "@effect/platform-node/NodePath";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Exited, Invocation, SubprocessError } from "../../services/ports/subprocess.ts";
import { runToEnd } from "../platform/subprocess.ts";

const spawner = NodeChildProcessSpawner.layer.pipe(Layer.provide([NodeFileSystem.layer, NodePath.layer]));

export function spawn(executable: string, invocation: Invocation): Effect.Effect<Exited, SubprocessError> {
  return Effect.provide(runToEnd(executable, invocation), spawner);
}
