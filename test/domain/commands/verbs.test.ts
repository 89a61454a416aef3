import { describe, expect, it } from "@effect/vitest";
import * as Schema from "effect/Schema";
import { conversationMove } from "../../../src/domain/checkpoints/undo/rewind.ts";
import { readShellLine } from "../../../src/domain/commands/shell-line.ts";
import { completionsOf, nextWord, readSlashLine, slashSurface } from "../../../src/domain/commands/slash-line.ts";
import { type Verb, VERBS, verbsIn } from "../../../src/domain/commands/verbs.ts";
import { quoteWord } from "../../../src/domain/commands/words.ts";
import { runs } from "../../support/arbitrary.ts";

const PI = slashSurface({}, true);

/** A line that starts with a slash is typed in pi, and any other after `belay`. */
function read(line: string) {
  const [, name, text = ""] = /^\/(\S+) ?(.*)/s.exec(line) ?? [];
  const found = name === undefined ? readShellLine(line.split(" ").filter(Boolean)) : readSlashLine(name, text, PI);
  return "status" in found ? found : { ...found, flags: Object.fromEntries(found.flags) };
}
const textOf = (line: string) => {
  const found = read(line);
  return "status" in found ? [...(found.problems ?? []), ...found.lines].join("\n") : "";
};

it.for([
  ["check --base=main --format github", { verb: "check", flags: { base: "main", format: "github" } }],
  ["init a -- -b", { verb: "init", operands: ["a", "-b"], paths: undefined }],
  ["rules --format json", { verb: "ruleFiles", flags: { format: "json" } }],
  ["undo -y k3f9a0zz -- --help", { verb: "undo", operands: ["k3f9a0zz"], paths: ["--help"], flags: { yes: "" } }],
  ["/undo  --force  12 --yes", { verb: "undo", operands: ["12"], flags: { force: "", yes: "" } }],
  [String.raw`/undo -- a\ b "c d" 'e"f' src\g --yes`, { paths: ["a b", "c d", 'e"f', "src\\g", "--yes"], flags: {} }],
  ["/guard loop OFF", { verb: "guard", operands: ["loop", "off"] }],
  ["/guard forget --yes .env", { verb: "forget", operands: [".env"] }],
  ['/gates init "a b" --strict c', { verb: "init", operands: ["a b", "c"], flags: { strict: "" } }],
  ['/gates "init"', { verb: "contracts", operands: ["init"] }],
] as const)("reads %s", ([line, expected]) => {
  expect(read(line)).toMatchObject(expected);
});

it.for([
  ["", "A command is needed."],
  ["chek", 'There is no command "chek". The nearest is "check".'],
  ["check src", '"src" is one word too many.'],
  ["check --base", "--base needs a value."],
  ["check --base --format json", "--base needs a value."],
  ["check --allow-contract-changes", "--allow-contract-changes needs --base."],
  ["rules --format github", "--format takes text or json."],
  ["graph --base main", "There is no option --base."],
  ["explain", "It needs PATH."],
  ["show abcdefgh", "It needs ID PATH."],
  ["hook cursor", 'It takes claude, not "cursor".'],
  ["undo --yes=no", "--yes takes no value."],
  ["undo --rewind", "There is no option --rewind."],
  ["undo --", "Name a path after --."],
  ["forget --yes --", "Name a path after --."],
  ["redo abcdefgh", '"abcdefgh" is one word too many. Paths go after --.'],
  ["checkpoints --format patch", "A patch needs an id."],
  ["/undo 0", "0 is not a checkpoint's number or id. Paths go after --."],
  ['/undo -- "a', "A quote is not closed."],
  ["/undo --rewind -- a", "--rewind takes back whole runs, so it cannot be used with paths."],
  ["/undo 1..2 --all", "--all takes back the later runs too, so it cannot be used with a range."],
  ["/checkpoints 2 --all", "--all is for the list."],
  ["/checkpoints --format json", "There is no option --format."],
  ["/guard loop", "Say either on or off."],
  ['/guard forget --yes ""', "A path is empty."],
] as const)("refuses %j, and gives the usage", ([line, problem]) => {
  expect(read(line)).toMatchObject({ status: "failed" });
  expect(textOf(line).split(/\n+/).slice(0, 2)).toEqual([problem, expect.stringMatching(/^Usage: /)]);
});

it("the help of each command shows exactly the flags that it takes there, within 80 columns", () => {
  const everyFlag = [...new Set(Object.values<Verb>(VERBS).flatMap(({ flags = {} }) => Object.keys(flags)))];
  const commands = [
    ...verbsIn("shell").map((verb) => VERBS[verb].shell),
    ...verbsIn("slash").map((verb) => `/${VERBS[verb].slash}`),
  ];
  for (const command of commands) {
    const help = textOf(`${command} --help`);
    const shown = everyFlag.filter((flag) => new RegExp(`^  (-\\w, )?--${flag} `, "m").test(help));
    const taken = everyFlag.filter((flag) => !textOf(`${command} --${flag}`).startsWith("There is no option"));
    expect([command, shown]).toEqual([command, taken]);
    expect(help.split("\n").filter((line) => line.length > 80)).toEqual([]);
  }
});

it("a host that cannot rewind has no --rewind, and its usage has its own name", () => {
  expect(readSlashLine("undo", "--rewind", slashSurface({ undo: "/back" }, false))).toMatchObject({
    problems: [
      "There is no option --rewind.",
      "Usage: /back [n | n..m | id] [--yes] [--keep] [--force] [--unsure] [--git] [--only] [--all] [-- PATH...]",
    ],
  });
});

it.prop(
  "any paths that are quoted for a slash command are read back as they are",
  [Schema.Array(Schema.Array(Schema.Literals(["a", " ", '"', "'", "-", "--", "é", "/"])))],
  ([pieces]) => {
    const paths = ["x", ...pieces.map((one) => one.join("")).filter(Boolean)];
    expect(read(`/undo -- ${paths.map(quoteWord).join(" ")}`)).toMatchObject({ paths, flags: {} });
  },
  runs(200),
);

describe("completion", () => {
  const offers = (name: string, text: string) =>
    completionsOf(text, nextWord(name, text, PI), []).map(({ value }) => value);

  it("finishes the last word, and keeps the others", () => {
    expect(offers("guard", "off fr")).toEqual(["off freshness"]);
    expect(offers("guard", "f")).toEqual(["freshness", "forget"]);
    expect(offers("gates", "check --base main --")).toEqual(["check --base main --allow-contract-changes"]);
    expect(offers("undo", "1 --r")).toEqual(["1 --rewind"]);
  });

  it("offers nothing where Enter should run the command", () => {
    expect([offers("rtk", "on"), offers("rtk", "on "), offers("undo", "1 "), offers("gates", "allow ")].flat()).toEqual(
      [],
    );
  });

  it.for([
    { name: "gates", text: "init sr", lookUp: "path" },
    { name: "gates", text: "check --base ", lookUp: undefined },
    { name: "undo", text: "--yes ", lookUp: "checkpoint" },
    { name: "redo", text: "", lookUp: undefined },
    { name: "checkpoints", text: "2 -- ", lookUp: "changed" },
  ])("looks up $lookUp after /$name $text", ({ name, text, lookUp }) => {
    expect(nextWord(name, text, PI).lookUp).toBe(lookUp);
  });
});

const REWIND = { _tag: "Rewind", run: "run", undo: "undo" };
it.for([
  { when: "the undo is done", asked: { rewind: true }, status: "done", canAsk: false, move: REWIND },
  { when: "the files were back already", asked: { rewind: true }, status: "nothing", canAsk: true, move: REWIND },
  { when: "it could only preview that", asked: { rewind: true }, status: "nothing", canAsk: false, move: undefined },
  { when: "the user declined", asked: { rewind: true }, status: "declined", canAsk: true, move: undefined },
  {
    when: "there was a conflict",
    asked: { rewind: true, yes: true },
    status: "conflict",
    canAsk: true,
    move: undefined,
  },
  { when: "no rewind was asked for", asked: {}, status: "done", canAsk: true, move: undefined },
])("the conversation's move when $when", ({ asked, status, canAsk, move }) => {
  expect(conversationMove(asked, { status, id: "undo", firstRun: "run" }, canAsk)).toEqual(move);
});
