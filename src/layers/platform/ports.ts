import * as Effect from "effect/Effect";
import type { FileSystem } from "effect/FileSystem";
import * as Layer from "effect/Layer";
import type { ChildProcessSpawner } from "effect/process/ChildProcessSpawner";
import type { Files } from "../../services/ports/files.ts";
import type { Git } from "../../services/ports/git.ts";
import type { Subprocess } from "../../services/ports/subprocess.ts";
import { gitOnSubprocess } from "../git/git.ts";

/** The ports of `belayOn`, made from Effect's own services. Each build takes the services that are around it. */
export const platformPorts: Layer.Layer<Files | Git | Subprocess, never, FileSystem | ChildProcessSpawner> =
  // Streams and the spawner are a large part of Effect, so only a program that builds this layer loads them.
  Effect.promise(() => Promise.all([import("./files.ts"), import("./subprocess.ts")])).pipe(
    Effect.map(([{ platformFiles }, { platformSubprocess }]) =>
      Layer.provideMerge(gitOnSubprocess, Layer.merge(platformFiles, platformSubprocess)),
    ),
    Layer.unwrap,
    Layer.fresh,
  );
