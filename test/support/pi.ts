// Real pi in this process, with the extension and a scripted model.
import fs from "node:fs";
import path from "node:path";
import {
  fauxAssistantMessage,
  fauxProvider,
  fauxToolCall,
  type FauxResponseFactory,
  getCurrentSystemPrompt,
  type JsonObject,
} from "@earendil-works/pi-ai";
import {
  createAgentSession,
  createCodemodeExtension,
  DefaultResourceLoader,
  type ExtensionCommandContextActions,
  type ExtensionFactory,
  type ExtensionUIContext,
  ModelRuntime,
  SessionManager,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { expect, onTestFinished, vi } from "vitest";
import type { ConfigInput } from "../../src/domain/settings/config-input.ts";
import belay from "../../src/extension/index.ts";
import { textOfContent } from "../../src/extension/pi/stored.ts";
import type { Outcome, Step } from "./calls.ts";
import { scratchDirectory, writeFiles } from "./scratch.ts";

export * from "./calls.ts";

export interface PiOptions {
  readonly settings?: ConfigInput;
  readonly env?: Record<string, string>;
  /** Relative to the project. */
  readonly launchDirectory?: string;
  readonly trusted?: boolean;
  /** Tools to switch on beside read, bash, edit and write: `codemode`, `ls`, `grep`. */
  readonly tools?: ReadonlyArray<string>;
  /** Loaded after ours, or before it. */
  readonly extensions?: ReadonlyArray<ExtensionFactory>;
  readonly extensionsBefore?: ReadonlyArray<ExtensionFactory>;
  /** Go on with the latest conversation, as `pi --continue` does. */
  readonly resume?: boolean;
  readonly mode?: "rpc" | "tui";
  /** Where conversations are kept, from the project. */
  readonly sessionDir?: string;
}

/** A scratch project, with a home directory and a `PATH` of its own. */
export function piProject(files: Record<string, string | Uint8Array> = {}) {
  const base = scratchDirectory();
  const [root, home, bin] = [`${base}/project`, `${base}/home`, `${base}/bin`];
  const agentDirectory = `${home}/.pi/agent`;
  for (const directory of [root, agentDirectory, bin]) fs.mkdirSync(directory, { recursive: true });
  writeFiles(root, files);
  const project = {
    base,
    root,
    home,
    bin,
    agentDirectory,
    path: (name: string) => path.resolve(root, name),
    write: (more: Record<string, string | Uint8Array>) => writeFiles(root, more),
    text: (name: string) =>
      fs.existsSync(path.resolve(root, name)) ? fs.readFileSync(path.resolve(root, name), "utf8") : undefined,
    /** Puts a bash script on `PATH`. */
    program: (name: string, body: string) =>
      fs.writeFileSync(`${bin}/${name}`, `#!/bin/bash\n${body}\n`, { mode: 0o755 }),
  };
  return { ...project, start: (options: PiOptions = {}) => startPi(project, options) };
}

async function startPi(
  project: { root: string; home: string; bin: string; agentDirectory: string },
  options: PiOptions,
) {
  const { home, bin, agentDirectory: agentDir } = project;
  const cwd = path.resolve(project.root, options.launchDirectory ?? ".");
  const env = {
    HOME: home,
    PI_CODING_AGENT_DIR: agentDir,
    PATH: `${bin}:${path.dirname(process.execPath)}:/usr/bin:/bin`,
    ...options.env,
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  if (options.settings) fs.writeFileSync(`${agentDir}/settings.json`, JSON.stringify({ belay: options.settings }));

  const faux = fauxProvider({
    models: [{ id: "script", contextWindow: 10_000_000, input: ["text", "image"] }],
    tokenSize: { min: 5000, max: 5000 },
  });
  const modelRuntime = await ModelRuntime.create({ authPath: `${agentDir}/auth.json`, modelsPath: null });
  modelRuntime.registerNativeProvider(faux.provider);
  const defaultTools = (options.tools ?? []).map((tool) => `+${tool}`);
  const settingsManager = SettingsManager.inMemory(
    {
      compaction: { keepRecentTokens: 1 },
      retry: { enabled: false },
      ...(defaultTools.length > 0 && { defaultTools }),
    },
    { projectTrusted: options.trusted ?? true },
  );
  const codemode = options.tools?.includes("codemode") ? [createCodemodeExtension()] : [];
  const extensionFactories = [...(options.extensionsBefore ?? []), belay, ...(options.extensions ?? []), ...codemode];
  const resourceLoader = new DefaultResourceLoader({ cwd, agentDir, settingsManager, extensionFactories });
  await resourceLoader.reload();
  const sessions = path.resolve(project.root, options.sessionDir ?? `${agentDir}/sessions`);
  const sessionManager = options.resume
    ? SessionManager.continueRecent(cwd, sessions)
    : SessionManager.create(cwd, sessions);
  const { session } = await createAgentSession({
    cwd,
    agentDir,
    modelRuntime,
    model: faux.getModel(),
    settingsManager,
    resourceLoader,
    sessionManager,
  });

  const faults: Array<string> = [];
  let [callsSoFar, isStopped] = [0, false];
  const pi = {
    session,
    /** Every notice, dialog and widget so far. */
    shown: [] as Array<string>,
    status: new Map<string, string | undefined>(),
    /** The user's answer to every question. `signal` takes the question off the screen. */
    confirms: true as boolean | ((signal: AbortSignal | undefined) => Promise<boolean>),
    /** The place of the option that the user picks from every list. `undefined` is Escape. */
    picks: 0 as number | undefined,
    /** What the model was sent, request by request. */
    requests: [] as Array<{ system: string; conversation: string }>,
    get seen() {
      return pi.requests.at(-1)!;
    },
    run: (...steps: Array<Step>) => pi.runAs("Go on.", ...steps),
    /** One prompt. Gives the result of each call that was made, in order. */
    async runAs(prompt: string, ...steps: Array<Step | "answer">): Promise<Array<Outcome>> {
      const left = [...steps];
      const answer: FauxResponseFactory = async ({ messages }, streamOptions) => {
        if (streamOptions?.signal?.aborted) return fauxAssistantMessage("");
        const conversation = messages
          .flatMap((message) => (message.role === "system" ? [] : textOfContent(message.content)))
          .join("\n");
        pi.requests.push({ system: getCurrentSystemPrompt(messages), conversation });
        let step = left.shift();
        for (; typeof step === "function"; step = left.shift()) {
          await Promise.resolve()
            .then(step)
            .catch((error) => faults.push(String(error)));
        }
        faux.appendResponses([answer]);
        if (step === undefined || step === "answer") return fauxAssistantMessage("Done.");
        // Tests write only JSON into a call.
        const calls = [step]
          .flat()
          .map(({ tool, input }) => fauxToolCall(tool, input as JsonObject, { id: `call-${++callsSoFar}` }));
        return fauxAssistantMessage(calls, { stopReason: "toolUse" });
      };
      faux.setResponses([answer]);
      const outcomes: Array<Outcome> = [];
      const unsubscribe = session.subscribe((event) => {
        if (event.type !== "message_end" || event.message.role !== "toolResult") return;
        outcomes.push({ isError: event.message.isError, text: textOfContent(event.message.content) });
      });
      await session.prompt(prompt);
      await session.waitForIdle();
      unsubscribe();
      expect(faults).toEqual([]);
      return outcomes;
    },
    /** Types a slash command, and gives what it showed. */
    async command(text: string) {
      const first = pi.shown.length;
      await session.prompt(text);
      expect(faults).toEqual([]);
      return pi.shown.slice(first).join("\n");
    },
    /** Takes all that was said so far out of the model's context. */
    async compact() {
      await pi.runAs("Some more words. ".repeat(100));
      faux.setResponses([fauxAssistantMessage("A summary."), fauxAssistantMessage("A summary.")]);
      await session.compact();
    },
    async stop() {
      if (isStopped) return;
      isStopped = true;
      await session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
      session.dispose();
    },
  };
  const ui: Partial<ExtensionUIContext> = {
    notify: (text) => void pi.shown.push(text),
    setStatus: (key, text) => void pi.status.set(key, text),
    setWidget: (_, lines) => {
      if (Array.isArray(lines)) pi.shown.push(lines.join("\n"));
    },
    select: async (title, choices) => {
      pi.shown.push([title, ...choices].join("\n"));
      return pi.picks === undefined ? undefined : choices[pi.picks];
    },
    confirm: async (title, message, dialog) => {
      pi.shown.push(`${title}\n${message}`);
      return typeof pi.confirms === "function" ? pi.confirms(dialog?.signal) : pi.confirms;
    },
  };
  const actions: Partial<ExtensionCommandContextActions> = {
    waitForIdle: () => session.waitForIdle(),
    navigateTree: (target) => session.navigateTree(target),
  };
  onTestFinished(async () => {
    await pi.stop();
    vi.unstubAllEnvs();
  });
  await session.bindExtensions({
    mode: options.mode ?? "rpc",
    // Only what the extension uses is given.
    uiContext: ui as ExtensionUIContext,
    commandContextActions: actions as ExtensionCommandContextActions,
    onError: ({ event, error }) => void faults.push(`${event}: ${error}`),
  });
  return pi;
}
