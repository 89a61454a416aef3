// The host's end of the pipes, against a child whose every piece the test decides.
import { EventEmitter, on } from "node:events";
import { expect, it } from "vitest";
import type { HostStep, ToChild } from "../../src/extension/child/protocol.ts";
import { GuardClient, type Piece, type RequestIO } from "../../src/extension/child/client.ts";

const BEFORE: HostStep = { step: "before", call: { id: "1", tool: "Bash", input: {} } };
const AFTER: HostStep = { step: "after", id: "1", result: { text: "", isError: false } };
const NODE_SAYS = "node:internal/errors:1\n  throw new Error(`a: b`);\n  ^\n\nError: no module\n    at main\n";
const out = (...messages: Array<object>): Piece => ({
  stream: "stdout",
  text: messages.map((message) => `${JSON.stringify(message)}\n`).join(""),
});

function wired(reply: (message: ToChild) => ReadonlyArray<Piece>, more: Partial<RequestIO<unknown>> = {}) {
  const warnings: Array<string> = [];
  const sent: Array<ToChild> = [];
  const side: RequestIO<{ events: EventEmitter; pieces: AsyncIterator<Array<Piece>> }> = {
    read: async ({ pieces }) => (await pieces.next()).value[0],
    send: async ({ events }, text) => {
      sent.push(JSON.parse(text));
      for (const piece of reply(JSON.parse(text))) events.emit("piece", piece);
    },
    close: async () => {},
    warn: (text) => warnings.push(text),
    ...more,
    open: async () => {
      const events = new EventEmitter();
      return { events, pieces: on(events, "piece") };
    },
  };
  const guard = new GuardClient("claude");
  return { warnings, sent, ask: (step: HostStep) => guard.ask(side, { conversation: "c", root: "/" }, step) };
}

it("gives each of two requests its own answer, however the output is cut", async () => {
  const text = `noise\n{"warning":"é"}\n{"request":2,"answer":{"text":"b"}}\n{"request":1,"answer":{"text":"a"}}\n`;
  const pieces = Array.from(text, (letter): Piece => ({ stream: "stdout", text: letter }));
  const { ask, warnings } = wired(({ request }) => (request === 2 ? pieces : []));
  expect(await Promise.all([ask(BEFORE), ask(BEFORE)])).toEqual([{ text: "a" }, { text: "b" }]);
  expect(warnings).toEqual(["é"]);
});

it("passes on the user's choice, or says that it came after the child had given up", async () => {
  const question = { request: 1, question: "May it?", options: ["No", "Yes"] };
  const answering = wired(
    (message) => [out("choice" in message ? { request: 1, answer: { text: message.choice } } : question)],
    { choose: async () => "Yes" },
  );
  expect(await answering.ask(BEFORE)).toEqual({ text: "Yes" });
  expect(answering.warnings).toEqual([]);

  const [choice, warning] = [Promise.withResolvers<string>(), Promise.withResolvers<string>()];
  const away = wired(() => [out(question, { request: 1, answer: { refusal: "No." } })], {
    choose: () => choice.promise,
    warn: warning.resolve,
  });
  expect(await away.ask(BEFORE)).toEqual({ refusal: "No." });
  choice.resolve("Yes");
  expect(await warning.promise).toContain("has changed nothing");
  expect(away.sent).toHaveLength(1);
});

it("starts a dead child again, and tells the user and the model once", async () => {
  const { ask, warnings } = wired(({ request }) => [
    request === 2 ? { ended: "SIGKILL" } : out({ request, answer: {} }),
  ]);
  await ask(BEFORE);
  expect(await Promise.all([ask(BEFORE), ask(BEFORE)])).toEqual([{}, {}]);
  expect(warnings).toEqual([expect.stringContaining("had died (SIGKILL)")]);
  expect([await ask(AFTER), await ask(AFTER)]).toEqual([{ text: expect.stringContaining("Tell the user") }, {}]);
});

it("does not repeat an undo during which the child died", async () => {
  const { ask, sent } = wired(({ request }) => [request === 2 ? { ended: "SIGKILL" } : out({ request, answer: {} })]);
  await ask(BEFORE);
  const { text } = await ask({ step: "command", name: "belay-undo", text: "", past: { kept: [], answeredAt: 0 } });
  expect(text).toContain("may not have run");
  expect(sent).toHaveLength(2);
});

it.each([
  [[{ stream: "stderr", text: NODE_SAYS }, { ended: "exit code 1" }], "exit code 1: Error: no module"],
  [[out({ request: 1, failure: "broken" })], "broken"],
] as const)("refuses a call that the child cannot judge, with the cause", async (pieces, cause) => {
  const { ask, warnings } = wired(() => pieces);
  expect((await ask(BEFORE)).refusal).toContain(`(${cause})`);
  expect(warnings).toEqual([expect.stringContaining(`(${cause})`)]);
});

it("takes the user's interruption for no death", async () => {
  const { ask, warnings } = wired(() => [], { read: () => Promise.reject(new Error("cut")), isCancelled: () => true });
  expect(await ask(BEFORE)).toEqual({ refusal: "Interrupted." });
  expect(warnings).toEqual([]);
});
