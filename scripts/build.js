// Plain JavaScript, because npm runs it on whatever Node is at hand.
import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { withFingerprint } from "../src/extension/fingerprint.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const tools = [["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"], ["node_modules/tsdown/dist/run.mjs"]];

// pi installs a git URL without the build tools and runs the source. npm installs one with them and needs the build.
if (!process.argv.includes("--if-possible") || tools.every(([tool]) => existsSync(tool))) {
  rmSync("dist", { recursive: true, force: true });
  withFingerprint(".", () => {
    for (const tool of tools) execFileSync(process.execPath, tool, { stdio: ["ignore", 2, 2] });
  });
}
