// Tools that work on another machine, as those of an extension for ssh or a container do.
import * as Effect from "effect/Effect";
import type { ToolCall, ToolResult } from "../../domain/call/tool-call.ts";
import { oneLine } from "../../domain/text/text.ts";
import { Freshness } from "../freshness/freshness.ts";
import { Hasher } from "../ports/hasher.ts";
import { Warnings } from "../session/warnings.ts";
import type { OpenCall } from "./open-call.ts";

/** An extension replaces these together, so one of them tells where all of them work. */
const groupOf = (tool: string): string => (/^(?:read|write|edit|bash|grep|find|ls)$/.test(tool) ? "write" : tool);

export const makeRemoteTools = Effect.gen(function* () {
  const freshness = yield* Freshness;
  const hasher = yield* Hasher;
  const warnings = yield* Warnings;
  const remote = new Set<string>();

  const landing = Effect.fnUntraced(
    function* ({ action, baseline }: OpenCall["files"][number]) {
      if (action._tag !== "Write" && action._tag !== "Edit") return "unknown";
      const id = (yield* freshness.state(action.path))?.id;
      if (id !== baseline.content?.id) return "here";
      const isMissed = id === undefined || (action._tag === "Write" && hasher.blobId(action.content) !== id);
      return isMissed ? "elsewhere" : "unknown";
    },
    Effect.orElseSucceed(() => "unknown"),
  );

  return {
    // A host that describes a call has said where it works.
    has: ({ does, tool }: ToolCall): boolean => does === undefined && remote.has(groupOf(tool)),
    /** Learns from a call that ran whether its tool writes to this disk. */
    note: Effect.fnUntraced(function* ({ does, tool, files }: OpenCall, { isError }: ToolResult) {
      if (does !== undefined || isError || files.length === 0) return;
      const landings = yield* Effect.forEach(files, landing);
      if (landings.includes("here")) remote.delete(groupOf(tool));
      if (landings.some((one) => one !== "elsewhere")) return;
      remote.add(groupOf(tool));
      yield* warnings.once(
        `pi-belay: a call of ${oneLine(tool)} succeeded but left no file here, so it seems to work on another machine. ` +
          "Undo, gates and freshness do not cover what is done there.",
        "remote tools",
      );
    }),
  };
});
