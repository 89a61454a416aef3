// opencode's tools, and what it does by itself.
import * as Predicate from "effect/Predicate";
import { type HostDialect, optionalText, readOf, SHARED_OPTIONS, unchecked } from "../child/dialect.ts";

/** They change no file, or only through calls that we see. Some wait for the user, who may edit meanwhile. */
const HARMLESS = /^(?:task|skill|question|todo(?:read|write)|web(?:fetch|search)|codesearch|lsp|plan_\w+|invalid)$/;

/** A word that may lead out of the project, about which opencode asks only for programs that it knows. */
const LEADS_OUT = /(?:^|[\s"'=<])(?:[/~]|[A-Za-z]:[/\\])|\.\.|[$`]/;

const allowsAll = (action: unknown): boolean =>
  Predicate.isObject(action) ? Object.values(action).every(allowsAll) : action === "allow";

/** Rules are an action, actions by tool and pattern, or a list of `{ permission, action }`. A name may be a glob. */
function leavesShellFree(rules: unknown): boolean {
  const isFree = (name: unknown, action: unknown): boolean => allowsAll(action) || !/^bash$|[*?]/.test(String(name));
  if (Array.isArray(rules))
    return rules.every((rule) => Predicate.isObject(rule) && isFree(rule["permission"], rule["action"]));
  if (Predicate.isObject(rules)) return Object.entries(rules).every(([name, action]) => isFree(name, action));
  return rules === undefined || rules === null || rules === "allow";
}

/** opencode's permission rules see the rewritten command, so rtk may rewrite only where no rule could tell. */
function mayRewrite(command: unknown, permissions: ReadonlyArray<unknown> | undefined): boolean {
  return permissions?.every(leavesShellFree) === true && !LEADS_OUT.test(String(command));
}

export const OPENCODE: HostDialect = {
  options: { ...SHARED_OPTIONS, contextFiles: ["AGENTS.md", "CLAUDE.md"] },
  describe: ({ call: { tool, input }, permissions }) => {
    const { filePath: path, command } = input;
    switch (tool) {
      case "read":
        return readOf(path, input);
      case "write":
        return unchecked({ _tag: "Write", path, content: input["content"] });
      case "edit": {
        const replacement = { oldText: input["oldString"], newText: input["newString"] };
        return unchecked({ _tag: "Edit", path, replacements: [{ ...replacement, all: input["replaceAll"] === true }] });
      }
      case "apply_patch":
        return unchecked({ _tag: "Patch", patch: input["patchText"] });
      case "bash": {
        const field = mayRewrite(command, permissions) ? "command" : undefined;
        return unchecked({ _tag: "Shell", command, directory: optionalText(input["workdir"]), field });
      }
      case "grep":
      case "glob":
      case "list":
        return { _tag: "Search", path: optionalText(input["path"]) };
      default:
        return { _tag: HARMLESS.test(tool) ? "Nothing" : "Other" };
    }
  },
};
