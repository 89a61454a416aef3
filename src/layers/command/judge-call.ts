import * as path from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { lackOf } from "../../domain/call/description.ts";
import type { Description } from "../../domain/call/host-call.ts";
import { decodeSaved } from "../../domain/text/text.ts";
import { checkGates } from "../../services/gates/check-gates.ts";
import { gatesLayer } from "../../services/gates/gates.ts";
import { debugLogLayer } from "../../services/pipeline/debug-log.ts";
import { type Policy, policyLayer } from "../../services/pipeline/policy.ts";
import { resolveCall } from "../../services/pipeline/resolve-call.ts";
import { ownApplyEdit } from "../../services/pipeline/take-call.ts";
import { textAfter } from "../../services/pipeline/text-after.ts";
import type { Environment } from "../../services/ports/environment.ts";
import { Files } from "../../services/ports/files.ts";
import { User } from "../../services/ports/user.ts";
import { realOrSame } from "../../services/project/peek.ts";
import { Settings } from "../../services/project/settings.ts";
import { warningsLayer } from "../../services/session/warnings.ts";
import { shellLayer } from "../../services/shell/shell.ts";
import { fromNative } from "../node/native-path.ts";
import type { Judgement } from "./index.ts";
import { servicesIn } from "./services.ts";

/** The policy's warnings are collected, since a hook's exit code decides who reads them. */
function policyInto(warnings: Array<string>): Layer.Layer<Policy, never, Environment | Files> {
  const user = Layer.succeed(User, {
    warn: (text) => Effect.sync(() => void warnings.push(text)),
    setStatus: () => Effect.void,
  });
  return policyLayer.pipe(Layer.provide(debugLogLayer), Layer.provide(Layer.provide(Layer.fresh(warningsLayer), user)));
}

const judge = Effect.fnUntraced(function* (does: Description, directory: string) {
  // This spares the reading of a command.
  if (!(yield* Settings).isOn("gates")) return undefined;
  const files = yield* Files;
  const action = yield* resolveCall(does, yield* realOrSame(files, fromNative(path.resolve(directory))));
  const onDisk = Effect.fnUntraced(function* (file: string) {
    return (yield* files.stat(file)) === undefined ? null : decodeSaved(yield* files.read(file));
  });
  return yield* checkGates(action, textAfter(onDisk, [], { action, applyEdit: ownApplyEdit(does, {}) }));
});

export async function judgeOnce(call: Description, directory: string, project: string): Promise<Judgement> {
  const lack = lackOf(call, false);
  if (lack !== undefined) throw new Error(`cannot read the call's input: ${lack}`);
  const warnings: Array<string> = [];
  const layer = Layer.provideMerge(Layer.mergeAll(gatesLayer, shellLayer, policyInto(warnings)), servicesIn(project));
  const refused = await Effect.runPromise(Effect.provide(judge(call, directory), layer));
  return { refusal: refused?.reason, warnings };
}
