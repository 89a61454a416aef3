import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import { Environment } from "../../services/ports/environment.ts";
import { type Exited, Subprocess, type SubprocessError } from "../../services/ports/subprocess.ts";
import { variablesOfPrograms } from "../portable/variables.ts";

export type RunGit = (
  directory: string,
  args: ReadonlyArray<string>,
  input?: Uint8Array,
) => Effect.Effect<Exited, SubprocessError>;

/** Git's other variables point to another repository, or change what it prints. */
const PASSED_ON = /^(?!GIT_)|^GIT_(?:CONFIG_|ATTR_|LFS_|EXEC_PATH$)/i;
const TIMEOUT_MS = 120_000;

/**
 * Asks git about a project. It takes no optional lock, runs no fsmonitor, fetches nothing, and reads paths literally.
 * The user's configuration applies, from files and from the environment: it holds `safe.directory` and the filters.
 */
export const makeRunGit: Effect.Effect<RunGit, never, Subprocess> = Effect.gen(function* () {
  const subprocess = yield* Subprocess;
  // An embedder has no `Environment`, and its git may run on a machine where this one's `PATH` and `HOME` mean nothing.
  let variables = Option.getOrUndefined(yield* Effect.serviceOption(Environment))?.variables;
  return Effect.fnUntraced(function* (directory, args, input) {
    variables ??= yield* variablesOfPrograms(subprocess, directory);
    return yield* subprocess.run({
      program: "git",
      args: ["-c", "core.fsmonitor=", ...args],
      directory,
      env: {
        ...Object.fromEntries(Object.entries(variables ?? process.env).filter(([name]) => PASSED_ON.test(name))),
        GIT_OPTIONAL_LOCKS: "0",
        GIT_LITERAL_PATHSPECS: "1",
        GIT_NO_LAZY_FETCH: "1",
        GIT_LFS_SKIP_SMUDGE: "1",
        GIT_TERMINAL_PROMPT: "0",
        LC_ALL: "C",
      },
      timeoutMs: TIMEOUT_MS,
      ...(input === undefined ? {} : { input }),
    });
  });
});
