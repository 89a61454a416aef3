// What the user is told of git: what the runs did to it, and the commands that take that back.
import { counted, oneLine } from "../../text/text.ts";
import type { PathChange } from "../entry.ts";
import {
  type Checkout,
  droppedStashes,
  type GitMove,
  type GitStep,
  sameCheckout,
  shortRef,
  type SlotChange,
  type StashEntry,
  addedStashes,
} from "./state.ts";
import type { CommandNames } from "../../host/command-names.ts";

export interface ListedCommit {
  readonly id: string;
  /** A remote's branch holds it. */
  readonly isPushed: boolean;
}

/** A path at which the index differs from HEAD, and how the index there stands to the working tree. */
export interface StagedPath {
  readonly path: string;
  readonly index: "same" | "differs" | "absent";
}

const COMMAND_WIDTH = 76;
const MOST_LISTED = 20;
const MESSAGE_LENGTH = 36;

const short = (id: string | undefined): string => id?.slice(0, 10) ?? "no commit";

/** One word for the shell, on one line, whatever characters it has. */
function shellWord(word: string): string {
  if (/^[\w./@+=,:-]+$/.test(word)) return word;
  if (!/\p{C}/u.test(word)) return `'${word.replaceAll("'", "'\\''")}'`;
  // A lone surrogate stands for a byte of a name that is not UTF-8.
  const bytesOf = (character: string): Iterable<number> =>
    character.isWellFormed() ? new TextEncoder().encode(character) : [character.charCodeAt(0) & 0xff];
  const escape = (character: string): string =>
    Array.from(bytesOf(character), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  return `$'${word.replace(/[\p{C}'\\]/gu, escape)}'`;
}

function netSlots(slots: ReadonlyArray<SlotChange>): Array<SlotChange> {
  return [...Map.groupBy(slots, ({ name }) => name)]
    .map(([name, chain]) => ({ name, before: chain[0]?.before, after: chain.at(-1)?.after }))
    .filter(({ before, after }) => before !== after);
}

/** Steps of one repository, oldest first, as one move. */
export function netMove(first: GitMove, ...later: ReadonlyArray<GitMove>): GitMove {
  const steps = [first, ...later];
  const moved = steps.filter(({ head }) => !sameCheckout(head.before, head.after));
  const stashes = steps.flatMap(({ stash }) => stash ?? []);
  const [oldest, latest] = [stashes[0], stashes.at(-1)];
  return {
    repository: first.repository,
    head: { before: (moved[0] ?? first).head.before, after: (moved.at(-1) ?? first).head.after },
    refs: netSlots(steps.flatMap(({ refs }) => refs)),
    stash: oldest && latest && { before: oldest.before, after: latest.after },
    index: netSlots(steps.flatMap(({ index }) => index)),
    operation: netSlots(steps.flatMap(({ operation }) => operation)),
  };
}

function checkoutName({ branch, commit }: Checkout): string {
  return branch === undefined ? short(commit) : oneLine(shortRef(branch));
}

function refRow({ name, before, after }: SlotChange): [string, string] {
  const [kind, shown] = [name.startsWith("refs/tags/") ? "tag" : "branch", oneLine(shortRef(name))];
  if (before === undefined) return [kind, `${shown}: made at ${short(after)}`];
  if (after === undefined) return [kind, `${shown}: deleted, was ${short(before)}`];
  return [kind, `${shown}: from ${short(before)} to ${short(after)}`];
}

function stashRow(verb: string, { id, message }: StashEntry): [string, string] {
  return ["stash", `${short(id)} ${verb}: ${oneLine(message).slice(0, MESSAGE_LENGTH)}`];
}

/** A label and a text for each thing that a move changes. */
export function moveRows(move: GitMove): Array<[label: string, text: string]> {
  const { head, refs, index } = move;
  const [from, to] = [checkoutName(head.before), checkoutName(head.after)];
  const [was, is] = [head.before.operation, head.after.operation];
  const rows: Array<[string, string] | false> = [
    from !== to && ["HEAD", `from ${from} to ${to}`],
    was !== is && [is ?? was ?? "", is === undefined ? "ended" : "under way"],
    ...refs.map(refRow),
    ...droppedStashes(move).map((entry) => stashRow("dropped", entry)),
    ...addedStashes(move).map((entry) => stashRow("added", entry)),
    index.length > 0 &&
      head.before.commit === head.after.commit && ["index", counted(index.length, "entry", "entries")],
  ];
  return rows.filter((row) => row !== false);
}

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

/** The commits of the agent's own edits on the branch that is checked out, oldest first. */
export function ownCommitsOn(steps: ReadonlyArray<GitStep>, now: Checkout): GitStep["made"] {
  const here = steps.filter(
    ({ head, refs }) => head.after.branch === now.branch || refs.some(({ name }) => name === now.branch),
  );
  return here.flatMap(({ made }) => made.filter(({ isOwnEdits }) => isOwnEdits));
}

/**
 * Dropping commits is safe only while they are the last, are all the agent's, and are nowhere else. `since` are the
 * commits of HEAD after the first of `own` was made, newest first.
 */
export function commitLines(
  own: GitStep["made"],
  since: ReadonlyArray<ListedCommit>,
  { redo }: CommandNames,
): { lines: Array<string>; isReset: boolean } {
  const held = since.filter(({ id }) => own.some((made) => made.id === id));
  const base = own[0]?.on;
  if (held.length === 0) return { lines: [], isReset: own.length === 0 };
  if (base !== undefined && held.length === since.length && held.every(({ isPushed }) => !isPushed))
    return { lines: [`  git reset ${short(base)}`], isReset: true };
  const ids = held.slice(0, MOST_LISTED).map(({ id }) => short(id));
  const lead = `The agent's ${counted(held.length, "commit")} cannot be dropped. Commit the restored files, or use ${redo} and then:`;
  return { lines: [lead, ...commandLines("git revert", ids)], isReset: false };
}

/**
 * Plain commands for what a net move did besides the agent's own commits, where `now` still shows it. None of them can
 * destroy a file or an unmerged commit. `ownBase` is where those commits began on the branch that is checked out.
 */
export function reversingLines(
  move: GitMove,
  now: { readonly head: Checkout; readonly refs: ReadonlyMap<string, string> },
  {
    unstaged,
    canRewind,
    ownBase,
  }: { readonly unstaged: ReadonlyArray<string>; readonly canRewind: boolean; readonly ownBase: string | undefined },
): Array<string> {
  const { before, after } = move.head;
  const isAsLeft = canRewind && sameCheckout(now.head, after);
  const name = (ref: string): string => shellWord(shortRef(ref));
  const isSwitch = isAsLeft && before.branch !== after.branch && after.operation === undefined;
  const isRewind = isAsLeft && before.branch === after.branch && before.commit !== (ownBase ?? after.commit);
  const refs = move.refs.filter(
    (slot) => now.refs.get(slot.name) === slot.after && (slot.name !== now.head.branch || isSwitch),
  );
  const refLine = ({ name: ref, before: was, after: is }: SlotChange): string => {
    const tool = ref.startsWith("refs/tags/") ? "tag" : "branch";
    return was === undefined
      ? `${tool} -d -- ${name(ref)}`
      : `${tool} ${is === undefined ? "" : "-f "}-- ${name(ref)} ${short(was)}`;
  };
  const lines = [
    isAsLeft && before.operation === undefined && after.operation !== undefined && `${after.operation} --abort`,
    ...refs.filter((slot) => slot.name !== now.head.branch).map(refLine),
    isSwitch &&
      (before.branch === undefined ? `switch --detach ${short(before.commit)}` : `switch -- ${name(before.branch)}`),
    isRewind && before.commit !== undefined && `reset --keep ${short(before.commit)}`,
    ...refs.filter((slot) => slot.name === now.head.branch).map(refLine),
    ...droppedStashes(move).map(({ id }) => `stash store ${short(id)}`),
    ...move.index.flatMap(({ name: file, before: entry = "," }) =>
      unstaged.includes(file) && !entry.includes(",")
        ? `update-index --add --cacheinfo ${entry} ${shellWord(file)}`
        : [],
    ),
  ];
  return lines.flatMap((line) => (line === false ? [] : `  git ${line}`)).slice(0, MOST_LISTED);
}

/** The restored paths at which the index holds something other than what was restored. */
export function stillStaged(staged: ReadonlyArray<StagedPath>, restored: ReadonlyArray<PathChange>): Array<string> {
  const now = new Map(restored.map(({ path, after }) => [path, after]));
  return staged.flatMap(({ path, index }) =>
    now.has(path) && (index === "absent" ? now.get(path) !== undefined : index === "differs") ? [path] : [],
  );
}

/** One word for the shell, and no pattern for git. */
const asPathspec = (name: string): string => shellWord(/[*?[\\]|^:/.test(name) ? `:(literal)${name}` : name);

/** `names` are from the launch directory. `isAll` says that nothing else is staged. */
export function unstageLines(
  names: ReadonlyArray<string>,
  { isAll, hasCommit }: { readonly isAll: boolean; readonly hasCommit: boolean },
): Array<string> {
  if (names.length === 0) return [];
  const command = `git ${hasCommit ? "restore --staged" : "rm -r --cached -f"} --`;
  const named = commandLines(command, names.slice(0, MOST_LISTED).map(asPathspec));
  const isLong = names.length > MOST_LISTED || named.join().length > COMMAND_WIDTH;
  return [
    `The undone changes to ${counted(names.length, "file")} are still staged. To unstage ${names.length > MOST_LISTED && !isAll ? `the first ${MOST_LISTED}` : "them"}:`,
    ...(isLong && isAll ? commandLines(command, [":/"]) : named),
  ];
}
