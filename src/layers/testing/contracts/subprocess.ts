// The programs that these checks run are those of any POSIX system.
import * as Effect from "effect/Effect";
import { fromBytes, toBytes } from "../../../domain/text/text.ts";
import { type Invocation, Subprocess, type SubprocessError } from "../../../services/ports/subprocess.ts";
import { contractCheck, type ContractCheck, expectFault, expectSame } from "./check.ts";

type RunProgram = (
  program: string,
  args: ReadonlyArray<string>,
  more?: Partial<Invocation>,
) => Effect.Effect<{ code: number; stdout: string; stderr: string }, SubprocessError>;

function subprocessCheck(
  name: string,
  body: (run: RunProgram) => Effect.fn.Return<void, unknown>,
): ContractCheck<Subprocess> {
  return contractCheck(
    `Subprocess ${name}`,
    Effect.fnUntraced(function* (directory: string) {
      const subprocess = yield* Subprocess;
      const run: RunProgram = Effect.fnUntraced(function* (program, args, more) {
        const exited = yield* subprocess.run({ program, args, directory, timeoutMs: 60_000, ...more });
        return { code: exited.code, stdout: fromBytes(exited.stdout), stderr: fromBytes(exited.stderr) };
      });
      yield* Effect.gen(() => body(run));
    }),
  );
}

export const subprocessContract: ReadonlyArray<ContractCheck<Subprocess>> = [
  subprocessCheck("passes arguments whole, through no shell", function* (run) {
    const { stdout } = yield* run("printf", ["%s|", "a b", "", "$HOME", "'*\""]);
    yield* expectSame("what printf prints", stdout, "a b||$HOME|'*\"|");
  }),

  subprocessCheck("gives the exit code and both streams", function* (run) {
    const exited = yield* run("sh", ["-c", "echo out; echo note >&2; exit 3"]);
    yield* expectSame("the result", exited, { code: 3, stdout: "out\n", stderr: "note\n" });
  }),

  subprocessCheck("passes standard input, or closes it", function* (run) {
    const text = "ñ\0\r\n".repeat(50_000);
    yield* expectSame("what cat prints", (yield* run("cat", [], { input: toBytes(text) })).stdout, text);
    yield* expectSame("what cat prints without input", (yield* run("cat", [])).stdout, "");
  }),

  subprocessCheck("runs in the given directory, with the given variables alone", function* (run) {
    yield* expectSame("what pwd prints", (yield* run("pwd", [], { directory: "/" })).stdout, "/\n");
    const { stdout } = yield* run("env", [], { env: { PATH: "/usr/bin:/bin", GIVEN: "a b", HOME: undefined } });
    const names = stdout.match(/^(?:GIVEN=a b$|HOME(?==))/gm) ?? [];
    yield* expectSame("what env prints of GIVEN and HOME", [...names], ["GIVEN=a b"]);
  }),

  subprocessCheck("tells a missing program, a timeout and a signal apart", function* (run) {
    yield* expectFault("a missing program", run("belay-no-such-program", []), "NotFound");
    yield* expectFault("a program that is too slow", run("sleep", ["20"], { timeoutMs: 1 }), "TimedOut");
    yield* expectFault("a program that is killed", run("sh", ["-c", "kill -9 $$"]), "Other");
  }),
];
