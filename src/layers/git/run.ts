import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import { Environment } from "../../services/ports/environment.ts";
import { Subprocess } from "../../services/ports/subprocess.ts";
import { variablesOfPrograms } from "../portable/variables.ts";
import { fromBytes, toBytes } from "../../domain/text/text.ts";
import { GitError } from "../../services/ports/git.ts";
import { fromNative } from "../node/native-path.ts";

/** Gives what git printed. An exit code other than 0 is a fault. */
export type RunGit = (
  directory: string,
  args: ReadonlyArray<string>,
  input?: Uint8Array,
) => Effect.Effect<Buffer, GitError>;

export const lines = (values: ReadonlyArray<string>): Uint8Array =>
  toBytes(values.map((value) => `${value}\n`).join(""));

/** The records of `-z` output. */
export function nulRecords(output: Buffer): Array<string> {
  const found: Array<string> = [];
  for (let start = 0, end = output.indexOf(0); end >= 0; start = end + 1, end = output.indexOf(0, start)) {
    found.push(fromNative(output.subarray(start, end)));
  }
  return found;
}

/** Git's other variables point to another repository, or change what it prints. */
const PASSED_ON = /^(?!GIT_)|^GIT_(?:CONFIG_|ATTR_|LFS_|EXEC_PATH$)/i;
const TIMEOUT_MS = 120_000;

/**
 * Asks git about a project. It takes no optional lock, runs no fsmonitor or hook, fetches nothing, and reads paths literally.
 * The user's configuration applies, from files and from the environment: it holds `safe.directory` and the filters.
 */
export const makeRunGit: Effect.Effect<RunGit, never, Subprocess> = Effect.gen(function* () {
  const subprocess = yield* Subprocess;
  // An embedder has no `Environment`, and its git may run on a machine where this one's `PATH` and `HOME` mean nothing.
  let variables = Option.getOrUndefined(yield* Effect.serviceOption(Environment))?.variables;
  return Effect.fnUntraced(function* (directory, args, input) {
    variables ??= yield* variablesOfPrograms(subprocess, directory);
    const running = subprocess.run({
      program: "git",
      args: ["-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null", ...args],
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
    const { code, stdout, stderr } = yield* Effect.mapError(running, ({ message }) => new GitError({ message }));
    if (code !== 0) return yield* new GitError({ message: `git ${args[0]}: ${fromBytes(stderr).trim()}` });
    return Buffer.from(stdout.buffer, stdout.byteOffset, stdout.length);
  });
});
