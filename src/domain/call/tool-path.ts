import { expandHome, resolve } from "../paths/paths.ts";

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

/** A path as it is written, but for `~`, a `file://` URL, and Git Bash's `/c/…` on Windows. Links are not followed. */
export function resolveToolPath(written: string, { launchDirectory, home, platform }: ToolSurroundings): string {
  const isWindows = platform === "win32";
  const isPosixDrive = isWindows && !written.includes("\\");
  const path = isPosixDrive ? written.replace(/^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/|$)/i, "$1:/") : written;
  return resolve(launchDirectory, path.startsWith("file://") ? fromFileUrl(path, isWindows) : expandHome(path, home));
}

/** The files that a tool may mean by a path. */
export interface Spellings {
  /** A tool may create any of these. The first is the path as written. */
  readonly created: ReadonlyArray<string>;
  /** A tool may try these when the path is missing. */
  readonly fallbacks: ReadonlyArray<string>;
}

/**
 * For a tool that cannot be asked. Many follow pi before 1.11, which drops a leading `@` and makes Unicode spaces plain,
 * or fall back on the names that macOS gives, such as `it’s 9 AM.png` for `it's 9 AM.png`.
 */
export function spellingsOf(written: string, surroundings: ToolSurroundings): Spellings {
  const forms = [written, written.replace(/[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g, " ").replace(/^@/, "")];
  const ofMacOS = forms.flatMap((form) => {
    const accents = [form, form.normalize("NFD")];
    const curled = accents.map((one) => one.replaceAll("'", "\u2019"));
    return [form.replace(/ (AM|PM)\./gi, "\u202F$1."), ...accents, ...curled];
  });
  const resolved = (paths: ReadonlyArray<string>): Array<string> => [
    ...new Set(paths.map((path) => resolveToolPath(path, surroundings))),
  ];
  const created = resolved(forms);
  return { created, fallbacks: resolved(ofMacOS).filter((path) => !created.includes(path)) };
}
