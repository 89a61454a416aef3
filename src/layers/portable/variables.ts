import * as Effect from "effect/Effect";
import { fromBytes } from "../../domain/text/text.ts";
import type { Environment } from "../../services/ports/environment.ts";
import type { Subprocess } from "../../services/ports/subprocess.ts";

const TIMEOUT_MS = 10_000;

/** The variables that programs get from a `Subprocess`, which may run them on another machine. Windows cannot say. */
export function variablesOfPrograms(
  subprocess: Subprocess["Service"],
  directory: string,
): Effect.Effect<Environment["Service"]["variables"] | undefined> {
  return Effect.match(subprocess.run({ program: "env", args: ["-0"], directory, timeoutMs: TIMEOUT_MS }), {
    onFailure: () => undefined,
    onSuccess: ({ code, stdout }) => {
      const pairs = fromBytes(stdout).matchAll(/([^=\0]+)=([^\0]*)\0/g);
      return code === 0 ? Object.fromEntries(Array.from(pairs, ([, name, value]) => [name, value])) : undefined;
    },
  });
}
