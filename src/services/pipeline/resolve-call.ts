import * as Effect from "effect/Effect";
import { resolve } from "../../domain/paths/paths.ts";
import { UNREAD_SCRIPT } from "../../domain/shell/script.ts";
import { type Action, guardedPath, type Target, type ToolCall } from "../../domain/call/tool-call.ts";
import { readSpellings, resolveToolPath } from "../../domain/call/tool-path.ts";
import { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";
import { peek, realOrSame } from "../project/peek.ts";
import { Settings } from "../project/settings.ts";
import { Shell } from "../shell/shell.ts";
import { Policy } from "./policy.ts";

const SEARCH_TOOLS: ReadonlySet<string> = new Set(["grep", "find", "ls"]);

const targetAt = Effect.fnUntraced(function* (named: string): Effect.fn.Return<Target, never, Files> {
  // A path that cannot be resolved cannot be opened by the tool either.
  return { path: yield* realOrSame(yield* Files, named), named };
});

const targetOf = Effect.fnUntraced(function* (written: string) {
  return yield* targetAt(resolveToolPath(written, yield* Environment));
});

const readTargetOf = Effect.fnUntraced(function* (written: string) {
  const named = resolveToolPath(written, yield* Environment);
  const spellings = readSpellings(named);
  for (const spelling of spellings.length > 1 ? spellings : []) {
    if (yield* peek(yield* Files, spelling)) return yield* targetAt(spelling);
  }
  return yield* targetAt(named);
});

/** Resolves a call's paths and parses its command, once for all parts. */
export const resolveCall = Effect.fnUntraced(function* (
  call: ToolCall,
): Effect.fn.Return<Action, never, Environment | Files | Policy | Settings | Shell> {
  const settings = yield* Settings;
  const { tool, input } = call;
  const adapter = settings.shellTools.get(tool);
  const command = adapter && input[adapter.commandField];
  if (adapter !== undefined && typeof command === "string") {
    const given = adapter.cwdField === undefined ? undefined : input[adapter.cwdField];
    const directory = resolve((yield* Environment).launchDirectory, typeof given === "string" ? given : ".");
    const script = yield* (yield* Policy).orWarn(
      { part: "shell", step: "reading of a command" },
      (yield* Shell).read(command, directory),
    );
    return { _tag: "Shell", command, directory, script: script ?? UNREAD_SCRIPT };
  }
  if (tool === "codemode") return { _tag: "Script" };
  const { path, content } = input;
  if (SEARCH_TOOLS.has(tool)) return { _tag: "Search", ...(yield* targetOf(typeof path === "string" ? path : ".")) };
  if (typeof path === "string") {
    if (tool === "read") return { _tag: "Read", ...(yield* readTargetOf(path)) };
    if (tool === "edit") return { _tag: "Edit", ...(yield* targetOf(path)) };
    if (tool === "write" && typeof content === "string") return { _tag: "Write", content, ...(yield* targetOf(path)) };
  }
  const guarded = guardedPath(settings.config.freshness.tools, call);
  return { _tag: "Other", target: guarded === undefined ? undefined : yield* targetOf(guarded) };
});
