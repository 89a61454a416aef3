import { parseArgs } from "node:util";
import type { UndoRequest } from "../../domain/checkpoints/undo/request.ts";
import type { HostName } from "../../domain/host/protocol.ts";
import { nearest } from "../../domain/text/text.ts";

const NAMES = [
  "check",
  "init",
  "explain",
  "graph",
  "rules",
  "hook",
  "review",
  "checkpoints",
  "show",
  "undo",
  "redo",
  "forget",
  "install",
  "uninstall",
  "serve",
] as const;
export type CommandName = (typeof NAMES)[number];

export interface CheckCommand {
  readonly name: "check";
  readonly format: "text" | "json" | "github";
  readonly base: string | undefined;
  readonly allowContractChanges: boolean;
}

export type ProjectCommand =
  | CheckCommand
  | { readonly name: "init"; readonly directories: ReadonlyArray<string>; readonly strict: boolean }
  | { readonly name: "explain"; readonly path: string }
  | { readonly name: "graph" }
  | { readonly name: "rules"; readonly format: "text" | "json" };

export type CheckpointsCommand =
  | {
      readonly name: "checkpoints";
      readonly target: string | undefined;
      readonly paths: ReadonlyArray<string> | undefined;
      readonly format: "text" | "json" | "patch";
    }
  | { readonly name: "review" }
  | { readonly name: "show"; readonly target: string; readonly path: string }
  | { readonly name: "undo"; readonly request: UndoRequest }
  | { readonly name: "forget"; readonly paths: ReadonlyArray<string>; readonly yes: boolean };

export type Command =
  | CheckpointsCommand
  | ProjectCommand
  | { readonly name: "hook" }
  | { readonly name: "install" | "serve"; readonly host: HostName }
  | { readonly name: "uninstall"; readonly host: HostName | undefined }
  | { readonly name: "version" }
  | { readonly name: "help"; readonly topic: CommandName | undefined }
  | { readonly name: "misuse"; readonly topic: CommandName | undefined; readonly message: string };

const OPTIONS = {
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
  format: { type: "string" },
  strict: { type: "boolean" },
  yes: { type: "boolean", short: "y" },
  force: { type: "boolean" },
  keep: { type: "boolean" },
  unsure: { type: "boolean" },
  git: { type: "boolean" },
  all: { type: "boolean" },
  only: { type: "boolean" },
  base: { type: "string" },
  "allow-contract-changes": { type: "boolean" },
} as const;

const TAKES: Partial<Record<CommandName, ReadonlyArray<string>>> = {
  check: ["format", "base", "allow-contract-changes"],
  init: ["strict"],
  rules: ["format"],
  checkpoints: ["format"],
  undo: ["yes", "keep", "force", "unsure", "git", "all", "only"],
  forget: ["yes"],
  redo: ["yes", "keep", "force"],
};

const commandNamed = (word: string | undefined): CommandName | undefined => NAMES.find((name) => name === word);

function oneOf<const A extends string>(value: string, choices: ReadonlyArray<A>): A {
  const choice = choices.find((one) => one === value);
  if (choice === undefined) throw new Error(`--format takes ${choices.join(", ")}, not "${value}"`);
  return choice;
}

/** `paths` are the operands after `--`. */
function onCheckpoints(
  name: "checkpoints" | "show" | "undo" | "redo",
  words: ReadonlyArray<string>,
  paths: ReadonlyArray<string> | undefined,
  { format = "text", ...flags }: { readonly format?: string } & UndoRequest,
): CheckpointsCommand {
  if (name === "show") {
    const [target, path, surplus] = [...words, ...(paths ?? [])];
    if (target === undefined || path === undefined || surplus !== undefined)
      throw new Error("show needs an id and one path");
    return { name, target, path };
  }
  const [target] = words;
  const surplus = words[name === "redo" ? 0 : 1];
  if (surplus !== undefined) throw new Error(`unexpected argument "${surplus}"; paths go after --`);
  // An empty list of paths, as from a search that found none, must not mean all of them.
  if (paths?.length === 0 || paths?.includes("") === true) throw new Error("name a path after --");
  if (name !== "checkpoints") return { name: "undo", request: { ...flags, target, paths, redo: name === "redo" } };
  if (target === undefined && format === "patch") throw new Error("a patch needs an id");
  return { name, target, paths, format: oneOf(format, ["text", "json", "patch"]) };
}

function hostIn(command: string, [word, surplus]: ReadonlyArray<string>): HostName {
  if (surplus !== undefined) throw new Error(`unexpected argument "${surplus}"`);
  if (word === "claude" || word === "opencode") return word;
  throw new Error(`${command} takes claude or opencode${word === undefined ? "" : `, not "${word}"`}`);
}

function read(args: Array<string>): Command {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [word, ...operands] = positionals;
  const name = commandNamed(word);
  if (values.version === true) return { name: "version" };
  if (word === "help") return { name: "help", topic: commandNamed(operands[0]) };
  if (word !== undefined && name === undefined) {
    throw new Error(`unknown command "${word}"; the nearest is "${nearest(word, NAMES)}"`);
  }
  if (values.help === true) return { name: "help", topic: name };
  if (name === undefined) throw new Error("a command is needed");
  const foreign = Object.keys(values).find((option) => !TAKES[name]?.includes(option));
  if (foreign !== undefined) throw new Error(`${name} takes no --${foreign}`);
  if (name === "checkpoints" || name === "show" || name === "undo" || name === "redo") {
    const paths = args.includes("--") ? args.slice(args.indexOf("--") + 1) : undefined;
    return onCheckpoints(name, operands.slice(0, operands.length - (paths?.length ?? 0)), paths, values);
  }
  if (name === "forget") {
    // An empty list of paths, as from a search that found none, must not mean the whole store.
    if (operands.includes("") || args.at(-1) === "--")
      throw new Error("name a path, or leave out -- to remove the whole store");
    return { name, paths: operands, yes: values.yes === true };
  }
  if (name === "init") return { name, directories: operands, strict: values.strict === true };
  if (name === "install" || name === "serve") return { name, host: hostIn(name, operands) };
  if (name === "uninstall") return { name, host: operands.length === 0 ? undefined : hostIn(name, operands) };
  const surplus = operands[name === "explain" || name === "hook" ? 1 : 0];
  if (surplus !== undefined) throw new Error(`unexpected argument "${surplus}"`);

  const [operand] = operands;
  const { format = "text", base, "allow-contract-changes": allowContractChanges = false } = values;
  switch (name) {
    case "check":
      if (allowContractChanges && base === undefined) throw new Error("--allow-contract-changes needs --base");
      return { name, format: oneOf(format, ["text", "json", "github"]), base, allowContractChanges };
    case "rules":
      return { name, format: oneOf(format, ["text", "json"]) };
    case "explain":
      if (operand === undefined) throw new Error("explain needs a path");
      return { name, path: operand };
    case "hook":
      if (operand !== "claude") throw new Error('the only hook is "claude"');
      return { name };
    case "graph":
    case "review":
      return { name };
  }
}

export function readArguments(args: Array<string>): Command {
  try {
    return read(args);
  } catch (error) {
    // Node follows an unknown option with advice about `--` that is seldom to the point.
    const message = (error instanceof Error ? error.message : String(error)).replace(/\. To specify.*/s, "");
    return { name: "misuse", topic: commandNamed(args[0]), message };
  }
}
