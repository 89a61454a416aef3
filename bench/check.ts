// `belay check` against three other checkers, all keeping an outsider from the inside of Effect's modules.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { npmInstall, sh } from "../test/support/package.ts";
import { CHECKOUT } from "../test/support/pi-process.ts";
import { median, ms, report, rotated, timed, times } from "./figures.ts";
import { put } from "./project.ts";

const ROUNDS = 15;
/** For a checker that takes many seconds. */
const FEW_ROUNDS = 3;
const TOOLS = ["dependency-cruiser@18.9.1", "typescript@5.9.3", "fallow@3.54.0", "rev-dep@2.19.1"];
const CONFIGS = {
  "package.json": { name: "subject", private: true, type: "module" },
  "cruiser.json": {
    forbidden: [{ name: "inside", severity: "error", from: { path: "^src/planted" }, to: { path: "^src/ui/" } }],
    options: { tsPreCompilationDeps: true, doNotFollow: { path: "node_modules" } },
  },
  ".fallowrc.json": {
    entry: ["src/planted.ts"],
    boundaries: {
      zones: [
        { name: "planted", patterns: ["src/planted.ts"] },
        { name: "ui", patterns: ["src/ui/**"] },
      ],
      rules: [{ from: "planted", allow: [] }],
    },
  },
  "rev-dep.config.json": {
    configVersion: "1.10",
    rules: [{ path: ".", moduleBoundaries: [{ name: "inside", pattern: "src/planted.ts", deny: ["src/ui/**"] }] }],
  },
};
/** No checker may report its run, or look for an update. */
const ENV = { ...process.env, DO_NOT_TRACK: "1", FALLOW_UPDATE_CHECK: "off", REV_DEP_TELEMETRY_OFF: "true" };
const PRINT_PEAK = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";
/** On one core, `belay check` starts no second thread. */
const ONE_CORE =
  "data:text/javascript,import os from 'node:os';import m from 'node:module';os.availableParallelism=()=>1;m.syncBuiltinESMExports()";

/** Gives what the checker wrote to standard error. */
function findPlanted(directory: string, args: ReadonlyArray<string>): string {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: directory, env: ENV, encoding: "utf8" });
  if (status !== 1 || !stdout.includes("src/planted.ts"))
    throw new Error(`${args.join(" ")} missed the violation: ${stdout}${stderr}`);
  return stderr;
}

export async function measureCheck(scratch: string, installed: string): Promise<void> {
  const [directory, tools] = [path.join(scratch, "effect"), path.join(scratch, "checkers")];
  fs.cpSync(path.join(CHECKOUT, "node_modules/effect/src"), path.join(directory, "src"), { recursive: true });
  for (const [name, config] of Object.entries(CONFIGS)) put(directory, name, JSON.stringify(config));
  npmInstall(tools, ...TOOLS);
  const belay = path.join(installed, "dist/bundle/belay.js");
  sh(directory, process.execPath, [belay, "init"]);
  put(directory, "src/planted.ts", 'import { unlisted } from "./ui/View.ts";\n');

  const entrant = (name: string, program: string, args: string, rounds = ROUNDS) => ({
    name,
    args: [path.resolve(tools, "node_modules", program), ...args.split(" ")],
    rounds,
    samples: new Array<number>(),
  });
  const ours = entrant("belay check", belay, "check");
  const alone = { ...entrant("belay check on one thread", belay, "check"), args: ["--import", ONE_CORE, ...ours.args] };
  const fallow = entrant("fallow", "fallow/bin/fallow", "dead-code --boundary-violations --no-cache");
  const cruiser = "dependency-cruiser/bin/dependency-cruiser.mjs";
  const others = [
    entrant("dependency-cruiser", cruiser, "--config cruiser.json src", FEW_ROUNDS),
    entrant("rev-dep", "rev-dep/bin.js", "config run"),
    fallow,
    alone,
  ];
  // fallow verifies its binary once, on the first run.
  findPlanted(directory, fallow.args);
  const megabytes: Array<number> = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const { args, rounds, samples } of rotated([ours, ...others], round)) {
      if (round < rounds) samples.push(await timed(() => findPlanted(directory, args)));
    }
    if (round < FEW_ROUNDS)
      megabytes.push(Number(findPlanted(directory, ["--import", PRINT_PEAK, ...ours.args])) / 1024);
  }
  for (const { name, samples } of others) report(name, ms(median(samples)));
  const ratio = median(ours.samples) / median(fallow.samples);
  report(ours.name, `${ms(median(ours.samples))}, ${times(ratio)} fallow's`, { text: "no slower", isMet: ratio <= 1 });
  const gain = 1 - median(ours.samples) / median(alone.samples);
  report("Its second thread", `${(gain * 100).toFixed(0)}% less`, { text: "a fifth less", isMet: gain >= 0.2 });
  const peak = median(megabytes);
  report("Its peak memory", `${peak.toFixed(0)} MB`, { text: "at most 300 MB", isMet: peak <= 300 });
}
