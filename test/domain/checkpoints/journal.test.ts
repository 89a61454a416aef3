import { expect, it } from "vitest";
import type { PathChange, PathState } from "../../../src/domain/checkpoints/entry.ts";
import { readHistory } from "../../support/history.ts";
import { decodeJournal, encodeRecord, type JournalRecord } from "../../../src/domain/checkpoints/store/journal.ts";
import { netChanges } from "../../../src/domain/checkpoints/store/segments.ts";

const link = (target: string): PathState => ({ kind: "link", target });
const decode = (text: string, root = "/p") => [...decodeJournal(root, text)].filter((record) => record !== undefined);
const step = (changes: Array<PathChange>): JournalRecord => ({
  t: "step",
  at: 2,
  from: 1,
  run: "r",
  wide: true,
  changes,
});

it("gives back any path, under another root too", () => {
  const changes = (root: string) =>
    ["", "/C:/x", "/a\nb", "/\udcff"].map((rest) => ({ path: root + rest })).concat({ path: "/elsewhere" });
  expect(decode(encodeRecord("/p", step(changes("/p"))), "/moved")).toEqual([step(changes("/moved"))]);
});

it("reads a long record whole or not at all, and the record after a torn one", () => {
  const long = step(Array.from({ length: 450 }, (_, n) => ({ path: `/p/${n}`, after: link("x") })));
  const text = encodeRecord("/p", long);
  expect(decode(text.slice(0, text.length / 2) + text)).toEqual([{ t: "damaged", at: 0 }, long]);
  expect(decode(text.replace('"more"', "junk")).map(({ t }) => t)).toEqual(["damaged", "damaged"]);
});

it("takes a run with a damaged line for one whose call never ended", () => {
  const records = (run: string, middle: JournalRecord): Array<JournalRecord> => [
    { t: "run", at: 1, run, prompt: "" },
    middle,
    { t: "finish", at: 3, run },
  ];
  const journal = [
    ...records("hurt", { t: "damaged", at: 1 }),
    ...records("r", step([{ path: "/p/a", after: link("x") }])),
  ];
  const { runs } = readHistory([{ name: "j", records: journal }]);
  expect(Array.from(runs.values(), ({ id, unended }) => [id, unended.length])).toEqual([
    ["hurt", 1],
    ["r", 0],
  ]);
});

it("counts once a change that overlapping calls both saw, and keeps apart those with a gap between", () => {
  const seen = (from: number, at: number, before: string, after: string) => ({
    from,
    at,
    wide: false,
    changes: [{ path: "/p/a", before: link(before), after: link(after) }],
  });
  const net = netChanges([seen(2, 4, "b", "c"), seen(1, 5, "a", "d"), seen(6, 7, "user", "e")]);
  expect(net).toMatchObject([...seen(0, 0, "a", "d").changes, ...seen(0, 0, "user", "e").changes]);
  expect(netChanges([seen(1, 2, "a", "b"), seen(3, 4, "b", "a")])).toEqual([]);
});
