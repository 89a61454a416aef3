// Installs the two hosts and our packed package, then runs a command where it can reach nothing but loopback.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { npmInstall, pack } from "../support/package.ts";

/** The versions that docs/claude-code.md and docs/opencode.md name. */
const PROGRAMS = ["@anthropic-ai/claude-code@2.1.358", "opencode-ai@1.19.5"];

// They take a gigabyte, so they stay for the next time.
const cache = process.env["XDG_CACHE_HOME"] || path.join(os.homedir(), ".cache");
const programs = path.join(cache, "pi-belay-hosts", PROGRAMS.join("+").replaceAll("/", "-"));
if (!fs.existsSync(path.join(programs, "package-lock.json"))) npmInstall(programs, "--ignore-scripts", ...PROGRAMS);

const installed = fs.mkdtempSync(path.join(os.tmpdir(), "belay-packed-"));
try {
  npmInstall(installed, pack(installed));
  const inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...process.argv.slice(2)];
  const { status, error } = spawnSync("unshare", ["--net", "--map-root-user", ...inside], {
    stdio: "inherit",
    env: { ...process.env, HOSTS_PROGRAMS: programs, HOSTS_BELAY: installed },
  });
  if (error !== undefined) throw new Error(`This needs Linux, with unshare and ip: ${error.message}`);
  process.exitCode = status ?? 1;
} finally {
  fs.rmSync(installed, { recursive: true, force: true });
}
