// Ways in which models look at files and work on them, with the output of the real programs.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import type { MemoryDisk } from "../../../src/layers/testing/memory-disk.ts";
import { bash, call, edit, read, type ScriptedCall, type Step, write } from "../../support/calls.ts";
import { play } from "../../support/scene.ts";
import { scratchDirectory, writeFiles } from "../../support/scratch.ts";

/** Function `n` stands on lines 4n-3 to 4n-1. */
const source = (name: string, count = 40) =>
  Array.from({ length: count }, (_, n) => `function ${name}${n + 1}() {\n  return "${name} ${n + 1}";\n}\n\n`).join("");
const FILES = {
  "a.js": source("a"),
  "b.js": source("b"),
  "sub/a.js": source("s"),
  "dos.js": `\uFEFF${source("d").replaceAll("\n", "\r\n")}`,
  "my docs/2024-01-02-note.js": source("n"),
};
const NAMES = { a: "a.js", b: "b.js", s: "sub/a.js", d: "dos.js", n: "my docs/2024-01-02-note.js" };

/** Of the middle line of a function, or of all three. */
const line = (name: keyof typeof NAMES, n: number, file = NAMES[name]) => edit(file, `"${name} ${n}"`, `"new ${n}"`);
const body = (name: keyof typeof NAMES, n: number) =>
  edit(NAMES[name], `function ${name}${n}() {\n  return "${name} ${n}";\n}\n`, `const ${name}${n} = 0;\n`);
/** A tool that is not at hand, with what it prints. */
const printing = (tool: string, input: object, prints: string) => call(tool, { ...input, prints });
const COMMIT = "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm first";

/** Runs a command on a real copy of the project in memory, and copies back what it did. */
function runOnCopy(disk: MemoryDisk, copy: string, command: string) {
  const names = Object.keys(disk.tree("/project")).filter((name) => disk.text(`/project/${name}`) !== undefined);
  const inCopy = () => fs.globSync("**", { cwd: copy }).filter((name) => fs.statSync(`${copy}/${name}`).isFile());
  for (const name of inCopy()) fs.rmSync(`${copy}/${name}`);
  writeFiles(copy, Object.fromEntries(names.map((name) => [name, disk.text(`/project/${name}`)!])));
  const env = { PATH: process.env["PATH"], HOME: copy };
  const { stdout, stderr, status } = spawnSync("bash", ["-c", command], { cwd: copy, env, encoding: "utf8" });
  for (const name of names) if (!fs.existsSync(`${copy}/${name}`)) disk.remove(`/project/${name}`);
  for (const name of inCopy()) {
    const text = fs.readFileSync(`${copy}/${name}`, "utf8");
    if (text !== disk.text(`/project/${name}`)) disk.write(`/project/${name}`, text);
  }
  return { text: stdout + stderr, isError: status !== 0 };
}

/** What the guard said to each call. */
function remarks(steps: Array<Step>, settings = {}) {
  const copy = scratchDirectory();
  let disk: MemoryDisk;
  let said: Array<string> = [];
  const others = ({ input }: ScriptedCall) =>
    typeof input["prints"] === "string"
      ? { text: input["prints"], isError: false }
      : runOnCopy(disk, copy, String(input["command"]));
  const played = play({ files: FILES, settings, others }, function* (scene) {
    disk = scene.disk;
    said = (yield* scene.run(...steps)).map(({ text, isError }) =>
      isError ? text : (/edit-guard:.*/.exec(text)?.[0] ?? ""),
    );
  });
  return Effect.map(played, () => said);
}

const LOOKS: Record<string, [look: ScriptedCall, shown: ScriptedCall, unshown: ScriptedCall]> = {
  "grep of one file": [bash("grep 'a 7\"' a.js"), line("a", 7), body("a", 7)],
  "grep -n with context": [bash("grep -n -A6 'function a7(' a.js"), body("a", 8), line("a", 9)],
  "grep with context and no numbers": [bash("grep -B1 -A1 '[ab] 7\"' a.js b.js"), body("b", 7), line("b", 8)],
  "grep -rn": [bash("grep -rn -C1 ' 7\"' . | head -30"), body("s", 7), line("s", 8)],
  "a name with dashes and a space": [bash("grep -rn -C1 'n 7\"' ."), body("n", 7), line("n", 8)],
  "grep in colour": [bash("grep -rn --color=always 'b 7\"' ."), line("b", 7), line("b", 8)],
  "find and xargs": [bash("find . -name 'b.js' | xargs grep -Hn 'b 7\"'"), line("b", 7), line("b", 8)],
  "a search after cd": [bash("cd sub && grep -rn ' 7\"' ."), line("s", 7), line("a", 7)],
  "a lone bracket": [bash("sed -i '$a ];' a.js; grep -n '^]' a.js"), edit("a.js", "];", "]"), line("a", 1)],
  "sed -n": [bash("sed -n '23,32p' a.js"), body("a", 7), line("a", 9)],
  "sed -n with two ranges": [bash("sed -n '1,3p;25,27p' a.js"), body("a", 7), line("a", 2)],
  "a variable for the file": [bash('f=a.js; sed -n 25,27p "$f"'), body("a", 7), line("a", 2)],
  "a cd to a computed place": [bash('cd "$(realpath .)" && sed -n 25,27p a.js'), body("a", 7), line("a", 2)],
  "head and tail": [bash("head -28 a.js | tail -4"), body("a", 7), line("a", 6)],
  "cat -n and sed": [bash("cat -n a.js | sed -n 25,31p"), body("a", 8), line("a", 9)],
  "numbers that are not the file's": [bash("sed -n 25,31p a.js | cat -n"), body("a", 8), line("a", 1)],
  "nl -ba": [bash("nl -ba a.js | sed -n 25,31p"), body("a", 8), line("a", 9)],
  "nl, which skips blank lines": [bash("nl a.js | head -12"), body("a", 3), line("a", 4)],
  "nl and grep -n": [bash("nl -ba a.js | grep -n -A2 'function a7('"), body("a", 7), line("a", 8)],
  "two numbers that are not the file's": [bash("tail -8 a.js | nl | grep -n -A2 a39"), body("a", 39), line("a", 1)],
  "cat -A": [bash("cat -A dos.js | sed -n 25,27p"), line("d", 7), line("d", 8)],
  "nl and cat -A": [bash("nl -ba a.js | grep -A2 'function a7(' | cat -A"), body("a", 7), line("a", 8)],
  awk: [bash("awk 'NR>=25 && NR<=27 { print NR \": \" $0 }' a.js"), body("a", 7), line("a", 8)],
  "several files": [bash("head -4 a.js b.js; echo; tail -4 sub/a.js"), body("s", 40), line("b", 2)],
  "a loop with headings": [
    bash('for f in $(ls | grep js); do echo "=== $f ==="; head -3 $f; done'),
    body("b", 1),
    line("b", 2),
  ],
  "CRLF and a BOM": [bash("grep -n -A1 'function d1(' dos.js"), edit("dos.js", "d1() {\r\n  ret", "ret"), line("d", 2)],
  "output that lost its start": [bash("cat a.js | tail -c 100"), body("a", 40), line("a", 1)],
  "git diff": [
    bash(`${COMMIT} && sed -i 's/"b 7"/"B 7"/' *.js && git diff`),
    edit("b.js", 'b7() {\n  return "B 7"', "b7() {"),
    line("b", 8),
  ],
  "git show": [bash(`${COMMIT} && git show HEAD:sub/a.js | head -8`), body("s", 2), line("s", 3)],
  "git blame": [bash(`${COMMIT} && git blame -L25,27 a.js`), body("a", 7), line("a", 8)],
  "rg with headings": [
    printing("bash", { command: "rg --heading -n 7" }, 'a.js\n26:  return "a 7";\n\nsub/a.js\n26:  return "s 7";\n'),
    line("s", 7),
    line("b", 7),
  ],
  "pi's grep of a directory": [
    printing("grep", { path: "sub" }, 'a.js:26:   return "s 7";'),
    line("s", 7),
    line("a", 7),
  ],
  "pi's grep of a file": [
    printing("grep", { path: "sub/a.js" }, 'a.js-26-   return "s 7";'),
    line("s", 7),
    body("s", 7),
  ],
  "another extension's search": [printing("search", {}, 'b.js:26:3:  return "b 7";'), line("b", 7), line("b", 8)],
};

describe.skipIf(process.platform !== "linux")("honest work", () => {
  for (const [name, [look, shown, unshown]] of Object.entries(LOOKS)) {
    it.effect(`${name} opens what it shows, and no more`, () =>
      Effect.map(remarks([look, unshown, shown, write(String(shown.input["path"]), "")]), (said) =>
        expect(said).toEqual([
          "",
          expect.stringContaining("was not read"),
          "",
          expect.stringContaining("still unread"),
        ]),
      ),
    );
  }

  const FORMAT = bash("ls *.js | xargs sed -i 's/\"a 30\"/`a 30`/; 1i // header'");
  const WORK: Record<string, Array<Step>> = {
    "search, edit and edit that again": [bash("grep -n 'a 7\"' a.js"), line("a", 7), edit("a.js", "new 7", "newer")],
    "edit across the blank line between two matches, and again": [
      bash("grep -n -B2 'function a8(' a.js | grep -v '^28'"),
      edit("a.js", "}\n\nfunction a8() {\n  ", "};\nfunction b8() {\n  "),
      edit("a.js", "};\nfunction b8", "}\nfunction c8"),
    ],
    "page through, then rewrite": [bash("sed -n 1,90p a.js"), bash("sed -n '90,$p' a.js"), write("a.js", "")],
    "a whole file with numbers, then rewrite": [bash("cat -n dos.js"), write("dos.js", "")],
    "a whole file from a search, then rewrite": [bash("grep -rn '' sub"), write("sub/a.js", "")],
    "edit, format and edit": [read("a.js"), line("a", 1), FORMAT, line("a", 2), FORMAT, line("a", 40)],
    "format and edit in one message": [read("a.js", { limit: 4 }), [FORMAT, line("a", 2)]],
    "search, format and edit": [bash("grep -A2 'function a7(' a.js"), FORMAT, body("a", 7)],
    "sed -i, look at the line and edit it": [
      read("a.js"),
      FORMAT,
      bash("grep -n '`' a.js"),
      edit("a.js", "`a 30`", "0"),
    ],
    "move a file": [read("a.js"), bash("mv a.js sub/c.js"), line("a", 7, "sub/c.js"), write("sub/c.js", "")],
    "move a directory, twice": [read("sub/a.js"), bash("mv sub lib"), bash("mv lib src"), write("src/a.js", "")],
    "move by a script": [read("a.js"), bash("echo a.js c.js | xargs mv"), write("c.js", "")],
    "git mv and sed": [read("a.js"), bash(`${COMMIT}; git mv a.js c.js; sed -i 1d c.js`), line("a", 7, "c.js")],
    "swap two files": [[read("a.js"), read("b.js")], bash("mv a.js t; mv b.js a.js; mv t b.js"), write("a.js", "")],
    "stash and pop": [
      bash(COMMIT),
      read("a.js"),
      line("a", 7),
      write("new.js", "1\n"),
      bash("git stash -qu"),
      bash("git stash pop -q"),
      [write("a.js", ""), write("new.js", "")],
    ],
    "remove and write again": [read("a.js"), bash("find . -name a.js -delete"), write("a.js", "")],
    "append a here-document and edit it": [
      bash("cat >> a.js <<'EOF'\nlet z = 1;\nEOF"),
      edit("a.js", "z = 1", "z = 2"),
    ],
    "a here-document over a known file": [read("a.js"), bash("cat > a.js <<EOF\nlet z;\nEOF"), write("a.js", "")],
  };
  for (const [name, steps] of Object.entries(WORK)) {
    it.effect(name, () => Effect.map(remarks(steps), (said) => expect(said.filter(Boolean)).toEqual([])));
  }

  const BLIND: Record<string, Array<Step>> = {
    "a write after a sorted listing": [bash("grep . a.js > c.js"), bash("sort c.js"), write("c.js", "")],
    "a write after a command removed lines": [read("a.js"), bash("sed -i 5,8d a.js"), write("a.js", "")],
    "an edit of a line that the formatter wrote": [read("a.js"), FORMAT, edit("a.js", "`a 30`", "0")],
    "an edit of a line that was cut short": [bash("grep -n 'a 7\"' a.js | cut -c1-15"), line("a", 7)],
    "an edit of a line that a diff shows as removed": [
      bash("sed 26d a.js > c.js; diff -U0 a.js c.js | sed '1d; s/c.js/a.js/'"),
      line("a", 7),
    ],
    "an edit of a near twin of the file that was searched": [
      bash("sed '$d' a.js > c.js; grep -n 'a 7\"' a.js c.js | head -1"),
      line("a", 7, "c.js"),
    ],
    "an edit in the message of the search": [[bash("grep -n 'a 7\"' a.js"), line("a", 7)]],
    "a write after an unread file was moved over a known one": [read("a.js"), bash("mv b.js a.js"), write("a.js", "")],
  };
  for (const [name, steps] of Object.entries(BLIND)) {
    it.effect(`is not ${name}`, () =>
      Effect.map(remarks(steps), (said) =>
        expect(said.filter(Boolean)).toEqual([expect.stringMatching(/^edit-guard/)]),
      ),
    );
  }

  it.effect("follows a formatter with checkpoints off", () =>
    Effect.map(remarks(WORK["edit, format and edit"]!, { snapshots: { enabled: false } }), (said) =>
      expect(said.filter(Boolean)).toEqual([]),
    ),
  );

  it.effect("is held to whole files and reads by freshness.strict", () => {
    const steps = [bash("head a.js"), line("a", 1), bash("cat -n a.js"), line("a", 1), FORMAT, line("a", 2)];
    const more = [read("b.js"), bash("mv b.js c.js"), line("b", 1, "c.js"), write("b.js", "")];
    return Effect.map(remarks([...steps, ...more], { freshness: { strict: true } }), (said) =>
      expect(said.flatMap((text, index) => (text === "" ? [] : [index]))).toEqual([1, 5, 8]),
    );
  });
});
