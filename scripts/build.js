// Plain JavaScript, because npm runs it on whatever Node is at hand.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const tools = [["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"], ["node_modules/tsdown/dist/run.mjs"]];

// pi installs a git URL without the build tools and runs the source. npm installs one with them and needs the build.
if (!process.argv.includes("--if-possible") || tools.every(([tool]) => existsSync(tool))) {
  rmSync("dist", { recursive: true, force: true });
  for (const tool of tools) execFileSync(process.execPath, tool, { stdio: ["ignore", 2, 2] });
  // The bundles hold code of these packages.
  for (const name of ["effect", "unbash", "yaml"])
    copyFileSync(`node_modules/${name}/LICENSE`, `dist/bundle/LICENSE-${name}`);
}
