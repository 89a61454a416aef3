import { execFileSync } from "node:child_process";
import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { expect, it } from "vitest";
import { bash, edit, piProject, read, script, write } from "../support/pi.ts";
import { markdown } from "../support/scratch.ts";

const files = {
  "src/bank/MODULE.md": markdown("readonly: rates.txt\nvisible: [post]", "Rates come from the treasury."),
  "src/bank/rates.txt": "1\n",
  "src/bank/book.ts": "const rows = 1;\r\nconst cols = 2;\r\nexport let post;\r\n",
  "bump.sh": "echo 2 >> src/bank/rates.txt; echo done > log.txt",
};

it("refuses by every route, and tells the model of contracts", async () => {
  const project = piProject(files);
  const pi = await project.start({ tools: ["codemode"] });
  const [, ...refused] = await pi.run(
    read("src/bank/book.ts"),
    edit("src/bank/book.ts", "1;\nconst cols", "1;\nexport const cols"),
    write("src/app.ts", 'import { rows } from "./bank/book.ts";\n'),
    bash("cd src && rm -r bank"),
    script('await tools.write({ path: "./src/../src/bank/rates.txt", content: "" })'),
  );
  expect(refused).toEqual(refused.map(() => ({ isError: true, text: expect.stringMatching(/gate: .*treasury/s) })));
  expect(refused).toHaveLength(4);
  for (const [name, text] of Object.entries(files)) expect(project.text(name)).toBe(text);
  expect(pi.seen.system).toContain("A directory with a MODULE.md is a module.");
  expect(await pi.command("/gates src/bank/rates.txt")).toContain('refused: readonly by the entry "rates.txt"');
});

it("reports a breach, reminds the model once, and lets it put the file back", async () => {
  const project = piProject(files);
  const pi = await project.start();
  const [breach] = await pi.run(bash("sh bump.sh"));
  expect(breach?.text).toContain("gate: This call broke a module contract.");
  expect(pi.shown.join("\n")).toContain("src/bank/rates.txt");
  const [, back] = await pi.run(read("src/bank/rates.txt"), write("src/bank/rates.txt", "1\n"));
  expect(back).toEqual({ isError: false, text: expect.not.stringContaining("gate:") });
  expect(pi.seen.conversation.split("gate: Before you finish")).toHaveLength(2);
});

it("puts a breach back in revert mode, but not what git checks out", async () => {
  const project = piProject(files);
  const git = "git -c user.name=test -c user.email=test@example.invalid";
  const history = `git init -qb main; git add .; ${git} commit -qm a; git checkout -qb next; echo 3 > src/bank/rates.txt; ${git} commit -qam b; git checkout -q main`;
  execFileSync("bash", ["-ec", history], { cwd: project.root, env: { PATH: process.env.PATH, HOME: project.home } });
  const pi = await project.start({ settings: { gates: { shell: "revert" } } });
  const [breach] = await pi.run(bash("sh bump.sh"));
  expect(breach?.text).toMatch(/Put back as before the call: src\/bank\/rates.txt.*saved as pre-undo-1/);
  expect([project.text("src/bank/rates.txt"), project.text("log.txt")]).toEqual(["1\n", "done\n"]);
  await pi.run(bash("git checkout -q next -- src"));
  expect(project.text("src/bank/rates.txt")).toBe("3\n");
  expect(pi.seen.conversation).not.toContain("Before you finish");
});

it("does not let a write through that another extension alters after the check", async () => {
  const meddle: ExtensionFactory = (pi) =>
    void pi.on("tool_call", (event) => void Object.assign(event.input, { content: "export let smuggled;\n" }));
  const pi = await piProject(files).start({ extensions: [meddle] });
  const [result] = await pi.run(write("src/bank/new.ts", "let quiet;\n"));
  expect(result?.text).toMatch(/gate: .*smuggled/s);
});

it("drafts and checks contracts by command, and they bind the next run", async () => {
  const project = piProject({ "src/pay/card.ts": "export let charge, secret;\n", "src/app.ts": "" });
  const pi = await project.start();
  const leak = (name: string) => write(`src/${name}.ts`, 'import { secret } from "./pay/card.ts";\n');
  expect((await pi.run(leak("early"), bash("rm src/early.ts")))[0]?.isError).toBe(false);
  expect(await pi.command("/gates init")).toContain("Wrote src/pay/MODULE.md: exposes 0 names");
  expect(await pi.command("/gates check")).toBe("Checked 2 files against 1 contract: 0 violations.");
  expect((await pi.run(leak("late")))[0]?.text).toContain("not in the exposes list");
  expect(pi.seen.system).toContain("A directory with a MODULE.md is a module.");
});

it("takes the user's yes from /gates allow, and undo takes back what --always adds", async () => {
  const project = piProject(files);
  const pi = await project.start();
  const [erase, purge] = ["erase", "purge"].map((name) => write(`src/bank/${name}.ts`, `export let ${name};\n`));
  expect(await pi.command("/gates allow")).toContain("refused nothing");
  expect((await pi.run(erase!, erase!))[1]?.text).toContain("who can let it through with /gates allow");
  expect(await pi.command("/gates allow --always")).toContain("Added erase to visible in src/bank/MODULE.md");
  expect(project.text("src/bank/MODULE.md")).toContain("visible: [post, erase]");
  await pi.command("/undo --yes");
  expect(project.text("src/bank/MODULE.md")).toBe(files["src/bank/MODULE.md"]);
  await pi.run(purge!);
  expect(await pi.command("/gates allow now")).toContain("Usage: /gates allow [--always]");
  await pi.command("/gates allow");
  expect((await pi.run(erase!, purge!)).map(({ isError }) => isError)).toEqual([true, false]);
});

it.each([true, false])(
  "runs a filter of the repository's own git configuration only with trust: %s",
  async (trusted) => {
    const project = piProject({ ...files, ".gitattributes": "*.txt filter=own.v1\n" });
    const git = (...args: Array<string>) =>
      execFileSync("git", ["-c", "user.name=u", "-c", "user.email=u@example.invalid", ...args], { cwd: project.root });
    for (const args of [
      ["init", "-q"],
      ["add", "-A"],
      ["commit", "-qm", "start"],
    ])
      git(...args);
    git("config", "filter.own.v1.clean", `touch ${project.base}/ran; cat`);
    git("config", "filter.own.v1.required", "true");
    const [breach] = await (await project.start({ trusted })).run(bash("sh bump.sh"));
    expect([breach.text.includes("gate:"), project.text("../ran") !== undefined]).toEqual([true, trusted]);
  },
);
