import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import { applyClaudeEdits } from "../../domain/gates/claude-edit.ts";
import { type HookCall, readHookEvent } from "../../domain/gates/claude-event.ts";
import { resolveToolPath } from "../../domain/call/tool-path.ts";
import { decodeSaved, oneLine } from "../../domain/text/text.ts";
import { fromNative } from "../../layers/node/native-path.ts";
import type { Fault } from "../../services/ports/fault.ts";
import { Gates } from "../../services/gates/gates.ts";
import { Environment } from "../../services/ports/environment.ts";
import { Files } from "../../services/ports/files.ts";
import { Settings } from "../../services/project/settings.ts";
import { Shell } from "../../services/shell/shell.ts";
import { servicesIn } from "./services.ts";
import type { Outcome } from "./terminal.ts";

// Claude Code gives the model standard error after a 2. After a 1 it tells the user, and the call runs.
const ALLOW: Outcome = { code: 0 };
const block = (stderr: string): Outcome => ({ code: 2, stderr });
const complain = (message: string): Outcome => ({ code: 1, stderr: `belay: ${oneLine(message)}` });

const judge = Effect.fnUntraced(function* (
  call: HookCall,
  cwd: string,
): Effect.fn.Return<Outcome, Fault, Environment | Files | Gates | Settings | Shell> {
  const files = yield* Files;
  const gates = yield* Gates;
  if (!(yield* Settings).isOn("gates")) return ALLOW;
  const launchDirectory = yield* files.realPath(cwd);
  const verdict = (refusal: string | undefined): Outcome => (refusal === undefined ? ALLOW : block(refusal));
  if (call._tag === "Shell") {
    return verdict(yield* gates.checkShell(yield* (yield* Shell).read(call.command, launchDirectory)));
  }
  const named = resolveToolPath(call.path, { ...(yield* Environment), launchDirectory });
  const path = yield* files.realPath(named);
  const result = Effect.gen(function* () {
    if (call._tag === "Write") return call.content;
    const exists = (yield* files.stat(path)) !== undefined;
    return applyClaudeEdits(exists ? decodeSaved(yield* files.read(path)) : "", call.edits);
  });
  const checked = yield* Effect.result(gates.checkWrite({ path, named }, result));
  if (Result.isSuccess(checked)) return verdict(checked.success);
  if (!(yield* gates.covers(path))) return complain(checked.failure.message);
  return block(
    `gate: This call is blocked because it could not be checked: ${oneLine(checked.failure.message)}. ` +
      "If that lasts, tell the user, who can set belay.gates.enabled to false in .pi/settings.json.",
  );
});

export async function claudeHook(): Promise<Outcome> {
  if (process.stdin.isTTY) return complain("hook claude reads an event from standard input; see belay hook --help");
  const event = readHookEvent(decodeSaved(await buffer(process.stdin)));
  if (Result.isFailure(event)) return complain(`cannot read the hook's input: ${event.failure}`);
  const { call, cwd = "." } = event.success;
  if (call === undefined) return ALLOW;
  const workingIn = fromNative(resolve(cwd));
  // `cwd` follows the agent's `cd`, which may have left the project that Claude Code was started in.
  for (const directory of new Set([cwd, process.env["CLAUDE_PROJECT_DIR"] || cwd])) {
    const layer = Layer.provideMerge(Layer.mergeAll(Gates.layer, Shell.layer), servicesIn(directory));
    const outcome = await Effect.runPromise(Effect.provide(judge(call, workingIn), layer));
    if (outcome !== ALLOW) return outcome;
  }
  return ALLOW;
}
