import type { Config } from "../settings/schema.ts";
import type { ShellScript } from "../shell/script.ts";
import type { Lines, ToolCall, ToolResult } from "./host-call.ts";

export type { ToolCall, ToolResult };

export interface Target {
  /** Through all links, in the file system's own letter case. */
  readonly path: string;
  /** Absolute, with links left as the model named them. */
  readonly named: string;
}

/** One step of a patch. What is removed or moved is the name itself, also where that is a link. */
export type FileStep =
  | ({ readonly _tag: "Write"; readonly content: string } & Target)
  | ({ readonly _tag: "Edit"; readonly apply: (text: string) => string | undefined } & Target)
  | ({ readonly _tag: "Move"; readonly to: Target } & Target)
  | ({ readonly _tag: "Remove" } & Target);

/** What a call does, as far as its input shows. */
export type Action =
  | ({ readonly _tag: "Read"; readonly lines?: Lines | undefined } & Target)
  | ({ readonly _tag: "Write"; readonly content: string } & Target)
  | ({ readonly _tag: "Edit"; readonly apply?: (text: string) => string | undefined } & Target)
  | { readonly _tag: "Patch"; readonly steps: ReadonlyArray<FileStep> }
  /** `grep`, `find` and `ls`. */
  | ({ readonly _tag: "Search" } & Target)
  | { readonly _tag: "Shell"; readonly command: string; readonly directory: string; readonly script: ShellScript }
  /** It acts only through its nested calls. */
  | { readonly _tag: "Script" }
  /** Anything may change. `target` is set where the settings or the input say which file the tool rewrites. */
  | { readonly _tag: "Other"; readonly target: Target | undefined };

/** A call with its paths resolved and its command parsed, once for all parts. */
export interface Call extends ToolCall {
  readonly action: Action;
}

export interface NumberedCall extends Call {
  /** Counted along the conversation. A nested call has the number of its script. */
  readonly number: number;
}

/** Whether only a look at the project can tell what a call has changed. */
export function mayChangeAnything({ action, isReadOnly }: Call): boolean {
  return action._tag === "Shell" ? !action.script.readOnly : action._tag === "Other" && isReadOnly !== true;
}

/** The paths that a call names. */
export function namedPaths(action: Action): ReadonlyArray<string> {
  if (action._tag === "Shell") return [action.directory, ...action.script.entered, ...action.script.named];
  return "path" in action ? [action.path] : writtenTargets(action).map(({ path }) => path);
}

/** The file that a call of one file is known to rewrite. */
export function writtenTarget(action: Action): Target | undefined {
  if (action._tag === "Write" || action._tag === "Edit") return action;
  return action._tag === "Other" ? action.target : undefined;
}

/** Every file that a call is known to rewrite, make or remove, once. */
export function writtenTargets(action: Action): ReadonlyArray<Target> {
  const steps = action._tag === "Patch" ? action.steps : [];
  const all = [writtenTarget(action) ?? [], ...steps.map((step) => (step._tag === "Move" ? [step, step.to] : step))];
  return [...new Map(all.flat().map((target) => [target.named, target])).values()];
}

/** Whether the model must know a file before this call changes it. `edit: false` frees every tool that edits. */
export function mustKnowFile(tools: Config["freshness"]["tools"], call: Call): boolean {
  if (call.does === undefined && guardedPath(tools, call) !== undefined) return true;
  return tools[call.tool] !== false && tools[call.action._tag === "Write" ? "write" : "edit"] !== false;
}

/** The path that a call of a tool from `freshness.tools` will rewrite, as the model wrote it. */
export function guardedPath(tools: Config["freshness"]["tools"], { tool, input }: ToolCall): string | undefined {
  const entry = Object.hasOwn(tools, tool) ? tools[tool] : undefined;
  if (entry === undefined || entry === false) return undefined;
  const path = input[entry.pathField];
  const applies = Object.entries(entry.when ?? {}).every(([field, value]) => input[field] === value);
  return applies && typeof path === "string" ? path : undefined;
}

/** A file that a call changed, with the ids of its contents where they are known. */
export interface ContentChange {
  readonly path: string;
  readonly before: string | undefined;
  readonly after: string | undefined;
}

/** With no record of changes: what a command says that it writes, or what a file is `known` to hold instead of `before`. */
export function evidentChanges(
  action: Action,
  before: string | undefined,
  known: ReadonlyArray<{ readonly path: string; readonly id: string }>,
): Array<ContentChange> {
  if (action._tag === "Shell")
    return action.script.writes.map(({ path }) => ({ path, before: undefined, after: undefined }));
  const target = writtenTarget(action)?.path;
  return known.flatMap(({ path, id }) => (path === target && id !== before ? [{ path, before, after: id }] : []));
}
