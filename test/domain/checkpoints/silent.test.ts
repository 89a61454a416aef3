import { expect, it } from "vitest";
import { isSilent } from "../../../src/domain/checkpoints/record/silent.ts";

const before = { kind: "file", id: "old", size: 4, mode: 0o644 } as const;
const usual = { after: {}, suspected: ["/p/a"], heard: ["/p/b"] as Array<string> | undefined };

it.for([
  { what: "a rewrite that only an audit found", ...usual, silent: true },
  { what: "a path that no audit suspects", ...usual, suspected: [], silent: false },
  { what: "an event for a directory above", ...usual, heard: ["/p"], silent: false },
  { what: "a watcher that may have lost events", ...usual, heard: undefined, silent: false },
  { what: "a file that has shrunk", ...usual, after: { size: 0 }, silent: false },
  { what: "a file with a second name", ...usual, after: { inode: "7" }, silent: false },
])("$what is silent: $silent", ({ after, suspected, heard, silent }) => {
  const change = { path: "/p/a", before, after: { ...before, id: "new", ...after } };
  expect(isSilent(change, new Set(suspected), heard && new Set(heard))).toBe(silent);
});
