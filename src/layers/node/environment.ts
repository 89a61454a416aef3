import * as os from "node:os";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { expandHome } from "../../domain/paths/paths.ts";
import { Environment } from "../../services/ports/environment.ts";
import { Files } from "../../services/ports/files.ts";
import { realOrSame } from "../../services/project/peek.ts";
import type { EnvironmentOptions } from "./environment-options.ts";
import { fromNative } from "./native-path.ts";

export function defaultAgentDirectory(home: string, variables: Environment["Service"]["variables"]): string {
  return expandHome(variables["PI_CODING_AGENT_DIR"] || "~/.pi/agent", home);
}

export function nodeEnvironment(options: EnvironmentOptions): Layer.Layer<Environment, never, Files> {
  return Layer.effect(
    Environment,
    Effect.gen(function* () {
      const files = yield* Files;
      const real = (native: string): Effect.Effect<string> => realOrSame(files, fromNative(path.resolve(native)));
      const { variables = process.env, home = os.homedir(), trusted = true } = options;
      return Environment.of({
        launchDirectory: yield* real(options.directory ?? "."),
        home: yield* real(home),
        agentDirectory: yield* real(options.agentDirectory ?? defaultAgentDirectory(home, variables)),
        platform: process.platform,
        variables,
        trusted,
      });
    }),
  );
}
