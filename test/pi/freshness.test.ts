import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { expect, it } from "vitest";
import { textOfContent } from "../../src/extension/pi/stored.ts";
import { bash, edit, numberedLines, type Outcome, piProject, read, script, write } from "../support/pi.ts";

const errors = (outcomes: ReadonlyArray<Outcome>) => outcomes.map(({ isError }) => isError);
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

it("one read is enough for any file that fits in it", async () => {
  const files = {
    "crlf.txt": "\uFEFFa\r\nb\r\n",
    "empty.txt": "",
    "latin1.txt": Buffer.from([0x63, 0xe9, 0x0a, 0xff]),
    "footer.txt": "a\n\n[3 more lines in file. Use offset=2 to continue.]",
    "exact.txt": numberedLines(2000),
    "dot.png": Buffer.from(PIXEL, "base64"),
  };
  const pi = await piProject(files).start();
  const names = Object.keys(files);
  const outcomes = await pi.run(
    names.map((name) => read(name)),
    names.map((name) => write(name, "new\n")),
  );
  expect(outcomes.filter(({ isError }) => isError)).toEqual([]);
});

it("following the block's offsets always ends in a write, past a line too long to show", async () => {
  const pi = await piProject({ a: `one\n${"x".repeat(60_000)}\nthree\n` }).start();
  const outcomes = await pi.run(
    read("a"),
    write("a", ""),
    read("a", { offset: 2 }),
    write("a", ""),
    read("a", { offset: 3 }),
    write("a", ""),
  );
  expect([outcomes[1]?.text, outcomes[3]?.text]).toEqual([
    expect.stringContaining("unread: 2-3."),
    expect.stringContaining("unread: 3."),
  ]);
  expect(outcomes[5]?.isError).toBe(false);
});

it("the shell teaches a file by showing all of it or by a here-document", async () => {
  const pi = await piProject({ "d/a": "one\r\ntwo\r\n", b: "b1\nb2\n", c: "c1\nc2\n" }).start();
  const outcomes = await pi.run(
    bash("cd d && cat a ../b; tail -1 ../c; touch ../made"),
    [write("d/a", "x"), write("b", "x"), write("c", "x"), write("made", "x")],
    [bash("cat > e <<'EOF'\nold $x\nEOF"), edit("e", "old", "new")],
  );
  expect(errors(outcomes)).toEqual([false, false, false, true, false, false, false]);
});

it("a script may use what the model knows, and what it learns stays in it", async () => {
  const project = piProject({ a: "one\n", b: "one\n" });
  const pi = await project.start({ tools: ["codemode"] });
  const change = (path: string) =>
    `await tools.edit({ path: "${path}", edits: [{ oldText: "one", newText: "two" }] });`;
  const outcomes = await pi.run(
    read("a"),
    script(`${change("a")} await tools.read({ path: "b" });`),
    script(change("b")),
    write("a", "x"),
  );
  expect(errors(outcomes)).toEqual([false, false, true, true]);
  expect([project.text("a"), project.text("b")]).toEqual(["two\n", "one\n"]);
});

it("a read counts after a restart, and no longer after a move in the tree or a compaction", async () => {
  const project = piProject({ a: "1\n" });
  const first = await project.start();
  await first.runAs("Look", read("a"));
  await first.stop();
  const pi = await project.start({ resume: true });
  expect(errors(await pi.run(write("a", "2\n")))).toEqual([false]);
  await pi.session.navigateTree(pi.session.getUserMessagesForForking()[0]!.entryId);
  expect(errors(await pi.run(write("a", "3\n"), read("a")))).toEqual([true, false]);
  await pi.compact();
  expect((await pi.run(write("a", "3\n")))[0]?.text).toBe(
    "edit-guard: a exists but was not read in this context. Read it, then make the change.",
  );
});

it("a result that another extension prunes no longer counts, and one that it always reshapes does", async () => {
  let mode = "prune";
  const meddler: ExtensionFactory = (api) =>
    void api.on("context", ({ messages }) => {
      for (const message of mode === "prune" ? messages.slice(0, -1) : messages) {
        if (message.role === "toolResult")
          message.content = [
            {
              type: "text",
              text: mode === "prune" ? "(pruned)" : `<result>\n${textOfContent(message.content)}</result>`,
            },
          ];
      }
    });
  const pi = await piProject({ a: "1\n", b: "one\n" }).start({ extensions: [meddler] });
  expect(errors(await pi.run(read("a"), bash("true"), write("a", "2\n")))).toEqual([false, false, true]);
  mode = "reshape";
  expect(errors(await pi.run(read("b"), bash("true"), write("b", "2\n")))).toEqual([false, false, false]);
});

it("a count that happens to equal a file's content is no read", async () => {
  const pi = await piProject({ a: "1\n", b: "1", c: "one\n" }).start();
  const outcomes = await pi.run(
    [bash("wc -l < a"), bash("grep -c . b"), bash('echo "$(cat c)"')],
    ["a", "b", "c"].map((name) => write(name, "2\n")),
  );
  expect(errors(outcomes.slice(3))).toEqual([true, true, false]);
});

it("a read counts when another extension leaves no room in its details, or replaces them", async () => {
  const asList: ExtensionFactory = (api) => void api.on("tool_result", () => ({ details: ["theirs"] }));
  const replacer: ExtensionFactory = (api) =>
    void api.on("message_end", ({ message }) =>
      message.role === "toolResult" ? { message: { ...message, details: {} } } : undefined,
    );
  for (const extension of [asList, replacer]) {
    const pi = await piProject({ a: "1\n", b: "1\n" }).start({ extensions: [extension] });
    expect(errors(await pi.run(read("a"), write("a", "2\n"), read("b")))).toEqual([false, false, false]);
    await pi.compact();
    expect(errors(await pi.run(write("b", "2\n")))).toEqual([true]);
  }
});

it("attached files, shown lines and moves count after a restart, and not after a compaction", async () => {
  const project = piProject({ a: "\uFEFFone\n", b: numberedLines(9), c: numberedLines(9), d: "newer\n" });
  const first = await project.start();
  const attached = (name: string, text: string) => `<file name="${project.path(name)}">\n${text}\n</file>\n`;
  await first.runAs(
    `${attached("a", "one\n")}${attached("d", "older\n")}Look.`,
    bash("sed -n 2,3p b; mv a moved"),
    bash("grep -n 5 c"),
  );
  await first.stop();
  const pi = await project.start({ resume: true });
  const outcomes = await pi.run(
    [write("moved", "x"), edit("b", "line 2", "2"), edit("c", "line 5", "5")],
    [edit("b", "line 5", "5"), write("d", "x")],
  );
  expect(errors(outcomes)).toEqual([false, false, false, true, true]);
  await pi.compact();
  expect(errors(await pi.run(edit("b", "line 3", "3")))).toEqual([true]);
});

it.each(["tool_result", "context"] as const)("lines that another extension masks in %s stay unread", async (event) => {
  const mask = (content: Array<{ type: string; text?: string }>) =>
    content.map(({ text = "" }) => ({ type: "text" as const, text: text.replace("hunter2", "*******") }));
  const masker: ExtensionFactory = (api) => {
    if (event === "tool_result") api.on(event, ({ content }) => ({ content: mask(content) }));
    else
      api.on(event, ({ messages }) => {
        for (const message of messages) if (message.role === "toolResult") message.content = mask(message.content);
      });
  };
  const text = (name: string) => `KEY=hunter2\nPORT=1\n# The settings of ${name}.\n`;
  const project = piProject({ a: text("a"), b: text("b") });
  const first = await project.start({ extensions: [masker] });
  const outcomes = await first.run([read("a"), bash("cat b")], [write("a", ""), write("b", ""), edit("b", "=1", "=2")]);
  expect(errors(outcomes)).toEqual([false, false, true, true, false]);
  expect(outcomes[2].text).toContain("Lines still unread: 1.");
  await first.stop();
  const pi = await project.start({ extensions: [masker], resume: true });
  expect(errors(await pi.run(write("a", "")))).toEqual([true]);
});
