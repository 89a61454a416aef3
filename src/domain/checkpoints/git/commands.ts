// What the git commands in a command's text could do. An action that is not listed may be an alias of any.
import { baseName } from "../../paths/paths.ts";
import type { GitCommand } from "../../shell/script.ts";
import { shortRef } from "./state.ts";

const words = (list: string): ReadonlySet<string> => new Set(list.split(" "));

/** They change nothing that we record. */
const IDLE = words(
  "push remote config clean clone init gc prune repack fsck archive bundle format-patch notes lfs maintenance " +
    "status log diff show blame grep ls-files ls-remote ls-tree rev-parse rev-list cat-file describe shortlog for-each-ref",
);
const KEEPS_HEAD = words("add rm mv restore apply fetch tag update-index read-tree worktree submodule reflog stash");
const KEEPS_FILES = words("add commit fetch tag branch update-index update-ref symbolic-ref worktree reflog");
const KEEPS_REFS = words(
  "add rm mv restore apply update-index read-tree submodule reflog commit reset merge cherry-pick revert am bisect",
);
const KEEPS_STASH = words(
  "add rm mv restore apply update-index read-tree submodule commit reset fetch tag branch switch checkout worktree",
);
/** For each kind of entry in HEAD's reflog, the other actions that write one. */
const ALSO_LOGGED_BY: Readonly<Record<string, ReadonlySet<string>>> = {
  commit: words("merge cherry-pick revert rebase"),
  checkout: words("switch bisect stash rebase"),
  reset: words("stash merge pull rebase cherry-pick revert am"),
  rebase: words("pull"),
  merge: words("pull"),
  Branch: words("branch"),
};
const KNOWN = new Set([...KEEPS_HEAD, ...KEEPS_FILES, ...KEEPS_REFS, ...words("switch checkout pull rebase")]);

/** One entry of HEAD's reflog. */
export interface HeadMove {
  readonly commit: string;
  /** As git words it: `commit: …`, `checkout: moving from …`. */
  readonly action: string;
}

export function changingCommands(commands: ReadonlyArray<GitCommand>): Array<GitCommand> {
  return commands.filter(({ action }) => !IDLE.has(action));
}

export function writesFiles(commands: ReadonlyArray<GitCommand>): boolean {
  return commands.some(({ action }) => !KEEPS_FILES.has(action));
}

export function mayChangeStash(commands: ReadonlyArray<GitCommand>): boolean {
  return commands.some(({ action }) => !KEEPS_STASH.has(action));
}

export function collectsGarbage(commands: ReadonlyArray<GitCommand>): boolean {
  return commands.some(({ action }) => /^(?:gc|prune|repack|maintenance)$/.test(action));
}

const kindOf = ({ action }: HeadMove): string => /^[\w-]*/.exec(action)?.[0] ?? "";

/** Whether the commands account for a change of HEAD by these moves. One commit too many may be the user's. */
export function explainsHead(commands: ReadonlyArray<GitCommand>, moves: ReadonlyArray<HeadMove>): boolean {
  const actions = commands.map(({ action, args }) => (action === "stash" && args[0] === "branch" ? "switch" : action));
  if (actions.some((action) => !KNOWN.has(action) || action === "update-ref" || action === "symbolic-ref")) return true;
  if (actions.every((action) => KEEPS_HEAD.has(action))) return false;
  const all = [...actions, ...commands.flatMap(({ action }) => (action === "stash" ? action : []))];
  return [...Map.groupBy(moves, kindOf)].every(([kind, { length }]) => {
    const own = all.filter((action) => action === kind).length;
    return own >= (kind === "commit" ? length : 1) || all.some((action) => ALSO_LOGGED_BY[kind]?.has(action));
  });
}

/** Tells whether the commands could have changed a branch or a tag that was not checked out before or after. */
export function mayChangeRef(
  commands: ReadonlyArray<GitCommand>,
  moves: ReadonlyArray<HeadMove>,
): (name: string) => boolean {
  const visited = moves.flatMap(({ action }) => /^checkout: moving from (\S+) to (\S+)$/.exec(action)?.slice(1) ?? []);
  const acting = commands.filter(({ action }) => !KEEPS_REFS.has(action));
  const isAny = acting.some(
    ({ action, args }) => !KNOWN.has(action) || args.includes(undefined) || args.includes("--update-refs"),
  );
  // `git fetch origin a:b` names b, and `git worktree add ../b` does too.
  const named = new Set(
    acting.flatMap(({ args }) => args.flatMap((arg = "") => [shortRef(arg.replace(/^.*[:=]/, "")), baseName(arg)])),
  );
  const fetches = acting.some(({ action }) => action === "fetch" || action === "pull");
  return (name) =>
    isAny ||
    named.has(shortRef(name)) ||
    visited.includes(shortRef(name)) ||
    (fetches && name.startsWith("refs/tags/"));
}

/** The place in the stash, 0 for the latest, of each entry that the commands apply and keep. */
export function appliedStashes(commands: ReadonlyArray<GitCommand>): Array<number> {
  return commands.flatMap(({ action, args }) =>
    action === "stash" && args.includes("apply") ? Number(/^(?:stash@\{)?(\d+)/.exec(args.at(-1) ?? "")?.[1] ?? 0) : [],
  );
}

/** The uncommitted files that a command would destroy, and the working tree that they lie in, as its text names it. */
export function discardedBy({
  action,
  args,
}: GitCommand): { readonly tree: string; readonly which: Uncommitted } | undefined {
  const has = (pattern: RegExp): boolean => args.some((arg = "") => pattern.test(arg));
  if (action === "worktree") {
    const [verb, tree] = args.filter((arg) => !arg?.startsWith("-"));
    return verb === "remove" && tree !== undefined ? { tree, which: "all" } : undefined;
  }
  if (action === "clean") return has(/^(?:-[a-z]*n|--dry-run)/) ? undefined : { tree: ".", which: "untracked" };
  const discards = action === "reset" ? has(/^--(?:hard|merge)$/) : /^(?:restore|checkout|switch)$/.test(action);
  return discards ? { tree: ".", which: "changed" } : undefined;
}

/** `changed` are tracked files that differ from the index, and `all` adds untracked and ignored ones. */
export type Uncommitted = "changed" | "untracked" | "all";
