import * as fs from "node:fs";
import { toNative } from "./native-path.ts";

/** Waits until a file, or a directory's list of names, is on the disk. Windows flushes only a file open for writing. */
export async function flushPath(path: string): Promise<void> {
  const isWindows = process.platform === "win32";
  if (isWindows && fs.statSync(toNative(path)).isDirectory()) return;
  const file = await fs.promises.open(toNative(path), isWindows ? "r+" : "r");
  await file.sync().finally(() => file.close());
}
