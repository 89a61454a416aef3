// A model on loopback that follows a script, in Anthropic's streaming format.
import http from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface Call {
  readonly name: string;
  readonly input: object;
}
/** A function runs when its request comes, and may act as the user meanwhile. Without calls, the model is done. */
export type Move = Call | ReadonlyArray<Call> | (() => Move | void | Promise<Move | void>);

export interface Heard {
  readonly at: number;
  /** The whole request. */
  readonly all: string;
  /** What has been added since the model's last answer. */
  readonly news: string;
}

/** The prompt that makes an agent follow the subagent's script. */
export const ERRAND = "Run the errand.";

interface Body {
  readonly model: string;
  readonly tools?: ReadonlyArray<unknown>;
  readonly messages: ReadonlyArray<{ readonly role: string }>;
}

async function callsOf(move: Move | void): Promise<ReadonlyArray<Call>> {
  return typeof move === "function" ? callsOf(await move()) : move ? [move].flat() : [];
}

function stream(model: string, calls: ReadonlyArray<Call>): string {
  const events: Array<string> = [];
  const add = (type: string, fields = {}) =>
    events.push(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}`);
  const block = (index: number, content_block: object, delta: object) => {
    add("content_block_start", { index, content_block });
    add("content_block_delta", { index, delta });
    add("content_block_stop", { index });
  };
  const usage = { input_tokens: 1, output_tokens: 1 };
  add("message_start", { message: { id: crypto.randomUUID(), role: "assistant", model, content: [], usage } });
  calls.forEach(({ name, input }, index) =>
    block(
      index,
      { type: "tool_use", id: `toolu_${crypto.randomUUID().slice(0, 8)}`, name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(input) },
    ),
  );
  if (calls.length === 0) block(0, { type: "text", text: "" }, { type: "text_delta", text: "Finished." });
  add("message_delta", { delta: { stop_reason: calls.length === 0 ? "end_turn" : "tool_use" }, usage });
  add("message_stop");
  return `${events.join("\n\n")}\n\n`;
}

/** `main[n + 1]` has heard the outcome of the n-th move. */
export async function startModel(moves: ReadonlyArray<Move>, errand: ReadonlyArray<Move> = []) {
  const main: Array<Heard> = [];
  const sub: Array<Heard> = [];
  const server = http.createServer(async (request, response) => {
    if (!/\/messages(?:\?|$)/.test(request.url ?? "")) return void response.writeHead(404).end();
    const body = (await json(request)) as Body;
    const { messages } = body;
    const [heard, script] = JSON.stringify(messages[0]).includes(ERRAND) ? [sub, errand] : [main, moves];
    const news = JSON.stringify(messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1));
    // A request without tools is for a title or a summary.
    const move = body.tools?.length
      ? script[heard.push({ at: performance.now(), all: JSON.stringify(body), news }) - 1]
      : [];
    const text = stream(body.model, await callsOf(move));
    response.writeHead(200, { "content-type": "text/event-stream" }).end(text);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, main, sub, close: () => server.close().closeAllConnections() };
}
