// Opens a file at a line in the user's editor.
import { spawn } from "node:child_process";
import { once } from "node:events";

/** Most editors take `+12 file`. These take `file:12`, the first kind after a flag. */
const AFTER_GOTO = /(?:^|[/\\])(?:code|code-insiders|codium|cursor|windsurf)(?:\.cmd|\.exe)?["']?(?:\s|$)/;
const WITH_COLON = /(?:^|[/\\])(?:zed|subl|hx|helix)(?:\.exe)?["']?(?:\s|$)/;

/** `lend` gives the editor the terminal while it runs. The result is the cause if it could not be run. */
export async function openInEditor(
  path: string,
  line: number,
  lend: <A>(work: () => Promise<A>) => Promise<A>,
): Promise<string | undefined> {
  const editor = process.env["VISUAL"] || process.env["EDITOR"];
  if (!editor) return "Set $VISUAL or $EDITOR to open a file from here.";
  const place = `${path}:${line}`;
  const args = AFTER_GOTO.test(editor) ? ["--goto", place] : WITH_COLON.test(editor) ? [place] : [`+${line}`, path];
  // As in git, the variable is a shell's command, and the path is never part of its text.
  const [program = editor, ...before] =
    process.platform === "win32" ? editor.split(" ") : ["sh", "-c", `${editor} "$@"`, editor];
  const code = await lend(() =>
    once(spawn(program, [...before, ...args], { stdio: "inherit" }), "close").then(
      ([exit]) => Number(exit),
      () => NaN,
    ),
  );
  return code === 0 ? undefined : `The editor failed: ${editor}`;
}
