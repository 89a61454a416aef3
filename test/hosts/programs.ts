// The real Claude Code and opencode, without a screen, in a scratch home. Run this through isolate.ts.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import type { HostName } from "../../src/extension/child/protocol.ts";
import { type Call, ERRAND, type Move, startModel } from "./model.ts";

const { HOSTS_PROGRAMS = "", HOSTS_BELAY = "" } = process.env;
if (HOSTS_PROGRAMS === "" || Object.keys(os.networkInterfaces()).join() !== "lo")
  throw new Error("The hosts run only without a network: use npm run test:hosts.");

export interface Prompt {
  /** With a slash, a command. */
  readonly text?: string;
  readonly errand?: ReadonlyArray<Move>;
  /** It carries on the last conversation. */
  readonly resumes?: boolean;
  readonly model?: string;
  /** Where in the project the host is started. */
  readonly directory?: string;
  readonly onStart?: (pid: number) => void;
}

interface Program {
  readonly file: string;
  args(prompt: Prompt & { text: string }): ReadonlyArray<string>;
  variables(url: string, prompt: Prompt): Record<string, string>;
  read(file: string): Call;
  write(file: string, content: string): Call;
  edit(file: string, from: string, to: string): Call;
  shell(command: string): Call;
  readonly delegate: Call;
}

const on = (...names: Array<string>) => Object.fromEntries(names.map((name) => [name, "1"]));

const PROGRAMS: Record<HostName, Program> = {
  claude: {
    file: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
    // With this model, Claude Code itself lets an unread file be changed.
    args: ({ text, resumes, model = "claude-opus-5-6" }) => [
      ...(resumes ? ["--continue"] : []),
      ...`--model ${model} --permission-mode acceptEdits --allowedTools Bash --output-format stream-json --verbose`.split(
        " ",
      ),
      "--print",
      text,
    ],
    variables: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "none",
      ...on("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER"),
    }),
    read: (file_path) => ({ name: "Read", input: { file_path } }),
    write: (file_path, content) => ({ name: "Write", input: { file_path, content } }),
    edit: (file_path, old_string, new_string) => ({ name: "Edit", input: { file_path, old_string, new_string } }),
    shell: (command) => ({ name: "Bash", input: { command } }),
    delegate: { name: "Agent", input: { description: "Errand", prompt: ERRAND } },
  },
  opencode: {
    file: `opencode-linux-${process.arch}/bin/opencode`,
    args: ({ text, resumes }) => {
      // opencode puts quotes around an argument that has a space.
      const [command = "", ...words] = text.slice(1).split(" ");
      const typed = text.startsWith("/") ? ["--command", command, "--", ...words] : [text];
      return ["run", ...(resumes ? ["--continue"] : []), ...typed];
    },
    variables: (url, { model = "scripted" }) => ({
      ...on(
        ...["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"].map((name) => `OPENCODE_DISABLE_${name}`),
      ),
      npm_config_offline: "true",
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: `local/${model}`,
        provider: {
          local: { npm: "@ai-sdk/anthropic", options: { baseURL: url, apiKey: "none" }, models: { [model]: {} } },
        },
      }),
    }),
    read: (filePath) => ({ name: "read", input: { filePath } }),
    write: (filePath, content) => ({ name: "write", input: { filePath, content } }),
    edit: (filePath, oldString, newString) => ({ name: "edit", input: { filePath, oldString, newString } }),
    shell: (command) => ({ name: "bash", input: { command } }),
    delegate: { name: "task", input: { description: "Errand", prompt: ERRAND, subagent_type: "general" } },
  },
};

/** A repository with these files, and a home, in an empty directory. */
export function placeFor(host: HostName, top: string, files: Record<string, string>) {
  const program = PROGRAMS[host];
  const [home, root] = ["home", "project"].map((name) => path.join(top, name));
  // Neither `belay` nor our Node is on this path.
  const env = { HOME: home, TMPDIR: top, PATH: `${top}/bin:/usr/bin:/bin`, SHELL: "/bin/bash" };
  const at = (name: string) => path.join(root, name);
  const put = (name: string, content: string) => {
    fs.mkdirSync(path.dirname(at(name)), { recursive: true });
    fs.writeFileSync(at(name), content);
  };
  for (const directory of [home, root]) fs.mkdirSync(directory);
  for (const [name, content] of Object.entries(files)) put(name, content);
  execFileSync("git", ["init", "--quiet"], { cwd: root, env });
  const command = path.join(HOSTS_BELAY, "node_modules/.bin/belay");
  const belayIn = (directory: string, ...args: Array<string>) =>
    execFileSync(process.execPath, [command, ...args], { cwd: at(directory), env, encoding: "utf8" });

  return {
    home,
    at,
    put,
    textOf: (name: string) => (fs.existsSync(at(name)) ? fs.readFileSync(at(name), "utf8") : undefined),
    read: (name: string) => program.read(at(name)),
    write: (name: string, content: string) => program.write(at(name), content),
    edit: (name: string, from: string, to: string) => program.edit(at(name), from, to),
    shell: (line: string) => program.shell(line),
    delegate: program.delegate,
    command,
    belayIn,
    belay: (...args: Array<string>) => belayIn(".", ...args),
    /** The pids of `belay serve` in this home. */
    guards: () =>
      fs.readdirSync("/proc").flatMap((pid) => {
        try {
          const [line, variables] = ["cmdline", "environ"].map((name) =>
            fs.readFileSync(`/proc/${pid}/${name}`, "utf8"),
          );
          return line.endsWith(`\0serve\0${host}\0`) && variables.includes(`HOME=${home}\0`) ? [Number(pid)] : [];
        } catch {
          return [];
        }
      }),
    prompt: async (moves: ReadonlyArray<Move>, prompt: Prompt = {}) => {
      const model = await startModel(moves, prompt.errand);
      const cwd = at(prompt.directory ?? ".");
      const child = spawn(
        path.join(HOSTS_PROGRAMS, "node_modules", program.file),
        program.args({ text: "Work.", ...prompt }),
        {
          cwd,
          env: { ...env, PWD: cwd, ...program.variables(model.url, prompt) },
          stdio: ["ignore", "pipe", "pipe"],
          timeout: 240_000,
          killSignal: "SIGKILL",
        },
      );
      if (child.pid !== undefined) prompt.onStart?.(child.pid);
      const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
      model.close();
      return { shown: stdout + stderr, main: model.main, sub: model.sub };
    },
  };
}
