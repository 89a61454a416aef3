// `belay check` against dependency-cruiser, both keeping outsiders from the inside of Effect's modules.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { npmInstall, sh } from "../test/support/package.ts";
import { CHECKOUT } from "../test/support/pi-process.ts";
import { median, ms, report, rotated, timed, times } from "./figures.ts";

const ROUNDS = 5;
const RULES = {
  forbidden: [{ name: "inside", severity: "error", from: { path: "^src/planted" }, to: { path: "^src/internal/" } }],
  options: { tsPreCompilationDeps: true, doNotFollow: { path: "node_modules" } },
};

export async function measureCheck(scratch: string, installed: string): Promise<void> {
  const [directory, tools] = [path.join(scratch, "effect"), path.join(scratch, "cruiser")];
  fs.cpSync(path.join(CHECKOUT, "node_modules/effect/src"), path.join(directory, "src"), { recursive: true });
  fs.writeFileSync(path.join(directory, "rules.json"), JSON.stringify(RULES));
  npmInstall(tools, "dependency-cruiser@18.9.1", "typescript@5.9.3");
  const belay = path.join(installed, "dist/bundle/belay.js");
  sh(directory, process.execPath, [belay, "init"]);
  fs.writeFileSync(path.join(directory, "src/planted.ts"), 'import { unlisted } from "./internal/effect.ts";\n');

  const entrant = (...args: Array<string>) => ({ args, samples: new Array<number>() });
  const ours = entrant(belay, "check");
  const theirs = entrant(
    path.join(tools, "node_modules/dependency-cruiser/bin/dependency-cruiser.mjs"),
    "--config",
    "rules.json",
    "src",
  );
  for (let round = 0; round < ROUNDS; round++) {
    for (const { args, samples } of rotated([ours, theirs], round)) {
      const check = (): void => {
        const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: directory, encoding: "utf8" });
        if (status !== 1 || !stdout.includes("src/planted.ts"))
          throw new Error(`${args[0]} missed the violation: ${stdout}${stderr}`);
      };
      samples.push(await timed(check));
    }
  }
  const ratio = median(theirs.samples) / median(ours.samples);
  report("dependency-cruiser", ms(median(theirs.samples)));
  report("belay check", `${ms(median(ours.samples))}, ${times(ratio)} faster`, {
    text: "3x faster",
    isMet: ratio >= 3,
  });
}
