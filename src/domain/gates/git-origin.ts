// Telling content that git brought in from content that the agent made.
import { resolve } from "../paths/paths.ts";
import type { GitCommand, ShellScript } from "../shell/script.ts";
import { fromBytes, withLineFeeds } from "../text/text.ts";

/** The git commands that bring nothing from a commit into the working tree. Any other may be an alias of one that does. */
const BRINGS_NOTHING = new Set(
  (
    "add am apply blame branch clean commit config describe diff fetch grep init log ls-files ls-tree merge-base " +
    "mv push reflog remote rev-list rev-parse rm shortlog status tag"
  ).split(" "),
);
const MOST_REVISIONS = 24;
/** What git is merging in while it waits for conflicts to be resolved. */
const UNDER_WAY = ["MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"];

/** The uses of git that may change files. `git show REV:file > file` is one, though git itself only reads there. */
export function gitCalls({ git, commands }: ShellScript): Array<GitCommand> {
  const showing = commands.flatMap(({ program, args, directory }) => {
    const at = program === "git" ? args.findIndex((arg) => arg === "show" || arg === "cat-file") : -1;
    const start = args[0] === "-C" && directory !== undefined ? resolve(directory, args[1] ?? ".") : directory;
    return at < 0 ? [] : [{ action: "show", args: args.slice(at + 1), directory: start }];
  });
  return [...git, ...showing];
}

export function bringsContent({ action }: GitCommand): boolean {
  return !BRINGS_NOTHING.has(action);
}

/** Whether a call turns the agent's own work into a commit. */
export function makesCommit({ action }: GitCommand): boolean {
  return action === "commit" || action === "am";
}

/** The words of a call that may name a revision. */
function namedRevisions({ action, args }: GitCommand): Array<string> {
  const words = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const names = words.flatMap((word = "") => {
    if (word === "-") return ["@{-1}"];
    if (action === "stash" && /^\d+$/.test(word)) return [`stash@{${word}}`];
    const value = word.replace(/^--(?:source|onto)=/, "");
    return value.startsWith("-") ? [] : (value.split(":")[0] ?? "").split(/\.{2,3}/).filter((name) => name !== "");
  });
  return names.slice(0, MOST_REVISIONS);
}

/** The revisions that a call may take content from. Resolved before it runs, none can be the call's own work. */
export function sourceRevisions(call: GitCommand): Array<string> {
  const { action, args } = call;
  const named = namedRevisions(call);
  if (action === "stash") {
    // The third parent of a stash holds its untracked files.
    const stash = named.find((name) => /^stash@|^[\da-f]{7,}$/.test(name)) ?? "refs/stash";
    return ["HEAD", stash, `${stash}^3`];
  }
  const implied = action === "revert" ? named.map((name) => `${name}^`) : [];
  if (["merge", "pull", "rebase"].includes(action ?? "")) implied.push("@{upstream}");
  if (args.some((arg = "") => /^--(?:continue|skip|abort|ours|theirs)$/.test(arg)))
    implied.push("ORIG_HEAD", ...UNDER_WAY);
  return ["HEAD", ...named, ...implied];
}

/** Sources that exist only once the calls have run: what they fetched, and what they are still merging in. */
export function revisionsAfter(calls: ReadonlyArray<GitCommand>): Array<string> {
  const runs = (action: string): boolean => calls.some((call) => call.action === action);
  const commits = calls.some(makesCommit);
  const underWay = commits ? [] : UNDER_WAY;
  if (!(runs("fetch") || runs("pull")) || !calls.some(bringsContent)) return [...underWay];
  // A push puts the agent's own commit among the remote ones.
  const remote = commits && runs("push") ? [] : calls.flatMap(namedRevisions).map((name) => `refs/remotes/${name}`);
  return [...underWay, "FETCH_HEAD", ...remote];
}

const linesOf = (text: string): Set<string> => new Set(text.split(/\r?\n/));
const isMarker = (line: string): boolean => /^(?:<{7}|={7}|>{7}|\|{7})(?: |$)/.test(line);

/**
 * Whether merging `sources` into `before` can explain `after`: each new line comes from a source or marks a
 * conflict, and each lost line is one that a source lacks.
 */
function isMergeOf(before: string, sources: ReadonlyArray<string>, after: string): boolean {
  const others = sources.filter((source) => source !== before).map(linesOf);
  const had = linesOf(before);
  const has = linesOf(after);
  return (
    others.length > 0 &&
    [...has].every((line) => had.has(line) || isMarker(line) || others.some((lines) => lines.has(line))) &&
    [...had].every((line) => has.has(line) || others.some((lines) => !lines.has(line)))
  );
}

/** Whether `after` has a line that `before` lacks. Lost lines alone would be explained by any older version. */
function gainsLine(before: string, after: string): boolean {
  const had = linesOf(before);
  return [...linesOf(after)].some((line) => !had.has(line));
}

/** The content of files in one commit. A path that it lacks is absent. */
export type CommitContents = ReadonlyMap<string, { readonly id: string; readonly bytes: Uint8Array }>;
type Commits = ReadonlyArray<CommitContents>;

/** A file before a change, or after it. */
export interface FileSide {
  readonly exists: boolean;
  /** `undefined` also where the content is not known. */
  readonly text: string | undefined;
  /** Whether a commit holds this version, but for the line ends that git converts on the way. */
  readonly isIn: (commit: CommitContents) => boolean;
}

export interface CommandChange {
  readonly path: string;
  readonly old: FileSide;
  readonly now: FileSide;
}

/** `storedId` is the id that git would give the content after its filters, such as LFS, if that is known. */
export function sideOf(
  path: string,
  version: { readonly blobId: string | undefined; readonly bytes: Uint8Array | undefined } | undefined,
  blobId: (content: Uint8Array | string) => string,
  storedId?: string,
): FileSide {
  const bytes = version?.bytes;
  const text = bytes === undefined ? undefined : fromBytes(bytes);
  const id = version?.blobId ?? (bytes === undefined ? undefined : blobId(bytes));
  const ids = text?.includes("\r\n") ? [id, blobId(withLineFeeds(text))] : [id];
  const isIn = (commit: CommitContents): boolean => {
    const held = commit.get(path);
    return held === undefined ? version === undefined : held.id === storedId || ids.includes(blobId(held.bytes));
  };
  return { exists: version !== undefined, text, isIn };
}

const textsIn = (commits: Commits, path: string): Array<string> =>
  commits.flatMap((commit) => commit.get(path)?.bytes ?? []).map(fromBytes);

/** The commits around a command. */
interface GitAround {
  /** What the command takes content from. */
  readonly sources: Commits;
  /** Where a removed file could be had again. */
  readonly holders: Commits;
  /** Where HEAD stands now, where it stood before, and where it stood as the command began. All empty unless it moved. */
  readonly head: Commits;
  readonly previous: Commits;
  readonly left: Commits;
}

/** Whether a move of HEAD explains a change, or a commit that the command names. */
export function isBroughtByCommand({ path, old, now }: CommandChange, around: GitAround): boolean {
  const { sources, holders, head, previous, left } = around;
  const isSaved = now.exists || holders.some(old.isIn);
  return (
    (head.some(now.isIn) && (previous.some(old.isIn) || left.some((commit) => !now.isIn(commit)))) ||
    (isSaved && sources.some(now.isIn)) ||
    (now.text !== undefined && isMergeOf(old.text ?? "", textsIn(sources, path), now.text))
  );
}

/** What git held before a command. */
interface GitBefore {
  /** The commits that changed the path, and those of them that HEAD did not have. */
  readonly anywhere: Commits;
  readonly elsewhere: Commits;
  readonly stashes: Commits;
  /** Where a removed file could be had again. */
  readonly holders: Commits;
  /** The command made or dropped a stash. */
  readonly stashed: boolean;
}

/** Whether any earlier commit or stash explains a change, where git ran but the command does not say on what. */
export function isBroughtUnseen({ path, old, now }: CommandChange, past: GitBefore): boolean {
  const stashes = past.stashes.filter((stash) => stash.has(path));
  const isHeld = [...past.anywhere, ...stashes].some(now.isIn);
  if (now.text === undefined) return !now.exists && (isHeld || past.stashed) && past.holders.some(old.isIn);
  const before = old.text ?? "";
  return (
    isHeld ||
    (gainsLine(before, now.text) && isMergeOf(before, textsIn([...past.elsewhere, ...stashes], path), now.text))
  );
}
