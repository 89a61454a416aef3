// Commands that change the shell itself, or whose outcome the disk foretells.
import { readArguments } from "./options.ts";
import type { AskingDisk } from "./questions.ts";
import { assign, type ExpandedWord, isSkipped, pathInShell, type ShellProcess, type Status, valueOf } from "./state.ts";

function* enter(scope: ShellProcess, word: ExpandedWord): AskingDisk<Status> {
  const { found, disk, pristine } = scope.run;
  const path = word === "" ? scope.directory : pathInShell(scope, word);
  const kind = path === undefined ? "unknown" : yield* disk.kind(path, true);
  if (pristine && kind !== "directory" && kind !== "unknown") return false;
  if (path === undefined) found.entersUnknown ||= !isSkipped(scope);
  else if (!isSkipped(scope)) found.entered.add(path);
  scope.run.reach.guessed ||= kind !== "directory" || (word?.includes("..") === true && found.entered.size > 1);
  assign(scope, "OLDPWD", scope.directory);
  scope.directory = path;
  return kind === "directory" ? true : undefined;
}

function* changeDirectory(
  scope: ShellProcess,
  program: string,
  words: ReadonlyArray<ExpandedWord>,
): AskingDisk<Status> {
  const { operands, options } = readArguments(words, {});
  const [word] = operands;
  const { directory, stack } = scope;
  if (program === "cd") {
    if (operands.length === 0) return yield* enter(scope, valueOf(scope, "HOME"));
    return yield* enter(scope, word === "-" ? valueOf(scope, "OLDPWD") : word);
  }
  if (options.length > 0 || word?.startsWith("+")) {
    scope.stack = [];
    return yield* enter(scope, undefined);
  }
  const status = yield* enter(scope, operands.length === 0 ? stack.at(-1) : word);
  const kept = operands.length === 0 ? stack.slice(0, -1) : stack;
  if (status !== false) scope.stack = program === "pushd" ? [...kept, directory] : kept;
  return status;
}

/** Only whether a path exists, and only while nothing can have changed that. */
function* test(scope: ShellProcess, words: ReadonlyArray<ExpandedWord>): AskingDisk<Status> {
  const negated = words[0] === "!";
  const [operator = "", word, ...more] = words.slice(negated ? 1 : 0);
  const path = pathInShell(scope, word);
  if (!scope.run.pristine || path === undefined || more.length > 0 || !/^-[efd]$/.test(operator)) return undefined;
  const kind = yield* scope.run.disk.kind(path, true);
  if (kind === "unknown") return undefined;
  const holds = operator === "-e" ? kind !== "missing" : kind === (operator === "-f" ? "file" : "directory");
  return holds !== negated;
}

export function* runBuiltin(
  scope: ShellProcess,
  program: string,
  args: ReadonlyArray<ExpandedWord>,
): AskingDisk<Status> {
  if (/^(?:cd|pushd|popd)$/.test(program)) return yield* changeDirectory(scope, program, args);
  if (/^(?:test|\[\[?)$/.test(program)) return yield* test(scope, args);
  if (/^(?:true|false|:|echo)$/.test(program)) return program !== "false";
  scope.exited ||= program === "exit";
  if (program === "source" || program === ".") scope.run.inherited.clear();
  if (program === "wait" && args.length === 0) scope.run.found.jobWrites = undefined;
  if (/^(?:continue|break)$/.test(program)) {
    scope.run.reach.jumps++;
    if (scope.round !== undefined) scope.round.filtered = true;
  }
  if (/^(?:read|unset|mapfile|readarray|getopts|let)$/.test(program) || (program === "printf" && args[0] === "-v")) {
    for (const arg of args) assign(scope, /^\w*/.exec(arg ?? "")?.[0] ?? "", undefined);
  }
  if (/^(?:shift|set)$/.test(program))
    scope.variables = new Map([...scope.variables].filter(([name]) => !/^\d/.test(name)));
  return undefined;
}

/** Whether a command leaves every file as it is. */
export function isHarmless(program: string): boolean {
  return /^(?:cd|pushd|popd|test|\[\[?|true|false|:|echo|set|export|pwd|ls|cat)$/.test(program);
}

export function letsTimePass(program: string, args: ReadonlyArray<ExpandedWord>): boolean {
  if (/^(?:u?sleep|wait|watch|inotifywait|fswatch|wait-on|wait-for-it(?:\.sh)?)$/.test(program)) return true;
  if (program === "read") return readArguments(args, { valued: "t p d n" }).has("t");
  if (program === "tail") return readArguments(args, { valued: "n c" }).has("f F follow");
  const hasSubcommand = /^(?:gh|glab|kubectl|oc|docker|podman|aws|az|gcloud)$/.test(program);
  return args.some((arg = "") => /^--(?:wait|watch)$/.test(arg) || (hasSubcommand && /^(?:wait|watch)$/.test(arg)));
}
