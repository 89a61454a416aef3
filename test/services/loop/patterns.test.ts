// Ways of working that must be left in peace, and loops that must not.
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { bash, call, edit, numberedLines, read, type ScriptedCall, write } from "../../support/calls.ts";
import { play } from "../../support/scene.ts";

/** A call, with what it prints and writes if it is no file tool. */
type Move = ScriptedCall & { prints?: string; fails?: boolean; writes?: Record<string, string> };

const passes = (command: string, prints = "", writes = {}): Move => ({ ...bash(command), prints, writes });
const fails = (command: string, prints = "", writes = {}): Move => ({
  ...passes(command, prints, writes),
  fails: true,
});
const rounds = (count: number, make: (round: number) => Move | Array<Move>) =>
  Array.from({ length: count }, (_, round) => make(round)).flat();
const attempt = (round: number) => edit("a.ts", `try ${round}`, `try ${round + 1}`);
const RED = "FAILED test_total - AssertionError: 3 != 4\n1 failed, 8 passed";
const suite = fails("pytest", RED);

/** After a read of `a.ts`. Gives the numbers of the moves that were blocked or got a notice. */
const remarksOn = (
  moves: Array<Move>,
  check: (numbers: Array<number>, texts: string, warnings: Array<string>) => void,
) => {
  let perform: (move: Move) => void;
  let current: Move;
  const others = () => {
    perform(current);
    return { text: current.prints ?? "", isError: current.fails === true };
  };
  const files = {
    "a.ts": "try 0\n",
    "b.ts": "b\n",
    "long.txt": numberedLines(200),
    ".gitignore": "out/\n",
    "out/CACHEDIR.TAG": "",
  };
  return play({ files, others }, function* ({ run, disk, path, warnings }) {
    perform = ({ writes = {} }) => Object.entries(writes).forEach(([file, text]) => disk.write(path(file), text));
    const steps = moves.flatMap((move) => [() => (current = move), { tool: move.tool, input: move.input }]);
    const texts = (yield* run(read("a.ts"), ...steps)).slice(1).map(({ text }) => text);
    const numbers = texts.flatMap((text, index) => (text.includes("edit-guard:") ? [index + 1] : []));
    yield* Effect.sync(() => check(numbers, texts.join("\n"), [...warnings]));
  });
};

const HONEST: Record<string, Array<Move>> = {
  "search for leftovers after each edit": rounds(4, (n) => [fails("grep -rn old src"), attempt(n)]),
  "search in other ways": rounds(3, (n) => [
    fails("cd src && git grep -c old"),
    fails("find . -name '*.ts' | xargs grep -l old"),
    fails("npm run lint 2>&1 | grep a.ts"),
    fails("ls dist/a.js", "ls: cannot access 'dist/a.js': No such file or directory"),
    attempt(n),
  ]),
  "look for what is not there yet": rounds(3, (n) => [
    fails("test -f dist/a.js && echo yes", "(no output)\n\nCommand exited with code 1"),
    fails("cat dist/a.js", "cat: dist/a.js: No such file or directory"),
    fails("pgrep -f server"),
    attempt(n),
  ]),
  "run a program that prints an error and succeeds": rounds(5, (n) => [passes("demo", "Error: bad input"), attempt(n)]),
  "look at code and logs that speak of errors": rounds(5, (n) => [
    passes("grep -n Error b.ts | head", "1:TypeError: no"),
    passes("cat old.log | tail", RED),
    attempt(n),
  ]),
  "fix one test after another": rounds(5, (n) => [fails("pytest", `${5 - n} failed in 0.5s`), attempt(n)]),
  "keep a suite green through a pipe": rounds(6, (n) => [
    passes("npm test 2>&1 | tail", "Error: logged on purpose\n9 passed, 0 failed"),
    attempt(n),
  ]),
  "need three tries behind a pipe": [
    ...rounds(3, (n) => [passes("pytest | tail", RED), attempt(n)]),
    passes("pytest | tail", "9 passed"),
  ],
  "compare with a baseline": [
    attempt(0),
    write("new.test.ts", "test"),
    suite,
    passes("git stash", "", { "a.ts": "try 0\n" }),
    suite,
    passes("git stash pop", "", { "a.ts": "try 1\n" }),
    suite,
  ],
  "compare with a baseline that keeps a new test and a backup": [
    suite,
    attempt(0),
    write("new.test.ts", "test"),
    passes("cp a.ts a.bak", "", { "a.bak": "try 1\n" }),
    passes("git checkout a.ts", "", { "a.ts": "try 0\n" }),
    suite,
  ],
  "compare with a baseline from before this prompt": [
    suite,
    attempt(0),
    passes("git checkout .", "", { "a.ts": "older\n" }),
    suite,
  ],
  "compare with a baseline in one command": rounds(2, (n) => [attempt(n), fails("git stash -q && pytest", RED)]),
  "take an edit back by hand": [attempt(0), suite, edit("a.ts", "try 1", "try 0"), suite],
  "run other checks, which leave reports": [suite, passes("npm run cover", "", { "report.xml": "1" }), suite],
  "try something out in a scratch file": [suite, write("/tmp/probe.py", "print(1)"), suite],
  "send a failing build's output to a file": rounds(3, (n) => [
    fails("make > log 2>&1", "", { log: `${3 - n} left` }),
    attempt(n),
  ]),
  "rewrite a script outside the project": rounds(4, (n) => [
    passes(`echo 'f(${n})' > /tmp/p.py`),
    passes("python /tmp/p.py", "ok"),
  ]),
  "patch a file that is not captured": rounds(4, (n) => [passes(`echo ${n} > out/new${n}`), passes("node out", "ok")]),
  "format after each edit": rounds(4, (n) => [
    write(`new${n}.ts`, "x"),
    passes("npm run format", "done", { [`new${n}.ts`]: "x;\n" }),
  ]),
  "build in two modes": rounds(6, (n) => passes(`make MODE=${n % 2}`, "", { "bundle.js": `${n % 2}` })),
  "poll with a sleep between": rounds(25, () => [fails("curl -f localhost:3000", "refused"), passes("sleep 5")]),
  "poll with a sleep in front": rounds(25, () => passes("sleep 30; gh pr checks", "pending")),
  "poll a job that moves": rounds(25, (n) => passes("job status", `running for ${n}s`)),
  "page through a file": rounds(8, (n) => [
    read("long.txt", { offset: 1 + 25 * n, limit: 25 }),
    passes("git status", "clean"),
  ]),
  "step through a debugger": rounds(25, (n) => [
    { ...call("debugger", { action: "step" }), prints: "ok" },
    { ...call("debugger", { action: "locals" }), prints: "none" },
    { ...call("debugger", { action: "where" }), prints: `line ${n}` },
  ]),
  "miss with an edit now and then": rounds(3, (n) => [...rounds(3, (k) => edit("a.ts", `miss ${k}`, "")), attempt(n)]),
  "add a debug line and remove it": [
    edit("a.ts", "try 0", "log; try 0"),
    passes("node a.ts"),
    edit("a.ts", "log; ", ""),
  ],
};

const flip = [attempt(0), edit("a.ts", "try 1", "try 0")];
const from = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

const LOOPS: Record<string, [moves: Array<Move>, remarks: Array<number>, says: string]> = {
  "a growing time limit": [
    rounds(3, (n) => ({ ...fails("", `timed out after ${n + 1}0 seconds`), input: { command: "make", timeout: n } })),
    [3],
    "same result",
  ],
  "a growing timeout command": [rounds(3, (n) => fails(`timeout ${n + 1}0 make`)), [3], "same result"],
  "a time and a process id": [rounds(3, (n) => fails("serve", `10:00:0${n} pid ${n} cannot bind`)), [3], "same result"],
  "a duration behind a pipe": [rounds(3, (n) => passes("pytest | tail", `${RED} in 0.${n}s`)), [3], "same result"],
  "a duration from a script that hides its exit code": [
    rounds(3, (n) => passes("./test.sh", `${RED} in 0.${n}s`)),
    [3],
    "same result",
  ],
  "two commands in turn": [rounds(3, () => [passes("git status"), passes("npm test")]), [5, 6], "same result"],
  "a command with a log outside the project": [rounds(3, () => passes("make > /tmp/log")), [3], "same result"],
  "a fix that changes nothing": [[suite, attempt(0), suite], [3], "at call #2 and still fails after your edits"],
  "such a fix, formatted": [
    [suite, attempt(0), passes("npm run format", "", { "a.ts": "try 1;\n" }), suite],
    [4],
    "still fails",
  ],
  "such a fix, after another was taken back": [
    [suite, attempt(0), passes("git checkout .", "", { "a.ts": "try 0\n" }), edit("a.ts", "try 0", "other"), suite],
    [5],
    "still fails",
  ],
  "such a fix, by sed": [[suite, passes("sed -i s/0/1/ a.ts", "", { "a.ts": "try 1\n" }), suite], [3], "still fails"],
  "such a fix, by inline code": [
    [suite, passes(`python -c "open('a.ts','w').write('1')"`, "", { "a.ts": "1" }), suite],
    [3],
    "still fails",
  ],
  "such a fix, of a scratch file": [
    rounds(2, (n) => [write("/tmp/p.py", `${n}`), fails("python /tmp/p.py", RED)]),
    [4],
    "still fails",
  ],
  "fixes behind a pipe": [
    rounds(4, (n) => [attempt(n), passes("pytest 2>&1 | grep FAILED", RED)]),
    [8],
    "3 rounds of edits",
  ],
  "fixes behind an echo": [rounds(4, (n) => [attempt(n), passes("pytest; echo $?", RED)]), [8], "3 rounds of edits"],
  "edits that keep missing": [rounds(4, (n) => edit("a.ts", `miss ${n}`, "")), [4], "Read the lines again"],
  "an edit that flips": [[...flip, ...flip], [4], "a.ts back to the same content"],
  "edits in a circle of three": [
    rounds(2, () => [attempt(0), attempt(1), edit("a.ts", "try 2", "try 0")]),
    [6],
    "back to the same",
  ],
};

describe("no block and no notice for an agent that would", () => {
  for (const [name, moves] of Object.entries(HONEST)) {
    it.effect(name, () =>
      remarksOn(moves, (numbers, texts, warnings) => expect([numbers, warnings], texts).toEqual([[], []])),
    );
  }
});

describe("a notice for", () => {
  for (const [name, [moves, remarks, says]] of Object.entries(LOOPS)) {
    it.effect(name, () =>
      remarksOn(moves, (numbers, texts) => expect([numbers, texts]).toEqual([remarks, expect.stringContaining(says)])),
    );
  }

  it.effect("one command that succeeds 40 times, and then the end of the run", () =>
    remarksOn(
      rounds(40, () => passes("npm run status | head", "nothing to do")),
      (numbers, _, warnings) =>
        expect([numbers, warnings]).toEqual([from(3, 20), [expect.stringContaining("in a loop")]]),
    ),
  );
});
