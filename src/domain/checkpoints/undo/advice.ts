// What an undo leaves in git and among the installed packages, and the command that takes that back too.
import { counted } from "../../text/text.ts";
import type { ShellScript } from "../../shell/script.ts";
import { holds, timeline } from "../conversation.ts";
import type { Change } from "../entry.ts";
import type { Aftermath } from "../store/history.ts";
import type { Known, Selection } from "./select.ts";

/** An entry of HEAD's reflog. */
export interface HeadMove {
  readonly commit: string;
  readonly action: string;
}

export interface Commit {
  readonly id: string;
  /** A remote's branch holds it. */
  readonly isPushed: boolean;
}

/** A path at which git's index differs from HEAD, and how the index then stands to the working tree. */
export interface Staged {
  readonly path: string;
  readonly index: "same" | "differs" | "absent";
}

const COMMAND_WIDTH = 76;
const MOST_PATHS = 20;
const MOST_COMMITS = 20;
const COMMITTING = /^(?:commit|cherry-pick|revert)\b/;
const PACKAGE_MANAGER =
  /^(?:p?npm|yarn|bun|deno|pip[\d.]*|pipx|pipenv|uv|poetry|pdm|conda|(?:micro)?mamba|gem|bundle|composer|brew|apt(?:-get)?)$/;
const INSTALLING = /^(?:i|install|ci|add|require|up|update|upgrade|sync|rm|remove|uninstall)$/;

export function installsPackages({ commands }: ShellScript): boolean {
  return commands.some(({ program = "", args }) => {
    const [name = "", ...words] = program.startsWith("python") && args[0] === "-m" ? args.slice(1) : [program, ...args];
    if (!PACKAGE_MANAGER.test(name)) return false;
    const verb = words.find((word = "") => INSTALLING.test(word) || /^(?:run|exec|test)$/.test(word));
    return verb === undefined ? name === "yarn" && words.length === 0 : INSTALLING.test(verb);
  });
}

/** Of the selected runs, and of those up to the next checkpoint that stands: "commit it" is often a prompt of its own. */
export function aftermathsOf({ history, taken, conversation }: Known, { entries }: Selection): Array<Aftermath> {
  const [first] = entries;
  const last = entries.at(-1);
  if (first?._tag !== "Run" || last === undefined) return [];
  const next = timeline(history, conversation).find(({ run }) => run.at > last.at && taken.statusOf(run) !== "undone");
  const isOurs = holds(conversation);
  return history.aftermaths.filter(
    ({ run, at }) =>
      entries.some(({ id }) => id === run) || (isOurs(run) && at > first.at && at < (next?.run.at ?? Infinity)),
  );
}

/** The commits that these runs made, and the one that the first was made on. `moves` are newest first. */
export function commitsMade(
  aftermaths: ReadonlyArray<Aftermath>,
  moves: ReadonlyArray<HeadMove>,
): { readonly own: ReadonlySet<string>; readonly base: string | undefined } {
  const ids = moves.map(({ commit }) => commit);
  const places = aftermaths.flatMap(({ head }) => {
    const latest = head === undefined ? -1 : ids.indexOf(head.to);
    if (head === undefined || latest < 0) return [];
    const start = head.from === undefined ? ids.length : ids.indexOf(head.from, latest);
    // HEAD may have come back to where the run left it.
    const end = start < 0 ? start : ids.lastIndexOf(head.to, start);
    return moves.flatMap(({ action }, place) =>
      COMMITTING.test(action) && place >= end && place < start ? [place] : [],
    );
  });
  return { own: new Set(places.flatMap((place) => ids[place] ?? [])), base: ids[Math.max(...places) + 1] };
}

const short = (id: string): string => id.slice(0, 10);

/** A command that the screen breaks in two cannot be copied, so it is repeated for as many words as need a line. */
function commandLines(command: string, words: ReadonlyArray<string>): Array<string> {
  const lines: Array<string> = [];
  for (const word of words) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && longer.length <= COMMAND_WIDTH) lines[lines.length - 1] = longer;
    else lines.push(`  ${command} ${word}`);
  }
  return lines;
}

/** Dropping commits is safe only while they are the last, are all the agent's, and are nowhere else. */
export function canReset(own: ReadonlySet<string>, sinceBase: ReadonlyArray<Commit>): boolean {
  return sinceBase.length > 0 && sinceBase.every(({ id, isPushed }) => own.has(id) && !isPushed);
}

export function resetLines(count: number, base: string): Array<string> {
  return [
    `Git still holds the agent's ${counted(count, "commit")}. To drop ${count === 1 ? "it" : "them"}, and leave your files as they are:`,
    `  git reset ${short(base)}`,
  ];
}

/** `commits` are newest first. git reverts only where the files are as committed. */
export function revertLines(commits: ReadonlyArray<Commit>): Array<string> {
  if (commits.length === 0) return [];
  const which = commits.length > MOST_COMMITS ? `, for the latest ${MOST_COMMITS}` : "";
  return [
    `Git still holds the agent's ${counted(commits.length, "commit")}. Commit the restored files, or use /redo and then${which}:`,
    ...commandLines(
      "git revert",
      commits.slice(0, MOST_COMMITS).map(({ id }) => short(id)),
    ),
  ];
}

/** The restored paths at which the index holds something other than what was restored. */
export function stillStaged(staged: ReadonlyArray<Staged>, restored: ReadonlyArray<Change>): Array<string> {
  const now = new Map(restored.map(({ path, after }) => [path, after]));
  return staged.flatMap(({ path, index }) =>
    now.has(path) && (index === "absent" ? now.get(path) !== undefined : index === "differs") ? [path] : [],
  );
}

/** One word for the shell, and no pattern for git. */
function asPathspec(name: string): string {
  const literal = /[*?[\\]|^:/.test(name) ? `:(literal)${name}` : name;
  return /^[\w./@+=,-]+$/.test(literal) ? literal : `'${literal.replaceAll("'", "'\\''")}'`;
}

/** `names` are from the launch directory. `isAll` says that nothing else is staged. */
export function unstageLines(
  names: ReadonlyArray<string>,
  { isAll, hasCommit }: { readonly isAll: boolean; readonly hasCommit: boolean },
): Array<string> {
  if (names.length === 0) return [];
  const command = `git ${hasCommit ? "restore --staged" : "rm -r --cached -f"} --`;
  const named = commandLines(command, names.slice(0, MOST_PATHS).map(asPathspec));
  const isLong = names.length > MOST_PATHS || named.join().length > COMMAND_WIDTH;
  return [
    `The undone changes to ${counted(names.length, "file")} are still staged. To unstage ${names.length > MOST_PATHS && !isAll ? `the first ${MOST_PATHS}` : "them"}:`,
    ...(isLong && isAll ? commandLines(command, [":/"]) : named),
  ];
}

export function packageLines(aftermaths: ReadonlyArray<Aftermath>): Array<string> {
  return aftermaths.some(({ installs }) => installs)
    ? ["The installed packages stayed as the agent left them. Install again to match the files."]
    : [];
}
