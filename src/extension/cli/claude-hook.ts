import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import { applyClaudeEdits } from "../../domain/gates/claude-edit.ts";
import { type HookCall, readHookEvent } from "../../domain/gates/claude-event.ts";
import type { Action } from "../../domain/call/tool-call.ts";
import { resolveToolPath } from "../../domain/call/tool-path.ts";
import { UNREAD_SCRIPT } from "../../domain/shell/script.ts";
import { decodeSaved, oneLine } from "../../domain/text/text.ts";
import { fromNative } from "../../layers/node/native-path.ts";
import { checkGates } from "../../services/gates/check-gates.ts";
import { Gates } from "../../services/gates/gates.ts";
import { DebugLog } from "../../services/pipeline/debug-log.ts";
import { Policy, WayToSwitchOff } from "../../services/pipeline/policy.ts";
import { Environment } from "../../services/ports/environment.ts";
import { Files } from "../../services/ports/files.ts";
import { User } from "../../services/ports/user.ts";
import { realOrSame } from "../../services/project/peek.ts";
import { Settings } from "../../services/project/settings.ts";
import { Warnings } from "../../services/session/warnings.ts";
import { Shell } from "../../services/shell/shell.ts";
import { servicesIn } from "./services.ts";
import type { Outcome } from "./terminal.ts";

// Claude Code gives the model standard error after a 2. After a 1 it tells the user, and the call runs.
const ALLOW: Outcome = { code: 0 };
const block = (stderr: string): Outcome => ({ code: 2, stderr });
const complain = (message: string): Outcome => ({ code: 1, stderr: `belay: ${oneLine(message)}` });

/** The policy for a host without `/guard`. Its warnings are kept back, since only the exit code says who reads them. */
function hookPolicy(warnings: Set<string>): Layer.Layer<Policy, never, Environment | Files> {
  const user = Layer.succeed(User, {
    warn: (text) => Effect.sync(() => void warnings.add(text)),
    setStatus: () => Effect.void,
  });
  return Policy.layer.pipe(
    Layer.provide(DebugLog.layer),
    Layer.provide(Layer.provide(Layer.fresh(Warnings.layer), user)),
    Layer.provide(Layer.succeed(WayToSwitchOff, (part) => `belay.${part}.enabled set to false in .pi/settings.json`)),
  );
}

const actionOf = Effect.fnUntraced(function* (
  call: HookCall,
  cwd: string,
): Effect.fn.Return<Action, never, Environment | Files | Policy | Shell> {
  const files = yield* Files;
  const directory = yield* realOrSame(files, cwd);
  if (call._tag === "Shell") {
    const { command } = call;
    const reading = (yield* Shell).read(command, directory);
    const script = yield* (yield* Policy).orWarn({ part: "shell", step: "reading of a command" }, reading);
    return { _tag: "Shell", command, directory, script: script ?? UNREAD_SCRIPT };
  }
  const named = resolveToolPath(call.path, { ...(yield* Environment), launchDirectory: directory });
  const target = { path: yield* realOrSame(files, named), named };
  if (call._tag === "Edit") return { _tag: "Edit", ...target };
  return call.content === undefined ? { _tag: "Other", target } : { _tag: "Write", content: call.content, ...target };
});

const judge = Effect.fnUntraced(function* (call: HookCall, cwd: string) {
  // This spares the reading of a command.
  if (!(yield* Settings).isOn("gates")) return undefined;
  const files = yield* Files;
  const editedText = Effect.fnUntraced(function* (path: string) {
    const text = (yield* files.stat(path)) === undefined ? "" : decodeSaved(yield* files.read(path));
    return applyClaudeEdits(text, call._tag === "Edit" ? call.edits : []);
  });
  return yield* checkGates(yield* actionOf(call, cwd), editedText);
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
    const refusal = await Effect.runPromise(Effect.provide(judge(call, workingIn), layer));
    if (refusal !== undefined) return block(refusal.reason);
  }
  return warnings.size === 0 ? ALLOW : { code: 1, stderr: [...warnings].join("\n") };
}
