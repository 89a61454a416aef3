// The files by which a host finds pi-belay.
const literal = (value: unknown): string => JSON.stringify(value);

/** The first words of a file that `belay install` may replace. */
export const SIGNATURE = "// Written by `belay install";

/** By path in the mod's folder. It is off until a project's settings switch it on. */
export function modFiles(name: string, project: string, argv: ReadonlyArray<string>): Readonly<Record<string, string>> {
  const manifest = { name, description: `pi-belay's guard for ${project}`, defaultEnabled: false };
  return {
    ".claude-plugin/plugin.json": `${literal(manifest)}\n`,
    "hooks/hooks.json": `${literal({ modules: ["./register.js"] })}\n`,
    "hooks/register.js": `${SIGNATURE} claude\`.
import { registerMod } from "../claude/mod.ts";

export function register(on) {
  registerMod(on, ${literal(name)}, ${literal(argv)});
}
`,
  };
}

/** opencode only logs a plugin that fails to load, so these lines stand in when the package is gone. */
const pluginBody = (url: string, argv: ReadonlyArray<string>): string => `  try {
    return (await import(${literal(url)})).plugin(input, ${literal(argv)});
  } catch (error) {
    const message =
      \`pi-belay: the guard cannot run (\${error.message}), so every call is refused. \` +
      \`Run "belay install opencode" again, or delete \${fileURLToPath(import.meta.url)} to go on without it.\`;
    return {
      "chat.message": async () => void input.client.tui.showToast({ body: { message, variant: "error" } }).catch(() => {}),
      "tool.execute.before": async () => {
        throw new Error(\`\${message} Stop, and tell the user.\`);
      },
    };
  }`;

export function pluginFile(url: string, argv: ReadonlyArray<string>): string {
  return `${SIGNATURE} opencode\`. It names paths of this machine: do not commit it.
import { fileURLToPath } from "node:url";

export const PiBelay = async (input) => {
${pluginBody(url, argv)}
};
`;
}

/**
 * A new worktree lacks the project's plugin, which git does not track. This one lies with the user, and acts only in a
 * worktree whose `.git` file points into `gitDirectory`, while `projectPlugin` is installed.
 */
export function worktreePluginFile(
  url: string,
  argv: ReadonlyArray<string>,
  gitDirectory: string,
  projectPlugin: string,
): string {
  return `${SIGNATURE} opencode\`. It guards the git worktrees of one project.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

function isInWorktree(top) {
  try {
    const pointer = fs.readFileSync(path.join(top, ".git"), "utf8").replace("gitdir:", "").trim();
    return fs.realpathSync(path.resolve(top, pointer, "../..")) === ${literal(gitDirectory)};
  } catch {
    return false;
  }
}

export const PiBelay = async (input) => {
  if (!fs.existsSync(${literal(projectPlugin)}) || !isInWorktree(input.worktree)) return {};
${pluginBody(url, argv)}
};
`;
}
