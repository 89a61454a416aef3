import { expect, it, onTestFinished } from "vitest";
import { always, filesIn, scoped } from "../services/rules/session.ts";
import { bash, edit, piProject, read, script, write } from "../support/pi.ts";

const GO = ".cursor/rules/go.mdc";
const files = { [GO]: scoped("*.go", "Wrap errors."), "api/AGENTS.md": "No globals.\n", "api/a.go": "package api\n" };

it("sends each channel by its own route, with no extra request and one system prompt", async () => {
  const pi = await piProject({
    ...files,
    "AGENTS.md": "Top note.\n",
    ".pi/rules/tone.md": always("Be brief."),
  }).start();
  const [first] = await pi.run(read("api/a.go"), edit("api/a.go", "api", "web"));
  await pi.run(read("api/a.go"));
  expect(first!.text).toMatch(/^package api\n+rules: what follows applies to api\/a.go/);
  expect(filesIn(pi.seen.system)).toEqual([".pi/rules/tone.md"]);
  expect(filesIn(pi.seen.conversation)).toEqual([GO, "api/AGENTS.md"]);
  expect(pi.requests.map(({ system }) => system)).toEqual(Array(5).fill(pi.seen.system));
  expect(pi.shown).toEqual([]);
  expect(await pi.command("/list-context")).toContain("1 file loaded, and 1 by pi itself");
});

it("repeats nothing after a restart, and sends again what compaction removed", async () => {
  const project = piProject(files);
  const first = await project.start();
  await first.run(read("api/a.go"));
  await first.stop();
  const pi = await project.start({ resume: true });
  await pi.run(read("api/a.go"));
  expect(filesIn(pi.seen.conversation)).toEqual([GO, "api/AGENTS.md"]);
  await pi.compact();
  await pi.run();
  expect(filesIn(pi.seen.conversation)).toEqual([]);
  await pi.run(bash("wc -l api/a.go"));
  expect(filesIn(pi.seen.conversation)).toEqual([GO, "api/AGENTS.md"]);
});

it("sends again what a move in the conversation tree left behind", async () => {
  const pi = await piProject(files).start();
  await pi.run();
  const before = pi.session.sessionManager.getLeafId()!;
  await pi.run(read("api/a.go"));
  await pi.session.navigateTree(before);
  await pi.run(read("api/a.go"));
  expect(filesIn(pi.seen.conversation)).toEqual([GO, "api/AGENTS.md"]);
});

it("does not send again after compaction and a restart, without redeliver", async () => {
  const project = piProject(files);
  const first = await project.start({ settings: { rules: { redeliver: false } } });
  await first.run(read("api/a.go"));
  expect(filesIn(first.seen.conversation)).toEqual([GO, "api/AGENTS.md"]);
  await first.compact();
  await first.stop();
  const pi = await project.start({ resume: true });
  await pi.run(read("api/a.go"));
  expect(filesIn(pi.seen.conversation)).toEqual([]);
});

it("sends the rule for a file that a command made without naming it", async () => {
  const project = piProject(files);
  project.program("generate", "echo package main > made.go");
  const [result] = await (await project.start()).run(bash("generate"));
  expect(filesIn(result!.text)).toEqual([GO]);
});

it("holds writes until the model has seen the rule, even if a script swallows the refusal", async () => {
  const project = piProject({ [GO]: scoped("*.go", "Wrap errors.", "beforeWrite: true") });
  const pi = await project.start({ tools: ["codemode"] });
  const attempt = 'await tools.write({ path: "a.go", content: "early" }).catch(() => {});';
  const [swallowed, retry] = await pi.run(script(`${attempt}${attempt}return "done";`), write("b.go", "late"));
  expect(filesIn(swallowed!.text)).toEqual([GO]);
  expect([retry!.isError, project.text("a.go"), project.text("b.go")]).toEqual([false, undefined, "late"]);
  expect(filesIn(pi.seen.conversation)).toEqual([GO]);
});

it("tells of a broken rule in one line, and picks up the mended file at the next prompt", async () => {
  const project = piProject({ ...files, [GO]: "---\nglobs: *.go\nWrap errors.\n" });
  const pi = await project.start();
  await pi.run();
  expect(pi.shown).toEqual([
    expect.stringContaining(`rules: ${GO}:1: the frontmatter has no closing ---. See /rules.`),
  ]);
  project.write(files);
  const [result] = await pi.run(read("api/a.go"));
  expect(filesIn(result!.text)).toEqual([GO]);
  expect(await pi.command("/rules")).toContain(`${GO} (12 B, delivered)`);
});

it("lists the directory context that came before a restart", async () => {
  const project = piProject(files);
  const first = await project.start();
  await first.run(read("api/a.go"));
  await first.stop();
  const pi = await project.start({ resume: true });
  expect(await pi.command("/list-context")).toMatch(/1 file loaded[^]*api\/AGENTS.md \(11 B\)/);
  await pi.compact();
  expect(await pi.command("/list-context")).toContain("api/AGENTS.md (11 B, no longer in context)");
});

it("leaves out the launch directory's files where pi was told to load none", async () => {
  process.argv.push("--no-context-files");
  onTestFinished(() => void process.argv.pop());
  const pi = await piProject({ ...files, "AGENTS.md": "Top note.\n", "CLAUDE.md": "Other note.\n" }).start();
  await pi.run(read("api/a.go"));
  expect(filesIn(pi.seen.conversation)).toEqual([GO, "api/AGENTS.md"]);
  expect(await pi.command("/list-context")).toContain("CLAUDE.md: pi's context files are switched off");
});
