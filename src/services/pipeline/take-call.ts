// The one door through which every host's calls come in.
import * as Data from "effect/Data";
import * as Effect from "effect/Effect";
import { describeByName, lackByName, lackOf, onlyLooks } from "../../domain/call/description.ts";
import { applyExactEdits } from "../../domain/call/exact-edit.ts";
import type { Description, ToolCall } from "../../domain/call/host-call.ts";
import { applyReplacements } from "../../domain/call/loose-match.ts";
import { describeByShape } from "../../domain/call/shape.ts";
import type { Call } from "../../domain/call/tool-call.ts";
import { withoutProof } from "../../domain/shell/start-up.ts";
import { oneLine } from "../../domain/text/text.ts";
import { Environment } from "../ports/environment.ts";
import type { Files } from "../ports/files.ts";
import { Settings } from "../project/settings.ts";
import { Host } from "../session/host.ts";
import type { Shell } from "../shell/shell.ts";
import type { ApplyEdit } from "./open-call.ts";
import { Policy } from "./policy.ts";
import { everySpelling, resolveCall } from "./resolve-call.ts";

interface Described {
  readonly does: Description;
  /** Only the shape of its input says what it does. */
  readonly isGuessed?: boolean;
  /** It would change files that we cannot name. */
  readonly refusal?: { readonly reason: string } | undefined;
}

/** The host has passed a call that lacks a field. The `reason` is the tool's name, so each tool earns one warning. */
class CallError extends Data.TaggedError("CallError")<{ readonly reason: string; readonly message: string }> {}

const STEP = "reading of a call";
const lacking = ({ tool }: ToolCall, message: string): CallError => new CallError({ reason: tool, message });

const byName = Effect.fnUntraced(function* (call: ToolCall) {
  const { shellTools, config } = yield* Settings;
  const tools = { shells: shellTools, writers: config.freshness.tools };
  // pi has checked the input against its tool, so there a missing field means another extension's tool of that name.
  const lack = (yield* Host).hasPiTools === true ? undefined : lackByName(call, tools);
  if (lack !== undefined) yield* (yield* Policy).orWarn({ part: "host", step: STEP }, lacking(call, lack));
  const does = describeByName(call, tools);
  return does === undefined ? { does: describeByShape(call), isGuessed: true } : { does };
});

const describe = Effect.fnUntraced(function* (
  call: ToolCall,
  hasApplyEdit: boolean,
): Effect.fn.Return<Described, never, Policy | Settings> {
  if (call.does === undefined) return yield* byName(call);
  const lack = lackOf(call.does, hasApplyEdit);
  if (lack === undefined) return { does: call.does };
  const policy = yield* Policy;
  const settings = yield* Settings;
  const fault = lacking(call, `a call of ${oneLine(call.tool)} lacks what it needs: ${lack}`);
  const isHarmless = onlyLooks(call.does);
  const part = isHarmless ? undefined : (["gates", "freshness"] as const).find((one) => settings.isOn(one));
  const refusal = yield* part === undefined
    ? policy.orWarn({ part: "host", step: STEP }, fault)
    : policy.orRefuse({ part, step: STEP }, fault, Effect.succeed(true));
  return { does: { _tag: isHarmless ? "Nothing" : "Other" }, refusal };
});

/** What an edit makes of a text, where the host does not tell. */
export function ownApplyEdit(does: Description, input: ToolCall["input"]): ApplyEdit {
  const replacements = does._tag === "Edit" ? does.replacements : undefined;
  return (text) =>
    Effect.sync(() => applyExactEdits(text, input) ?? (replacements && applyReplacements(text, replacements)));
}

export const takeCall = Effect.fnUntraced(function* (
  asked: ToolCall,
  applyEdit: ApplyEdit | undefined,
): Effect.fn.Return<
  Pick<Described, "refusal"> & { readonly call: Call & { readonly applyEdit: ApplyEdit } },
  never,
  Environment | Files | Policy | Settings | Shell
> {
  // The host may rewrite its own copy; every step sees the call as the model wrote it.
  const call = { ...asked, input: { ...asked.input } };
  const { does, isGuessed, refusal } = yield* describe(call, applyEdit !== undefined);
  const environment = yield* Environment;
  const pathsOf = call.does === undefined ? everySpelling(environment) : undefined;
  const action = yield* resolveCall(does, environment.launchDirectory, asked.tool, pathsOf);
  return {
    refusal,
    call: {
      ...call,
      does: call.does === undefined ? undefined : does,
      isReadOnly: does._tag === "Nothing" || call.isReadOnly,
      // What looks like `ls` may mean anything to a tool that we do not know, so the project is looked at after it.
      action: isGuessed && action._tag === "Shell" ? { ...action, script: withoutProof(action.script) } : action,
      applyEdit: applyEdit ?? ownApplyEdit(does, call.input),
    },
  };
});
