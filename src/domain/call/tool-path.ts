import { resolve } from "../paths/paths.ts";

export interface ToolSurroundings {
  readonly launchDirectory: string;
  readonly home: string;
  readonly platform: string;
}

function fromFileUrl(url: string, isWindows: boolean): string {
  try {
    const { hostname, pathname } = new URL(url);
    const path = decodeURIComponent(pathname);
    if (!isWindows) return path;
    return hostname === "" ? path.slice(1) : `//${hostname}${path}`;
  } catch {
    // The tool fails on such a URL too, so it names no file.
    return url;
  }
}

/** The path that pi's file tools make of what the model wrote. Links are not followed. */
export function resolveToolPath(written: string, { launchDirectory, home, platform }: ToolSurroundings): string {
  const isWindows = platform === "win32";
  let path = written.replace(/[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g, " ").replace(/^@/, "");
  if (isWindows && !path.includes("\\")) path = path.replace(/^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/|$)/i, "$1:/");
  if ((isWindows ? /^~(?:$|[/\\])/ : /^~(?:$|\/)/).test(path)) return resolve(home, `.${path.slice(1)}`);
  return resolve(launchDirectory, path.startsWith("file://") ? fromFileUrl(path, isWindows) : path);
}

/** The spellings, as macOS makes them, that `read` tries in turn when a path is missing. */
export function readSpellings(path: string): ReadonlyArray<string> {
  const decomposed = path.normalize("NFD");
  const curly = (text: string): string => text.replaceAll("'", "\u2019");
  return [...new Set([path, path.replace(/ (AM|PM)\./gi, "\u202F$1."), decomposed, curly(path), curly(decomposed)])];
}
