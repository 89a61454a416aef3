import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import { applyExactEdits } from "../../domain/call/exact-edit.ts";
import type { ApplyEdit } from "../../services/pipeline/open-call.ts";
import type { Host } from "./host.ts";

/**
 * Makes pi run a message that holds an edit or a write call by call, so that each check sees what the calls before
 * it did. A tool that another extension owns is left to it.
 */
export function runFileToolsInTurn(pi: ExtensionAPI, host: Host, directory: string): void {
  const builtIn = new Set(
    pi.getAllTools().flatMap(({ name, sourceInfo }) => (sourceInfo.source === "builtin" ? [name] : [])),
  );
  // Without `defaultActive: false`, a tool that the user has disabled would come back.
  const inTurn = { executionMode: "sequential", defaultActive: false } as const;
  if (builtIn.has("edit")) pi.registerTool({ ...host.createEditToolDefinition(directory), ...inTurn });
  if (builtIn.has("write")) pi.registerTool({ ...host.createWriteToolDefinition(directory), ...inTurn });
}

/** What pi's edit makes of a text. Where all matches exactly and no CR is about, that is a plain replacement. */
export function previewEdit(
  host: Pick<Host, "createEditToolDefinition">,
  directory: string,
  input: Readonly<Record<string, unknown>>,
): ApplyEdit {
  return (text) => {
    const exact = text.includes("\r") ? undefined : applyExactEdits(text, input);
    return exact === undefined || exact.includes("\r") ? dryRun(host, directory, input)(text) : Effect.succeed(exact);
  };
}

/** A dry run of pi's own edit tool, with its loose matching and its care for line endings. */
function dryRun(
  host: Pick<Host, "createEditToolDefinition">,
  directory: string,
  input: Readonly<Record<string, unknown>>,
): ApplyEdit {
  return (text) =>
    Effect.promise(async () => {
      let written: string | undefined;
      const tool = host.createEditToolDefinition(directory, {
        operations: {
          access: () => Promise.resolve(),
          readFile: () => Promise.resolve(Buffer.from(text)),
          writeFile: (_, content) => Promise.resolve(void (written = content)),
        },
      });
      try {
        // Under its own name the dry run would wait for the file's lock, which a running edit may hold.
        const edit = tool.prepareArguments?.({ ...input, path: "." });
        if (edit !== undefined) await Reflect.apply(tool.execute.bind(tool), undefined, ["dry-run", edit]);
      } catch {
        // The real edit fails in the same way, and says why.
      }
      return written;
    });
}
