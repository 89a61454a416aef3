import * as Result from "effect/Result";
import { expect, it } from "vitest";
import { parseUndoArguments } from "../../../src/domain/checkpoints/undo/request.ts";

const NONE = {
  yes: false,
  force: false,
  keep: false,
  unsure: false,
  git: false,
  only: false,
  all: false,
  rewind: false,
};

it.for([
  ["", {}],
  [" --force  12 --yes", { target: "12", yes: true, force: true }],
  ["pre-undo-3 --all", { target: "pre-undo-3", all: true }],
  ["k3f9a0zz --rewind", { target: "k3f9a0zz", rewind: true }],
  [String.raw`-- a\ b "c d" 'e"f' src\g --yes`, { paths: ["a b", "c d", 'e"f', "src\\g", "--yes"] }],
] as const)("reads /undo %s", ([text, expected]) => {
  expect(parseUndoArguments(text)).toEqual(Result.succeed({ ...NONE, ...expected }));
});

it.for([
  ["--yse", "There is no option --yse."],
  ["0", "0 is not a checkpoint's number or id. Paths go after --."],
  ["1 a.txt", "Name one checkpoint, not also a.txt. Paths go after --."],
  ["1 --", "Name a path after --."],
  ['-- "a', "A quote is not closed."],
  ["--rewind -- a", "--rewind takes back whole runs, so it cannot be used with paths."],
] as const)("refuses /undo %s", ([text, message]) => {
  const usage =
    "Usage: /undo [n | n..m | id] [--yes] [--keep | --force] [--unsure] [--git] [--only] [--all] [--rewind] [-- path...]";
  expect(parseUndoArguments(text)).toEqual(Result.fail(`${message}\n${usage}`));
});
