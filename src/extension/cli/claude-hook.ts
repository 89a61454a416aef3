import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import { readHookEvent } from "../../domain/gates/claude-event.ts";
import type { Description } from "../../domain/call/host-call.ts";
import { withClaudePath } from "../../domain/host/claude.ts";
import { decodeSaved, oneLine } from "../../domain/text/text.ts";
import { fromNative } from "../../layers/node/native-path.ts";
import { checkGates } from "../../services/gates/check-gates.ts";
import { Gates } from "../../services/gates/gates.ts";
import { DebugLog } from "../../services/pipeline/debug-log.ts";
import { Policy } from "../../services/pipeline/policy.ts";
import { resolveCall } from "../../services/pipeline/resolve-call.ts";
import { ownApplyEdit } from "../../services/pipeline/take-call.ts";
import { textAfter } from "../../services/pipeline/text-after.ts";
import { Environment } from "../../services/ports/environment.ts";
import { Files } from "../../services/ports/files.ts";
import { User } from "../../services/ports/user.ts";
import { realOrSame } from "../../services/project/peek.ts";
import { Settings } from "../../services/project/settings.ts";
import { otherHost } from "../../services/session/host.ts";
import { Warnings } from "../../services/session/warnings.ts";
import { Shell } from "../../services/shell/shell.ts";
import { servicesIn } from "./services.ts";
import type { Outcome } from "./terminal.ts";

// Claude Code gives the model standard error after a 2. After a 1 it tells the user, and the call runs.
const ALLOW: Outcome = { code: 0 };
const block = (stderr: string): Outcome => ({ code: 2, stderr });
const complain = (message: string): Outcome => ({ code: 1, stderr: `belay: ${oneLine(message)}` });

/** The policy's warnings are kept back, since only the exit code says who reads them. */
function hookPolicy(warnings: Set<string>): Layer.Layer<Policy, never, Environment | Files> {
  const user = Layer.succeed(User, {
    warn: (text) => Effect.sync(() => void warnings.add(text)),
    setStatus: () => Effect.void,
  });
  return Policy.layer.pipe(
    Layer.provide(DebugLog.layer),
    Layer.provide(Layer.provide(Layer.fresh(Warnings.layer), user)),
  );
}

const judge = Effect.fnUntraced(function* (call: Description, cwd: string) {
  // This spares the reading of a command.
  if (!(yield* Settings).isOn("gates")) return undefined;
  const files = yield* Files;
  const launchDirectory = yield* realOrSame(files, cwd);
  const does = withClaudePath(call, { ...(yield* Environment), launchDirectory });
  const action = yield* resolveCall(does, launchDirectory);
  const onDisk = Effect.fnUntraced(function* (path: string) {
    return (yield* files.stat(path)) === undefined ? null : decodeSaved(yield* files.read(path));
  });
  return yield* checkGates(action, textAfter(onDisk, [], { action, applyEdit: ownApplyEdit(does, {}) }));
});

export async function claudeHook(): Promise<Outcome> {
  if (process.stdin.isTTY) return complain("hook claude reads an event from standard input; see belay hook --help");
  const event = readHookEvent(decodeSaved(await buffer(process.stdin)));
  if (Result.isFailure(event)) return complain(`cannot read the hook's input: ${event.failure}`);
  const { call, cwd = "." } = event.success;
  if (call === undefined) return ALLOW;
  const workingIn = fromNative(resolve(cwd));
  const warnings = new Set<string>();
  // `cwd` follows the agent's `cd`, which may have left the project that Claude Code was started in.
  for (const directory of new Set([cwd, process.env["CLAUDE_PROJECT_DIR"] || cwd])) {
    const layer = Layer.provideMerge(
      Layer.mergeAll(Gates.layer, Shell.layer, hookPolicy(warnings)),
      servicesIn(directory),
    );
    const refusal = await Effect.runPromise(Effect.provide(judge(call, workingIn), Layer.provide(layer, otherHost())));
    if (refusal !== undefined) return block(refusal.reason);
  }
  return warnings.size === 0 ? ALLOW : { code: 1, stderr: [...warnings].join("\n") };
}
