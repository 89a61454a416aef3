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

/** opencode only logs a plugin that fails to load, so this one stands in when the package is gone. */
export function pluginFile(url: string, argv: ReadonlyArray<string>): string {
  return `${SIGNATURE} opencode\`. It names paths of this machine: do not commit it.
export const PiBelay = async (input) => {
  try {
    return (await import(${literal(url)})).plugin(input, ${literal(argv)});
  } catch (error) {
    const message =
      \`pi-belay: the guard cannot run (\${error.message}), so every call is refused. \` +
      'Run "belay install opencode" again, or delete .opencode/plugins/pi-belay.js to go on without it.';
    return {
      "chat.message": async () => void input.client.tui.showToast({ body: { message, variant: "error" } }).catch(() => {}),
      "tool.execute.before": async () => {
        throw new Error(\`\${message} Stop, and tell the user.\`);
      },
    };
  }
};
`;
}
