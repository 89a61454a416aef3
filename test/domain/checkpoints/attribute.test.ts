import { describe, expect, it } from "@effect/vitest";
import * as Schema from "effect/Schema";
import { attribute, type Evidence, NO_EVIDENCE } from "../../../src/domain/checkpoints/record/attribute.ts";
import { withDatabases } from "../../../src/domain/checkpoints/database.ts";
import type { Change, Difference, Entry } from "../../../src/domain/checkpoints/entry.ts";
import { keepTogether } from "../../../src/domain/checkpoints/undo/together.ts";
import { makesCheckpoint } from "../../../src/domain/checkpoints/record/worth.ts";

const file = (id: string): Entry => ({ kind: "file", id, size: 1, mode: 0o644 });
const directory: Entry = { kind: "directory", mode: 0o755 };
const uncaptured = (reason: "cache" | "ignored"): Entry => ({ kind: "uncaptured", reason, isFile: false, stamp: "1" });
const PLAIN: Evidence = { ...NO_EVIDENCE, isOpaque: false };
const log = { path: "/p/log", before: file("1"), after: file("2"), ignored: true };
const old = { path: "/p/new", after: file("2"), isOld: true };

it.for<[string, Difference, Partial<Evidence>, Change["hold"]]>([
  ["an ignored file that changes by itself", log, { isOpaque: true }, "live"],
  ["one that is written", log, { writes: ["/p/log"] }, undefined],
  ["one that is handed to a program", log, { handed: ["/p/log"] }, undefined],
  ["one below what is handed", log, { handed: ["/p"] }, "live"],
  ["one that a script removes", { ...log, after: undefined }, { isOpaque: true }, undefined],
  ["a companion that a script removes", { ...log, path: "/p/db-wal", after: undefined }, { isOpaque: true }, "live"],
  ["a companion of what is handed", { ...log, path: "/p/db-wal" }, { handed: ["/p/db"] }, undefined],
  ["a file beyond a command's reach", { ...log, ignored: false }, { isConfined: true, writes: ["/p/a"] }, "foreign"],
  ["an old file that a script brings", old, { isOpaque: true }, "only-copy"],
  ["an old file that a known program brings", old, {}, undefined],
  ["a move from where we see nothing", old, { moves: [{ from: "/x", to: "/p/new", source: "present" }] }, "only-copy"],
  ["a move from a cache", old, { isOpaque: true, moves: [{ from: "/x", to: "/p/new", source: "spared" }] }, undefined],
])("attributes %s", ([, difference, evidence, hold]) => {
  expect(attribute([difference], { ...PLAIN, ...evidence }).map((change) => change.hold)).toEqual([hold]);
});

it.for<[string, Array<Change>, boolean]>([
  ["live data", [{ ...log, hold: "live" }], false],
  ["a cache that came", [{ path: "/p/c", after: uncaptured("cache") }], false],
  ["a cache that went", [{ path: "/p/c", before: uncaptured("cache") }], false],
  [
    "a directory of live data",
    [
      { path: "/p", after: directory },
      { ...log, hold: "live" },
    ],
    false,
  ],
  ["an empty directory", [{ path: "/p", after: directory }], true],
  ["an ignored directory that went", [{ path: "/p/c", before: uncaptured("ignored") }], true],
])("is %s a checkpoint?", ([, changes, expected]) => {
  expect(makesCheckpoint(changes)).toBe(expected);
});

describe("whatever the changes", () => {
  const FILES = ["/p/db", "/p/db-wal", "/p/db-shm"];
  const Content = Schema.Literals(["", "a", "b"]);
  const State = Schema.Tuple([Content, Content, Content]);
  const entryIn = (state: ReadonlyArray<string>) => (path: string) => {
    const id = state[FILES.indexOf(path)];
    return id ? file(id) : undefined;
  };

  it.prop(
    "a database ends as it is now, or as it was before the call",
    { before: State, after: State, now: State, isForced: Schema.Boolean },
    ({ before, after, now, isForced }) => {
      if (before[0] === "" || now[0] === "") return;
      const changed = FILES.filter((_, index) => before[index] !== after[index]);
      const differences = changed.map((path) => ({ path, before: entryIn(before)(path), after: entryIn(after)(path) }));
      const changes = withDatabases(differences, entryIn(before));
      const wanted = changes.map(({ path, before: entry }) => ({ path, entry }));
      const plan = keepTogether(wanted, { changes, now: entryIn(now), isForced: () => isForced });
      const outcome = FILES.map(
        (path) => (plan.find((target) => target.path === path) ?? { entry: entryIn(now)(path) }).entry,
      );
      expect([FILES.map(entryIn(before)), FILES.map(entryIn(now))]).toContainEqual(outcome);
    },
    { arbitrary: { runs: 500 } },
  );

  it.prop(
    "an ignored file that no command names or can remove is live data",
    { changes: Schema.Array(Schema.Tuple([Schema.Literals(FILES), Content, Content])) },
    ({ changes }) => {
      const side = (id: string) => (id ? file(id) : undefined);
      const differences = changes.map(([path, before, after]) => ({
        path,
        before: side(before),
        after: side(after),
        ignored: true,
      }));
      expect(attribute(differences, PLAIN).filter(({ hold }) => hold !== "live")).toEqual([]);
    },
  );
});
