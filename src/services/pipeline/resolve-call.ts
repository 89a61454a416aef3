import * as Effect from "effect/Effect";
import { resolve } from "../../domain/paths/paths.ts";
import type { WritingTool } from "../../domain/settings/schema.ts";
import { UNREAD_SCRIPT } from "../../domain/shell/script.ts";
import type { Action, Target, ToolCall } from "../../domain/call/tool-call.ts";
import { readSpellings, resolveToolPath } from "../../domain/call/tool-path.ts";
import { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";
import { peek } from "../project/peek.ts";
import { Settings } from "../project/settings.ts";
import { Shell } from "../shell/shell.ts";
import type { Policy } from "./policy.ts";

const SEARCH_TOOLS: ReadonlySet<string> = new Set(["grep", "find", "ls"]);

/** The path that a call of a tool from `freshness.tools` will rewrite, as the model wrote it. */
export function guardedPath(
  tools: Readonly<Record<string, WritingTool | false>>,
  { tool, input }: ToolCall,
): string | undefined {
  const entry = Object.hasOwn(tools, tool) ? tools[tool] : undefined;
  if (entry === undefined || entry === false) return undefined;
  const path = input[entry.pathField];
  const applies = Object.entries(entry.when ?? {}).every(([field, value]) => input[field] === value);
  return applies && typeof path === "string" ? path : undefined;
}

/** Resolves a call's paths and parses its command, once for all parts. */
export const makeCallResolver: (
  policy: Policy["Service"],
) => Effect.Effect<(call: ToolCall) => Effect.Effect<Action>, never, Environment | Files | Settings | Shell> =
  Effect.fnUntraced(function* (policy: Policy["Service"]) {
    const environment = yield* Environment;
    const files = yield* Files;
    const settings = yield* Settings;
    const shell = yield* Shell;

    // A path that cannot be resolved cannot be opened by the tool either.
    const targetAt = (named: string): Effect.Effect<Target> =>
      Effect.match(files.realPath(named), {
        onSuccess: (path) => ({ path, named }),
        onFailure: () => ({ path: named, named }),
      });
    const targetOf = (written: string): Effect.Effect<Target> => targetAt(resolveToolPath(written, environment));

    const readTargetOf = Effect.fnUntraced(function* (written: string) {
      const named = resolveToolPath(written, environment);
      const spellings = readSpellings(named);
      for (const spelling of spellings.length > 1 ? spellings : []) {
        if (yield* peek(files, spelling)) return yield* targetAt(spelling);
      }
      return yield* targetAt(named);
    });

    return Effect.fnUntraced(function* (call: ToolCall): Effect.fn.Return<Action> {
      const { tool, input } = call;
      const adapter = settings.shellTools.get(tool);
      const command = adapter && input[adapter.commandField];
      if (adapter !== undefined && typeof command === "string") {
        const given = adapter.cwdField === undefined ? undefined : input[adapter.cwdField];
        const directory = resolve(environment.launchDirectory, typeof given === "string" ? given : ".");
        const script = yield* policy.orWarn(
          { part: "shell", step: "reading of a command" },
          shell.read(command, directory),
        );
        return { _tag: "Shell", command, directory, script: script ?? UNREAD_SCRIPT };
      }
      if (tool === "codemode") return { _tag: "Script" };
      const { path, content } = input;
      if (SEARCH_TOOLS.has(tool))
        return { _tag: "Search", ...(yield* targetOf(typeof path === "string" ? path : ".")) };
      if (typeof path === "string") {
        if (tool === "read") return { _tag: "Read", ...(yield* readTargetOf(path)) };
        if (tool === "edit") return { _tag: "Edit", ...(yield* targetOf(path)) };
        if (tool === "write" && typeof content === "string")
          return { _tag: "Write", content, ...(yield* targetOf(path)) };
      }
      const guarded = guardedPath(settings.config.freshness.tools, call);
      return { _tag: "Other", target: guarded === undefined ? undefined : yield* targetOf(guarded) };
    });
  });
