// Node runs this file itself, so nothing below it goes through pi's transpiler.
import { existsSync } from "node:fs";

/** A checkout runs its source, and so never a stale build. A published package holds only the bundle. */
export function load() {
  const source = new URL("./pi/register.ts", import.meta.url);
  return import(existsSync(source) ? source.href : new URL("../../dist/bundle/extension.js", import.meta.url).href);
}
