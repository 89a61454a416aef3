import { child, rootOf } from "./paths.ts";

/**
 * The files that `program` may name, in the order of `PATH`. Relative entries such as `.` are passed over, so that a
 * project cannot supply its own `git` or `rtk`.
 */
export function placesOfProgram(
  program: string,
  variables: Readonly<Record<string, string | undefined>>,
  isWindows: boolean,
): ReadonlyArray<string> {
  const isAbsolute = (path: string): boolean =>
    isWindows ? rootOf(path.replaceAll("\\", "/")) !== "" : path.startsWith("/");
  if (isAbsolute(program)) return [program];
  return (variables["PATH"] ?? variables["Path"] ?? "")
    .split(isWindows ? ";" : ":")
    .filter(isAbsolute)
    .map((directory) => child(directory, isWindows ? `${program}.exe` : program));
}
