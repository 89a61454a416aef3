// Claude Code's tools, and what it does by itself.
import * as Predicate from "effect/Predicate";
import { type Description, resolveToolPath, type ToolSurroundings } from "../../domain/index.ts";
import { type HostDialect, optionalText, readOf, SHARED_OPTIONS, unchecked } from "../child/dialect.ts";

/** They change no file, or only through calls that we see. Some wait for the user, who may edit meanwhile. */
const HARMLESS = new RegExp(
  "^(?:Agent|Task|Workflow|Skill|AskUserQuestion|(?:Enter|Exit)PlanMode|TodoWrite|ToolSearch|Web(?:Fetch|Search)|LSP" +
    "|(?:Task|Cron|List|Search|Send|ReadMcp)[A-Z]\\w*|ScheduleWakeup|WaitForMcpServers|Poll|Yield|ReportFindings)$",
);

const replacementOf = (edit: unknown): unknown =>
  Predicate.isObject(edit)
    ? { oldText: edit["old_string"], newText: edit["new_string"], all: edit["replace_all"] === true }
    : edit;

/** A shell call names no `field`: Claude Code's permission rules would see rtk's rewrite in place of the command. */
export function describeClaudeCall(
  tool: string,
  input: Readonly<Record<string, unknown>>,
  directory?: string,
): Description {
  const { file_path: path, command, edits } = input;
  switch (tool) {
    case "Read":
      return readOf(path, input);
    case "Write":
      return unchecked({ _tag: "Write", path, content: input["content"] });
    case "Edit":
      return unchecked({ _tag: "Edit", path, replacements: [replacementOf(input)] });
    case "MultiEdit":
      return unchecked({ _tag: "Edit", path, replacements: Array.isArray(edits) ? edits.map(replacementOf) : edits });
    case "NotebookEdit":
      return unchecked({ _tag: "Other", path: input["notebook_path"] ?? "" });
    case "Bash":
    case "PowerShell":
      return unchecked({ _tag: "Shell", command, directory });
    case "Monitor":
      return typeof command === "string" ? { _tag: "Shell", command, directory } : { _tag: "Nothing" };
    case "Grep":
    case "Glob":
      return { _tag: "Search", path: optionalText(input["path"]) ?? directory };
    default:
      return { _tag: HARMLESS.test(tool) ? "Nothing" : "Other" };
  }
}

/** Claude Code trims a path, expands `~`, and starts from `launchDirectory`, which must be where its shell is now. */
export function withClaudePath(does: Description, surroundings: ToolSurroundings): Description {
  const written = "path" in does && typeof does.path === "string" ? does.path.trim() : "";
  if (written === "") return does;
  // It knows no `file://` URL, and makes a directory named `file:`.
  return unchecked({ ...does, path: resolveToolPath(written.replace(/^(?=file:)/, "./"), surroundings) });
}

export const CLAUDE: HostDialect = {
  options: {
    ...SHARED_OPTIONS,
    ruleFolders: [".claude/rules"],
    contextFiles: ["CLAUDE.md", "AGENTS.md"],
    otherContextFiles: [".claude/CLAUDE.md", "CLAUDE.local.md"],
    refusesStaleFiles: true,
  },
  describe: ({ call, directory }, surroundings) =>
    withClaudePath(describeClaudeCall(call.tool, call.input, directory), {
      ...surroundings,
      launchDirectory: resolveToolPath(directory ?? ".", surroundings),
    }),
};
