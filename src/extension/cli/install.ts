// `belay install` and `belay uninstall`, for the project in the working directory.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import * as Result from "effect/Result";
import { withMod } from "../claude/settings.ts";
import { modFiles, pluginFile, SIGNATURE, worktreePluginFile } from "./installed.ts";
import type { HostName } from "../child/protocol.ts";
import { encodingOf, messageOf, printable } from "../../domain/index.ts";
import { EXIT, type Printout } from "./terminal.ts";

const SETTINGS = ".claude/settings.local.json";
const PLUGIN = ".opencode/plugins/pi-belay.js";

/** The hosts run these files as they are, so the package ships their source. */
const shipped = (path: string): URL => new URL(`src/extension/${path}`, import.meta.resolve("pi-belay/package.json"));

/** Windows PowerShell saves UTF-16, which Claude Code reads. It does not read the other byte order. */
const savedAs = (bytes: Buffer): "utf-16le" | "utf-8" => (encodingOf(bytes) === "utf-16le" ? "utf-16le" : "utf-8");

function read(path: string): string | undefined {
  if (!fs.existsSync(path)) return undefined;
  if (!fs.statSync(path).isFile()) throw new Error(`${path} is not a file. Nothing is changed.`);
  const bytes = fs.readFileSync(path);
  const encoding = savedAs(bytes);
  const text = bytes.toString(encoding);
  if (Buffer.from(text, encoding).equals(bytes)) return text;
  throw new Error(`${path} is not saved as UTF-8. Nothing is changed.`);
}

/** A host that is running must never read half a file. The file keeps its encoding and mode, and a link stays one. */
function write(path: string, text: string): void {
  fs.mkdirSync(dirname(path), { recursive: true });
  // This makes the file that a link names, and fails on one that the user has protected.
  const encoding = savedAs(fs.readFileSync(path, { flag: "a+" }));
  const target = fs.realpathSync(path);
  const temporary = `${target}.${process.pid}.tmp`;
  fs.copyFileSync(target, temporary);
  fs.writeFileSync(temporary, encoding === "utf-8" ? text : text.replace(/^\uFEFF?/, "\uFEFF"), encoding);
  fs.renameSync(temporary, target);
}

/** Removes a path, and then up to `folders` of the folders above it, as long as they are empty. */
function remove(path: string, folders: number): void {
  fs.rmSync(path, { recursive: true });
  const folder = dirname(path);
  if (folders > 0 && fs.lstatSync(folder).isDirectory() && fs.readdirSync(folder).length === 0)
    remove(folder, folders - 1);
}

const nameOfProject = (): string => `pi-belay-${createHash("sha256").update(process.cwd()).digest("hex").slice(0, 8)}`;

/** Claude Code loads no mod from a project that it has not been told to trust, so each project's lies with the user. */
function modOfProject(): { readonly name: string; readonly folder: string } {
  const name = nameOfProject();
  return { name, folder: join(process.env["CLAUDE_CONFIG_DIR"] || join(homedir(), ".claude"), "skills", name) };
}

function settingsWith(mod: string | undefined): string | undefined {
  const edited = withMod(read(SETTINGS), mod);
  return Result.getOrThrowWith(edited, (cause) => new Error(`${SETTINGS}: ${cause}. Nothing is changed.`));
}

function installClaude(argv: ReadonlyArray<string>): ReadonlyArray<string> {
  const { name, folder } = modOfProject();
  const settings = settingsWith(name) ?? "";
  const copies = ["child/client.ts", "claude/mod.ts"].map(
    (path) => [path, fs.readFileSync(shipped(path), "utf8")] as const,
  );
  for (const [path, text] of [...copies, ...Object.entries(modFiles(name, process.cwd(), argv))])
    write(join(folder, path), text);
  write(SETTINGS, settings);
  return [
    `Wrote ${folder}: the mod, which is off in other projects.`,
    `Wrote ${SETTINGS}: it switches the mod on, and warns if that has not loaded.`,
    "Do not commit it: the mod is on this machine only. Claude Code is guarded here from its next start.",
  ];
}

function uninstallClaude(): ReadonlyArray<string> {
  const { folder } = modOfProject();
  const settings = settingsWith(undefined);
  const done: Array<string> = [];
  if (settings !== read(SETTINGS)) {
    if (settings === undefined && !fs.lstatSync(SETTINGS).isSymbolicLink()) remove(SETTINGS, 1);
    else write(SETTINGS, settings ?? "{}\n");
    done.push(fs.existsSync(SETTINGS) ? `Took pi-belay out of ${SETTINGS}.` : `Removed ${SETTINGS}.`);
  }
  if (!fs.existsSync(folder)) return done;
  remove(folder, 2);
  return [...done, `Removed ${folder}.`];
}

const worktreePlugin = (): string =>
  join(process.env["XDG_CONFIG_HOME"] || join(homedir(), ".config"), "opencode/plugins", `${nameOfProject()}.js`);

/** The `.git` that all worktrees of the project share. A project without one may get it later. */
function sharedGitDirectory(): string {
  const { status, stdout } = spawnSync("git", ["rev-parse", "--git-common-dir"], { encoding: "utf8" });
  return status === 0 ? fs.realpathSync(stdout.trim()) : join(fs.realpathSync("."), ".git");
}

function installOpencode(argv: ReadonlyArray<string>): ReadonlyArray<string> {
  if (read(PLUGIN)?.startsWith(SIGNATURE) === false)
    throw new Error(`${PLUGIN} was not written by belay install. Nothing is changed.`);
  const { href } = shipped("opencode/plugin.ts");
  write(worktreePlugin(), worktreePluginFile(href, argv, sharedGitDirectory(), resolve(PLUGIN)));
  write(PLUGIN, pluginFile(href, argv));
  return [
    `Wrote ${worktreePlugin()}: it guards this project's git worktrees, and nothing else.`,
    `Wrote ${PLUGIN}.`,
    "Do not commit it: it names paths of this machine. opencode is guarded here from its next start.",
  ];
}

function uninstallOpencode(): ReadonlyArray<string> {
  const ours = [PLUGIN, worktreePlugin()].filter((path) => read(path)?.startsWith(SIGNATURE) === true);
  for (const path of ours) remove(path, path === PLUGIN ? 2 : 3);
  return ours.map((path) => `Removed ${path}.`);
}

function reported(work: () => ReadonlyArray<string>): Printout {
  return Result.match(Result.try(work), {
    onSuccess: (lines) => ({ code: EXIT.done, stdout: printable(lines.join("\n")) }),
    onFailure: (error) => ({ code: EXIT.failed, stderr: `belay: ${printable(messageOf(error))}` }),
  });
}

/** `command` is the file of the `belay` command. The host gets this very Node, since `PATH` may have another or none. */
export function install(host: HostName, command: URL): Printout {
  const argv = [process.execPath, fileURLToPath(command), "serve", host];
  return reported(() => ({ claude: installClaude, opencode: installOpencode })[host](argv));
}

export function uninstall(host: HostName | undefined): Printout {
  return reported(() => {
    const done = [...(host === "opencode" ? [] : uninstallClaude()), ...(host === "claude" ? [] : uninstallOpencode())];
    return done.length === 0 ? ["Nothing is installed in this directory."] : done;
  });
}
