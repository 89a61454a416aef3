// The command as a process.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { BELAY } from "../support/command.ts";
import { realRepository } from "../support/gates.ts";
import { markdown, scratchDirectory, writeFiles } from "../support/scratch.ts";

const CHECKOUT = path.resolve(import.meta.dirname, "../..");

function project(files: Record<string, string>) {
  const repository = realRepository(files);
  const env = {
    ...repository.env,
    MAIN: BELAY,
    NODE_COMPILE_CACHE: `${CHECKOUT}/node_modules/.cache/node`,
  };
  const run = (command: string, input?: string) => {
    const script = `set -o pipefail; belay() { node "$MAIN" "$@"; }; ${command}`;
    const { status, stdout, stderr } = spawnSync("bash", ["-c", script], {
      cwd: repository.root,
      env,
      input,
      encoding: "utf8",
      maxBuffer: 1 << 26,
    });
    return { status, stdout, stderr };
  };
  return { ...repository, run, write: (more: Record<string, string>) => writeFiles(repository.root, more) };
}

const bank = {
  "src/bank/MODULE.md": markdown("visible: [post]\nreadonly: rates.txt"),
  "src/bank/book.ts": "const a = 1;\r\nconst b = 1;\r\nexport let post;\r\n",
  "src/bank/rates.txt": "1\n",
};

describe("belay", () => {
  it("gives its version and help, and exits with 2 on a wrong call", () => {
    const { run } = project({});
    expect(run("belay --version")).toEqual({ status: 0, stdout: `${manifest.version}\n`, stderr: "" });
    expect(run("belay hook --help").stdout).toContain("PreToolUse");
    expect(run("belay check -x")).toEqual({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(/^belay: There is no option -x\.\n\nUsage: belay check/),
    });
    expect(run("belay check --base=--output=x")).toEqual({
      status: 2,
      stdout: "",
      stderr: 'belay: "--output=x" names no commit; a shallow clone may lack it\n',
    });
  });

  it("checks where it may start no thread", () => {
    const { run } = project({ ...bank, "src/shop/cart.ts": 'import { a } from "../bank/book.ts";\n' });
    const allowed = "--no-warnings --permission --allow-fs-read=* --allow-addons --allow-child-process";
    expect(run(`NODE_OPTIONS="${allowed}" belay check`)).toEqual({
      status: 1,
      stdout: expect.stringContaining("src/shop/cart.ts:1: error: the import a"),
      stderr: "",
    });
  });

  it("is adopted on real code, and then finds a planted violation", () => {
    const { root, run, write } = project({});
    for (const name of ["encoding", "process", "sql", "workers"]) {
      fs.cpSync(`${CHECKOUT}/node_modules/effect/src/${name}`, `${root}/src/${name}`, { recursive: true });
    }
    expect(run("belay init && belay check")).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/4 contracts: 0 violations/),
    });
    write({ "src/workers/planted.ts": '// A comment.\nimport { fragment } from "../sql/Statement.ts";\n' });
    expect(run("cd src/sql && belay check")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("src/workers/planted.ts:2: error: the import fragment"),
    });
  });

  it("checks a change against git, from a project below the top of the repository", () => {
    const { run, sh } = project(Object.fromEntries(Object.entries(bank).map(([name, text]) => [`app/${name}`, text])));
    sh(
      "cd app/src/bank; echo 2 > rates.txt; git mv book.ts moved.ts; git commit -qam two; echo 1 > rates.txt; echo 'export let x;' > new.ts",
    );
    expect(run("cd app && belay check --base HEAD~1 --format github")).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^::error file=app\/src\/bank\/new.ts,line=1::the new export x.*\nChecked/),
    });
  });

  it("writes a large result whole, and keeps its verdict when the reader leaves early", () => {
    const imports = Array.from({ length: 3000 }, (_, n) => `import { n${n} } from "./bank/book.ts";`);
    const { run } = project({ ...bank, "src/a.ts": imports.join("\n") });
    expect(JSON.parse(run("belay check --format json | cat").stdout).violations).toHaveLength(3000);
    expect(run("belay check | head -c 10")).toEqual({ status: 1, stdout: "src/a.ts:1", stderr: "" });
  });

  it("explains a path, and exits with 2 on a broken setting", () => {
    const { run } = project({
      ...bank,
      ".pi/rules/sums.md": markdown('globs: "**/*.txt"', "Check them."),
      ".pi/settings.json": '{"belay":{"gates":{"shel":"off"}}}',
    });
    expect(run("cd src && belay explain bank/rates.txt")).toEqual({
      status: 2,
      stdout: expect.stringMatching(/refused: readonly.*sums/s),
      stderr: expect.stringMatching(/^belay: .pi\/settings.json.*shel/),
    });
  });
});

describe("belay hook claude", () => {
  const event = (cwd: string, tool_name: string, tool_input: object) =>
    JSON.stringify({ hook_event_name: "PreToolUse", cwd, tool_name, tool_input });

  it("judges the text that an edit gives, in the project of the event's cwd", () => {
    const { root, run } = project(bank);
    const multi = (name: string) =>
      event(root, "MultiEdit", {
        file_path: `${root}/src/bank/book.ts`,
        edits: [
          { old_string: "1;\nconst b", new_string: "1;\nconst c" },
          { old_string: "const", new_string: name, replace_all: true },
        ],
      });
    expect(run("cd / && belay hook claude", multi("let"))).toEqual({ status: 0, stdout: "", stderr: "" });
    expect(run("cd / && belay hook claude", multi("export let"))).toEqual({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(/^gate: .*export a .*export c /s),
    });
  });

  it("judges the whole of Codex's apply_patch", () => {
    const { root, run } = project(bank);
    const patch = (...lines: Array<string>) =>
      event(root, "apply_patch", { command: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") });
    const note = ["*** Add File: note.txt", "+hello"];
    expect(run("belay hook claude", patch(...note))).toEqual({ status: 0, stdout: "", stderr: "" });
    const breaches = ["*** Delete File: src/bank/rates.txt", "*** Update File: src/bank/book.ts", "+export let z;"];
    expect(run("belay hook claude", patch(...note, ...breaches))).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^gate: .*rates.txt: readonly.*export z /s),
    });
  });

  it("guards Claude Code's project when the agent has moved out of it", () => {
    const { root, run } = project(bank);
    const input = event(scratchDirectory(), "Bash", { command: `rm ${root}/src/bank/rates.txt` });
    expect(run("CLAUDE_PROJECT_DIR=$PWD belay hook claude", input)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("readonly"),
    });
  });

  describe("when a check fails", () => {
    // Nobody can read a link to itself, whatever their rights.
    const broken = () => {
      const made = project({ "src/bank/rates.txt": "1\n", "src/free.txt": "" });
      fs.symlinkSync("MODULE.md", `${made.root}/src/bank/MODULE.md`);
      return made;
    };

    it.each([
      ["Bash", { command: "rm src/bank/rates.txt" }],
      ["Write", { file_path: "src/bank/rates.txt", content: "2" }],
    ])("blocks %s under a contract, and names a switch that works here", (tool, input) => {
      const { root, run, write } = broken();
      expect(run("belay hook claude", event(root, tool, input))).toEqual({
        status: 2,
        stdout: "",
        stderr: expect.stringMatching(
          /^gate: this call is blocked because it could not be checked: .*MODULE.md.* off with belay.gates.enabled set to false in .pi\/settings.json.\n$/,
        ),
      });
      write({ ".pi/settings.json": '{"belay":{"gates":{"enabled":false}}}' });
      expect(run("belay hook claude", event(root, tool, input))).toEqual({ status: 0, stdout: "", stderr: "" });
    });

    it("warns the user where no contract covers the file, and still asks the other project", () => {
      const { root, run } = broken();
      const input = event(root, "Write", { file_path: "src/app.ts", content: 'import "./bank/rates.txt";' });
      expect(run("belay hook claude", input)).toEqual({
        status: 1,
        stdout: "",
        stderr: expect.stringMatching(/^pi-belay \(gates\): the check failed, and the work goes on .*MODULE.md.*\n$/),
      });
      writeFiles(root, { "RULES.md": markdown("readonly: src/app.ts") });
      const outer = path.join(root, "outer");
      writeFiles(outer, { ".pi/settings.json": '{"belay":{"gates":{"descriptorFileName":"RULES.md"}}}' });
      expect(run(`CLAUDE_PROJECT_DIR=${outer} belay hook claude`, input)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining("readonly"),
      });
    });
  });

  it("exits with 1 on input that it cannot read", () => {
    expect(project({}).run("belay hook claude", "{")).toEqual({
      status: 1,
      stdout: "",
      stderr: expect.stringMatching(/^belay: cannot read the hook's input: /),
    });
  });
});

it("finds every violation in a project that is large enough to be parsed in bulk", () => {
  const names = Array.from({ length: 100 }, (_, index) => `src/user${1000 + index}.ts`);
  const users = names.map((name, index) => [
    name,
    `import * as book from "./bank/book.ts"; // ${"é".repeat(30_000)}\nbook.own${index};\n(book) => book.other;`,
  ]);
  const { status, stdout } = project({ ...bank, ...Object.fromEntries(users) }).run("belay check --format json");
  expect(status).toBe(1);
  expect(JSON.parse(stdout).violations).toMatchObject(
    names.map((file, index) => ({ file, line: 2, name: `own${index}` })),
  );
});
