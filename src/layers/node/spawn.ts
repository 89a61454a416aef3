// On Node's own module: Effect's platform package asks for one patch release of `effect`, and the host may have another.
import { type ChildProcess, execFile, spawn as start } from "node:child_process";
import * as Effect from "effect/Effect";
import { type Exited, type Invocation, SubprocessError } from "../../services/ports/subprocess.ts";
import { messageOf } from "./errors.ts";

const IS_WINDOWS = process.platform === "win32";

function endWithChildren(child: ChildProcess): void {
  const { pid } = child;
  if (pid === undefined) return;
  try {
    if (IS_WINDOWS) execFile("taskkill", ["/pid", String(pid), "/T", "/F"], () => {});
    else process.kill(-pid, "SIGKILL");
  } catch {
    // All of them have ended already.
  }
  // A child that left the group may still hold the pipes.
  for (const stream of child.stdio) stream?.destroy();
}

export function spawn(executable: string, invocation: Invocation): Effect.Effect<Exited, SubprocessError> {
  const { program, args, directory, env, input } = invocation;
  const fault = (cause: unknown): SubprocessError =>
    new SubprocessError({ reason: "Other", message: `${program}: ${messageOf(cause)}` });
  return Effect.callback((resume) => {
    let child: ChildProcess;
    try {
      child = start(executable, args, {
        cwd: directory,
        env,
        stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
        // In a process group of its own.
        detached: !IS_WINDOWS,
        windowsHide: true,
      });
    } catch (error) {
      return resume(Effect.fail(fault(error)));
    }
    const stdout: Array<Buffer> = [];
    const stderr: Array<Buffer> = [];
    child.stdout?.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr?.on("data", (chunk: Buffer) => stderr.push(chunk));
    // A program need not read its input.
    child.stdin?.on("error", () => {}).end(input);
    child.on("error", (error) => resume(Effect.fail(fault(error))));
    child.on("close", (code, signal) =>
      resume(
        code === null
          ? Effect.fail(fault(`ended by the signal ${signal}`))
          : Effect.succeed({ code, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr) }),
      ),
    );
    return Effect.sync(() => endWithChildren(child));
  });
}
