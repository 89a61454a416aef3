import { expect, it } from "vitest";
import type { PathChange, PathState } from "../../../src/domain/checkpoints/entry.ts";
import { readHistory } from "../../support/history.ts";
import type { JournalRecord } from "../../../src/domain/checkpoints/store/journal.ts";
import { advance, decide, winnerFor } from "../../../src/domain/checkpoints/undo/decide.ts";
import { standing } from "../../../src/domain/checkpoints/undo/standing.ts";
import { takenIn } from "../../../src/domain/checkpoints/undo/taken.ts";

const file = (id: string): PathState => ({ kind: "file", id, size: 1, mode: 0o644 });
const MADE = { path: "/a", after: file("agent"), passed: new Set<string>() };

it.for([
  { is: "a conflict", expected: { entry: file("user"), conflict: "changed since", isFinal: true } },
  { is: "removed with --force", prefer: "theirs", expected: { entry: undefined, how: "overwrite" } },
  { is: "kept with --keep", prefer: "ours", expected: { entry: file("user"), kept: "changed since", isFinal: true } },
  {
    is: "kept if it is ignored, even with --force",
    ignored: true,
    prefer: "theirs",
    expected: { entry: file("user"), kept: "ignored, and changed since", isFinal: true },
  },
  { is: "left alone once it is kept", kept: "why", expected: { entry: file("user"), kept: "why", isFinal: true } },
] as const)("a new file that the user has changed is $is", (row) => {
  const segment = { ...MADE, ignored: "ignored" in row };
  const soFar = { path: "/a", entry: file("user"), kept: "kept" in row ? row.kept : undefined };
  const winner = winnerFor(segment, soFar, { prefer: () => ("prefer" in row ? row.prefer : undefined) });
  const next = advance(soFar, segment, decide(segment, soFar, {}), { merged: undefined, winner });
  expect(next).toEqual({ path: "/a", ...row.expected });
});

const changes: Array<PathChange> = [
  { path: "/a", after: file("1") },
  { path: "/b", after: file("2") },
  { path: "/log", after: file("3"), hold: "live" },
];
const records: Array<JournalRecord> = [
  { t: "step", at: 2, from: 1, run: "run", wide: false, changes },
  {
    t: "undo",
    at: 3,
    id: "undo",
    number: 1,
    what: "",
    takes: [{ id: "run", paths: ["/a", "/log"] }],
    unlocked: [],
    changes: [],
  },
  { t: "undone", at: 4, id: "undo" },
];
const history = readHistory([{ name: "journal", records }]);

it.for([
  [undefined, false, ["/b"]],
  [["/a"], false, []],
  [["/log"], false, ["/log"]],
  [undefined, true, ["/a", "/b", "/log"]],
] as const)("after an undo of some paths, naming %j with --all %s takes back %j", ([paths, all, expected]) => {
  const left = standing([{ entry: history.runs.get("run")!, changes }], takenIn(history), { paths, all, git: false });
  expect(left.changes.map(({ path }) => path)).toEqual(expected);
});
