import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { CHECKOUT } from "./pi-process.ts";

export function sh(directory: string, program: string, args: ReadonlyArray<string>, env = process.env): string {
  return execFileSync(program, args, { cwd: directory, env, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

/** Builds and packs the checkout, and gives the tarball's path. */
export function pack(destination: string): string {
  sh(CHECKOUT, "npm", ["pack", "--pack-destination", destination]);
  return path.join(destination, fs.readdirSync(destination).find((name) => name.endsWith(".tgz")) ?? "");
}

/** Installs into a new npm project. */
export function npmInstall(directory: string, ...specifiers: Array<string>): void {
  fs.mkdirSync(directory, { recursive: true });
  fs.writeFileSync(path.join(directory, "package.json"), JSON.stringify({ private: true, type: "module" }));
  sh(directory, "npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", ...specifiers]);
}
