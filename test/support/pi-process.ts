// Real pi as a process of its own, in RPC mode, with the scripted model. The demo and the benchmark use it too.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import type { Outcome, ScriptedCall } from "./calls.ts";

export const CHECKOUT = path.resolve(import.meta.dirname, "../..");
export const PI = path.join(CHECKOUT, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");
export const MODEL = ["-e", path.join(import.meta.dirname, "scripted-model.ts"), "--model", "faux/script"];

/** A string is a shell command that the user runs between two messages. */
export type ProcessStep = ScriptedCall | ReadonlyArray<ScriptedCall> | string;

export interface ProcessOptions {
  readonly directory: string;
  /** A scratch directory, which also holds pi's agent directory. */
  readonly home: string;
  /** Packages or files to load. */
  readonly extensions: ReadonlyArray<string>;
  readonly env?: Readonly<Record<string, string>>;
  readonly args?: ReadonlyArray<string>;
  readonly withoutModel?: boolean;
}

/** The fields that we read of pi's events. */
interface PiEvent {
  readonly type: string;
  readonly success?: boolean;
  readonly error?: string;
  readonly data?: { readonly commands?: ReadonlyArray<{ name: string }> };
  readonly id?: string;
  readonly method?: string;
  readonly title?: string;
  readonly widgetLines?: ReadonlyArray<string>;
  readonly message?: string | { role: string; isError: boolean; content: string | Array<{ text?: string }> };
}

export function scratchEnvironment(home: string): Record<string, string> {
  const PATH = [path.dirname(process.execPath), process.env["PATH"]].join(path.delimiter);
  return {
    PATH,
    HOME: home,
    USERPROFILE: home,
    PI_CODING_AGENT_DIR: path.join(home, ".pi/agent"),
    PI_OFFLINE: "1",
    LANG: "C.UTF-8",
  };
}

export async function startPiProcess({ directory, home, extensions, env, args = [], withoutModel }: ProcessOptions) {
  const scriptFile = path.join(home, "script.json");
  fs.mkdirSync(path.join(home, ".pi/agent"), { recursive: true });
  const flags = [
    "--mode",
    "rpc",
    "--approve",
    ...extensions.flatMap((source) => ["-e", source]),
    ...(withoutModel ? [] : MODEL),
    ...args,
  ];
  const child = spawn(process.execPath, [PI, ...flags], {
    cwd: directory,
    env: { ...scratchEnvironment(home), SCRIPT_FILE: scriptFile, ...env },
  });
  const events = new EventEmitter();
  const shown: Array<string> = [];
  let [outcomes, errors, unfinished] = [new Array<Outcome>(), "", ""];
  const send = (message: object) => child.stdin.write(`${JSON.stringify(message)}\n`);
  const exited = once(child, "exit");
  child.on("exit", () => events.listenerCount("error") > 0 && events.emit("error", new Error(`pi exited: ${errors}`)));
  child.stderr.on("data", (data) => (errors += data));

  const receive = (event: PiEvent) => {
    const { type, message } = event;
    if (type === "extension_error") events.emit("error", new Error(`an extension threw: ${event.error}`));
    else if (type === "extension_ui_request") {
      const text = [event.title, typeof message === "string" && message, ...(event.widgetLines ?? [])]
        .filter(Boolean)
        .join("\n");
      if (text !== "") shown.push(text);
      if (event.method === "confirm") send({ type: "extension_ui_response", id: event.id, confirmed: true });
    } else if (
      type === "message_end" &&
      typeof message === "object" &&
      message.role === "toolResult" &&
      Array.isArray(message.content)
    ) {
      outcomes.push({ isError: message.isError, text: message.content.map(({ text }) => text).join("\n") });
    } else events.emit(type, event);
  };
  child.stdout.setEncoding("utf8").on("data", (data: string) => {
    const lines = data.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("{")) receive(JSON.parse(line));
  });

  const request = async (type: string, fields: object = {}) => {
    const answered = once(events, "response");
    send({ type, ...fields });
    const [response]: Array<PiEvent> = await answered;
    if (response?.success !== true) throw new Error(`${type} failed: ${response?.error}`);
    return response.data;
  };
  await request("get_state");

  return {
    /** Every notice, dialog and widget so far. Each question is answered with yes. */
    shown,
    commandNames: async () => (await request("get_commands"))?.commands?.map(({ name }) => name),
    async run(prompt: string, steps: ReadonlyArray<ProcessStep>): Promise<Array<Outcome>> {
      fs.writeFileSync(
        scriptFile,
        JSON.stringify(steps.map((step) => (typeof step === "string" ? step : [step].flat()))),
      );
      outcomes = [];
      await Promise.all([once(events, "agent_settled"), request("prompt", { message: prompt })]);
      return outcomes;
    },
    /** For each message of the latest run, the milliseconds from its end to the next request. */
    times: (): Array<number> => JSON.parse(fs.readFileSync(`${scriptFile}.times`, "utf8")),
    async command(text: string): Promise<string> {
      const first = shown.length;
      await request("prompt", { message: text });
      return shown.slice(first).join("\n");
    },
    async stop(): Promise<void> {
      child.stdin.end();
      await exited;
    },
  };
}

export type PiProcess = Awaited<ReturnType<typeof startPiProcess>>;
