import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { child } from "../../domain/paths/paths.ts";
import type { Environment } from "../../services/ports/environment.ts";
import { Repositories } from "../../services/ports/repositories.ts";
import type { Subprocess } from "../../services/ports/subprocess.ts";
import { fromNative } from "../node/native-path.ts";
import { makeRunGit } from "./run.ts";

function splitPaths(output: Buffer): Array<string> {
  const paths: Array<string> = [];
  for (let start = 0, end; (end = output.indexOf(0, start)) >= 0; start = end + 1) {
    paths.push(fromNative(output.subarray(start, end)));
  }
  return paths;
}

export const nodeRepositories: Layer.Layer<Repositories, never, Environment | Subprocess> = Layer.effect(
  Repositories,
  Effect.map(makeRunGit, (git) => {
    const ask = (top: string, args: ReadonlyArray<string>): Effect.Effect<Buffer> =>
      git(top, args).pipe(
        Effect.map(({ code, stdout }) => Buffer.from(code === 0 ? stdout : [])),
        Effect.orElseSucceed(() => Buffer.alloc(0)),
      );
    return Repositories.of({
      head: (top) =>
        Effect.map(
          ask(top, ["rev-parse", "HEAD", "--abbrev-ref", "HEAD", "--"]),
          (output) =>
            output
              .toString()
              .split("\n", 2)
              .filter((line) => line !== "HEAD")
              .join(" ") || undefined,
        ),
      tracked: (top, which) =>
        Effect.map(ask(top, ["ls-files", "-z", ...(which === "all" ? [] : ["-ci", "--exclude-standard"])]), (output) =>
          splitPaths(output).map((path) => child(top, path)),
        ),
    });
  }),
);
