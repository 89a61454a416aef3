import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { CHECKOUT, PI, scratchEnvironment } from "./pi-process.ts";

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

/** pi gets a scratch agent directory, while npm keeps the configuration and the cache that it has here. */
export async function piInstall(home: string, source: string): Promise<void> {
  const { PI_CODING_AGENT_DIR } = scratchEnvironment(home);
  await promisify(execFile)(process.execPath, [PI, "install", source], {
    cwd: home,
    env: { ...process.env, PI_CODING_AGENT_DIR },
  });
}

/** The disk space that a directory takes, as `du` counts it. */
export function megabytesOf(directory: string): number {
  const names = fs.readdirSync(directory, { recursive: true, encoding: "utf8" });
  return names.reduce((sum, name) => sum + fs.lstatSync(path.join(directory, name)).blocks * 512, 0) / 2 ** 20;
}

/** A clone of the working tree as it stands, with the checkout's dependencies and no build. */
export function copyOfCheckout(directory: string): string {
  const isCopied = (file: string) => ![".git", "dist", "node_modules"].includes(path.relative(CHECKOUT, file));
  fs.cpSync(CHECKOUT, directory, { recursive: true, filter: isCopied });
  fs.symlinkSync(path.join(CHECKOUT, "node_modules"), path.join(directory, "node_modules"), "junction");
  return directory;
}
