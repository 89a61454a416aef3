// pi's own `edit`, `write` and `bash`, registered anew so that we have the last word before they run.
import type { ExtensionAPI, ExtensionContext, ToolDefinition, ToolInfo } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import { resolveToolPath } from "../../domain/index.ts";
import { surroundingsOf } from "../surroundings.ts";
import type { PiValues } from "./host.ts";
import type { SessionOf } from "./session.ts";

/** Called after every `tool_call` handler. It gives the fields to replace in the input, or throws to refuse the call. */
export type BeforeExecute = (
  id: string,
  input: object,
  ctx: ExtensionContext,
) => Promise<Readonly<Record<string, string>>>;

/** `wrapped` is pi's own tool behind our `BeforeExecute`. */
export type ToolOwner = "pi" | "wrapped" | "other";

/**
 * Of two extensions that register one tool, the one loaded first wins, and there is no way to step back. So we wait for
 * a prompt, by when the others have registered theirs, and wrap `bash` only for rtk.
 */
export function wrapOwnTools(
  pi: ExtensionAPI,
  host: PiValues,
  session: SessionOf,
  beforeExecute: BeforeExecute,
): (tool: string) => ToolOwner {
  let owners = new Map<string, ToolOwner>();
  let ourSource: string | undefined;

  const ownerOf = ({ sourceInfo, promptGuidelines, name }: ToolInfo): ToolOwner => {
    if (sourceInfo.path === ourSource) return "wrapped";
    // pi also calls "builtin" what an embedding program has put in its place, but then drops the guidelines.
    const isReplaced = promptGuidelines === undefined && /^(?:read|edit|write|bash)$/.test(name);
    return sourceInfo.source === "builtin" && !isReplaced ? "pi" : "other";
  };
  const findOwners = (): void => void (owners = new Map(pi.getAllTools().map((tool) => [tool.name, ownerOf(tool)])));

  const wrap = <Parameters extends ToolDefinition["parameters"], Details, State>(
    tool: ToolDefinition<Parameters, Details, State>,
  ): void => {
    pi.registerTool({
      ...tool,
      // Otherwise a tool that the user has disabled would come back.
      defaultActive: false,
      execute: async (id, input, signal, onUpdate, ctx) => {
        const given: object = Object(input);
        return tool.execute(id, Object.assign({}, input, await beforeExecute(id, given, ctx)), signal, onUpdate, ctx);
      },
    });
    ourSource = pi.getAllTools().find(({ name }) => name === tool.name)?.sourceInfo.path;
  };

  const wrapAll = (ctx: ExtensionContext, mayUseRtk: boolean): void => {
    findOwners();
    // A message that holds one of these runs call by call, so that each check sees what the calls before it did.
    const inTurn = { executionMode: "sequential" } as const;
    if (owners.get("edit") === "pi") wrap({ ...host.agent.createEditToolDefinition(ctx.cwd), ...inTurn });
    if (owners.get("write") === "pi") wrap({ ...host.agent.createWriteToolDefinition(ctx.cwd), ...inTurn });
    if (owners.get("bash") === "pi" && mayUseRtk) {
      const { shellCommandPrefix: commandPrefix = "", shellPath } = pi.getSettings();
      const shell = shellPath ? { shellPath: resolveToolPath(shellPath, surroundingsOf(".")) } : {};
      wrap(host.agent.createBashToolDefinition(ctx.cwd, { commandPrefix, ...shell }));
    }
    findOwners();
  };
  pi.on("before_agent_start", (_, ctx) =>
    session(ctx).events((events) => Effect.map(events.mayRewrite, (mayUseRtk) => wrapAll(ctx, mayUseRtk))),
  );

  return (tool) => owners.get(tool) ?? "other";
}
