import { describe, expect, it } from "@effect/vitest";
import * as Schema from "effect/Schema";
import { attribute } from "../../../src/domain/checkpoints/record/attribute.ts";
import { type Evidence, NO_EVIDENCE } from "../../../src/domain/checkpoints/record/evidence.ts";
import { type Circumstances, factsOf } from "../../../src/domain/checkpoints/record/facts.ts";
import { differsOnlyInLayout } from "../../../src/domain/checkpoints/record/layout.ts";
import { type ChangeFacts, whose } from "../../../src/domain/checkpoints/record/whose.ts";
import { withDatabases } from "../../../src/domain/checkpoints/database.ts";
import type { PathChange, FoundChange, PathState } from "../../../src/domain/checkpoints/entry.ts";
import { keepTogether } from "../../../src/domain/checkpoints/undo/together.ts";
import { makesCheckpoint } from "../../../src/domain/checkpoints/record/worth.ts";

const file = (id: string): PathState => ({ kind: "file", id, size: 1, mode: 0o644 });
const directory: PathState = { kind: "directory", mode: 0o755 };
const uncaptured = (reason: "cache" | "ignored"): PathState => ({
  kind: "uncaptured",
  reason,
  isFile: false,
  stamp: "1",
});
const PLAIN: Evidence = { ...NO_EVIDENCE, isOpaque: false };
const source = { path: "/p/a.py", before: file("1"), after: file("2") };
const log = { ...source, path: "/p/log", ignored: true };
const grown = { ...log, hasGrown: true };
const old = { path: "/p/new", after: file("2"), isOld: true };
const wal = { ...log, path: "/p/db-wal", database: "state" };
const SLOW = { durationMs: 3000 };

function holdsOf(differences: Array<FoundChange>, evidence: Partial<Evidence> = {}, more: Partial<Circumstances> = {}) {
  const all = { ...PLAIN, ...evidence };
  return attribute(factsOf(differences, all, { durationMs: 100, ...more }), all).map(({ hold }) => hold ?? "agent");
}

it.for<[string, FoundChange, Partial<Evidence>, Partial<Circumstances>, string]>([
  ["a file beyond a command's reach", source, { isConfined: true, writes: ["/p/b"] }, {}, "foreign"],
  ["what the user's own command writes", source, { writes: ["/p"] }, { usersWrites: ["/p/a.py"] }, "foreign"],
  ["what a slow command plainly writes", source, { writes: ["/p"] }, SLOW, "agent"],
  ["what its inline code names", source, { aimed: ["/p/a.py"] }, SLOW, "agent"],
  ["the test file that it is merely given", source, { handed: ["/p/a.py"] }, SLOW, "unsure"],
  ["a new file that it is given", { ...source, before: undefined }, { handed: ["/p/a.py"] }, SLOW, "agent"],
  ["what git wrote", source, {}, { ...SLOW, changedByGit: new Set(["/p/a.py"]) }, "agent"],
  ["an installer's lock file", { ...source, path: "/p/uv.lock" }, { installs: true }, SLOW, "agent"],
  ["a source file during an install", source, { installs: true }, SLOW, "unsure"],
  ["a removal while HEAD moved unasked", { ...source, after: undefined }, {}, { hasGitMovedUnasked: true }, "unsure"],
  ["a file that keeps changing", source, {}, { keepsChanging: () => true }, "live"],
  ["the removal of such a file", { ...source, after: undefined }, {}, { keepsChanging: () => true }, "agent"],
  ["an ignored file that grows", grown, {}, {}, "live"],
  ["one that is handed to a program", grown, { handed: ["/p/log"] }, {}, "agent"],
  ["one below what is handed", grown, { handed: ["/p"] }, {}, "live"],
  ["one that a quick script rewrites", log, {}, {}, "agent"],
  ["one that the same command wrote last", log, {}, { isLastOutput: () => true }, "output"],
  ["one with a tool's name", { ...log, path: "/p/.coverage" }, {}, SLOW, "output"],
  [
    "a removal between the calls of a run with a job",
    { ...source, after: undefined },
    {},
    { durationMs: undefined },
    "unsure",
  ],
  ["a removal during a slow command", { ...source, after: undefined }, {}, SLOW, "agent"],
  ["a change during a quick one", source, {}, { durationMs: 1999 }, "agent"],
  ["a save during a slow one", source, {}, { durationMs: 2000 }, "unsure"],
  ["a companion that a script removes", { ...wal, after: undefined }, {}, {}, "live"],
  ["the log of a database that is handed", wal, { handed: ["/p/db"] }, {}, "agent"],
  ["its shared memory", { ...wal, path: "/p/db-shm" }, { handed: ["/p/db"] }, {}, "live"],
  ["an old file that a script brings", old, { isOpaque: true }, {}, "only-copy"],
  ["an old file that a known program brings", old, {}, {}, "agent"],
  [
    "a move from where we see nothing",
    old,
    { moves: [{ from: "/x", to: "/p/new", source: "present" }] },
    {},
    "only-copy",
  ],
  [
    "a move from a cache",
    old,
    { isOpaque: true, moves: [{ from: "/x", to: "/p/new", source: "spared" }] },
    {},
    "agent",
  ],
])("attributes %s", ([, difference, evidence, circumstances, whose]) => {
  expect(holdsOf([difference], evidence, circumstances)).toEqual([whose]);
});

it("gives a slow command ten files that changed within a second, and not a save before them or nine files", () => {
  const at = (changedAt: number) => ({ ...source, path: `/p/${changedAt}`, changedAt });
  const burst = Array.from({ length: 10 }, (_, n) => at(5000 + n * 100));
  expect(holdsOf([at(1000), ...burst], {}, SLOW)).toEqual(["unsure", ...Array(10).fill("agent")]);
  expect(holdsOf(burst.slice(1), {}, SLOW)).toEqual(Array(9).fill("unsure"));
});

it.for([
  ["f( a,b );\n", "f(a, b)\n", true],
  ["x = 'a'", 'x = "a"', true],
  [
    "import b from 'b';\nimport { z, a } from 'a';\nrun();",
    "import { a, z } from 'a';\nimport b from 'b';\nrun();",
    true,
  ],
  ["a + b", "a - b", false],
  ["one\ntwo\n", "two\none\n", false],
  ["ab", "a b", false],
] as const)("from %j to %j, only the layout changed: %s", ([before, after, expected]) => {
  expect(differsOnlyInLayout(before, after)).toBe(expected);
});

it.for<[string, Array<PathChange>, boolean]>([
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

const FACTS = Object.keys([...factsOf([source], PLAIN, SLOW).values()][0]!);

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

  const Facts = Schema.Struct(
    Object.fromEntries(FACTS.map((name) => [name, Schema.Boolean])),
  ) as unknown as Schema.Codec<ChangeFacts>;

  it.prop("the agent never gets a change of a slow command that nothing ties to it", { facts: Facts }, ({ facts }) => {
    const untied = { ...facts, isAimedAt: false, isGone: false, isLayoutOnly: false, isQuick: false, isInBurst: false };
    expect(whose(untied)).not.toBe("agent");
  });
});
