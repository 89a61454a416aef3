import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { resolve, sep } from "node:path";
import type { ToolSurroundings } from "../domain/index.ts";

const real = (path: string): string =>
  (existsSync(path) ? realpathSync.native(path) : resolve(path)).replaceAll(sep, "/");

/** What `resolveToolPath` needs, for a tool of this machine that works in `directory`. */
export function surroundingsOf(directory: string): ToolSurroundings {
  return { launchDirectory: real(directory), home: real(homedir()), platform: process.platform };
}
