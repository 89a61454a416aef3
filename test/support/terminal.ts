// pi's terminal UI in tmux, with the scripted model. The benchmark and the README's picture use it too.
import { execFileSync, spawn } from "node:child_process";
import { on, once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import type { ScriptedCall } from "./calls.ts";
import { MODEL, PI, scratchEnvironment } from "./pi-process.ts";

export interface TerminalOptions {
  readonly directory: string;
  /** A scratch directory, which also holds pi's agent directory. */
  readonly home: string;
  readonly extension: string;
  /** What Node runs in place of pi, and a text that shows that it has started. */
  readonly instead?: { readonly args: ReadonlyArray<string>; readonly shows: string };
  readonly size?: readonly [columns: number, rows: number];
  readonly args?: ReadonlyArray<string>;
  readonly env?: Readonly<Record<string, string>>;
}

const PATIENCE_MS = 45_000;
/** A shell tells of the program's end and keeps the pane open. tmux's own `remain-on-exit` often misses that end. */
const SAYS_EXIT = ["sh", "-c", '"$@"; echo "Exited with $?"; exec cat', "sh"];

export async function startTerminal({
  directory,
  home,
  extension,
  size = [80, 24],
  args = [],
  env: more,
  instead,
}: TerminalOptions) {
  const scriptFile = path.join(home, "script.json");
  fs.mkdirSync(path.join(home, ".pi/agent"), { recursive: true });
  const env = { ...scratchEnvironment(home), SCRIPT_FILE: scriptFile, COLORTERM: "truecolor", ...more };
  const server = ["-u", "-f", "/dev/null", "-S", path.join(home, "tmux")];
  const tmux = (...command: Array<string>) => execFileSync("tmux", [...server, ...command], { env, encoding: "utf8" });
  const pi = [process.execPath, ...(instead?.args ?? [PI, "--approve", "-e", extension, ...MODEL, ...args])];
  tmux("new-session", "-d", "-x", String(size[0]), "-y", String(size[1]), "-c", directory, ...SAYS_EXIT, ...pi);
  // In control mode tmux tells of all output, so nothing has to poll.
  const control = spawn("tmux", [...server, "-C", "attach"], { env, stdio: ["pipe", "pipe", "ignore"] });
  control.stdout.setEncoding("utf8").resume();
  const screen = (...flags: Array<string>) => tmux("capture-pane", "-p", ...flags);

  /** Gives the screen once it matches. */
  async function shows(wanted: string | RegExp): Promise<string> {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    for (;;) {
      const now = screen();
      if (typeof wanted === "string" ? now.includes(wanted) : wanted.test(now)) return now;
      if (signal.aborted) throw new Error(`The screen never showed ${wanted}:\n${now}`);
      await once(control.stdout, "data", { signal }).catch(() => undefined);
    }
  }
  async function type(text: string): Promise<void> {
    tmux("send-keys", "-l", text);
    await shows(text.slice(-20));
    tmux("send-keys", "Enter");
  }
  await shows(instead?.shows ?? "script").catch((error) => {
    tmux("kill-server");
    throw error;
  });

  return {
    screen,
    shows,
    type,
    /** A key by tmux's name for it. */
    press(key: string, wanted: string | RegExp): Promise<string> {
      tmux("send-keys", key);
      return shows(wanted);
    },
    /** The milliseconds from a key to the output that holds `text`. */
    async time(key: string, text: string): Promise<number> {
      const [start, signal] = [performance.now(), AbortSignal.timeout(PATIENCE_MS)];
      const output = on(control.stdout, "data", { signal });
      control.stdin.write(`send-keys ${key}\n`);
      let seen = "";
      try {
        for await (const [chunk] of output) {
          // tmux cuts the output into lines of its own, at any byte, and spells the escape of a colour as `\033`.
          const joined = (seen += chunk).replaceAll(/\r?\n%output %\d+ /g, "");
          if (joined.replaceAll(/\\033\[[\d;]*m/g, "").includes(text)) break;
        }
      } catch {
        throw new Error(`${key} never drew ${text}:\n${screen()}`);
      }
      return performance.now() - start;
    },
    run(prompt: string, calls: ReadonlyArray<ScriptedCall>, wanted: string | RegExp): Promise<string> {
      fs.writeFileSync(scriptFile, JSON.stringify(calls.map((call) => [call])));
      return type(prompt).then(() => shows(wanted));
    },
    async stop(): Promise<void> {
      const exited = once(control, "exit");
      tmux("kill-server");
      await exited;
    },
  };
}
