// The gates on real repositories, side by side with an older version: see docs/performance.md.
// npm run bench:gates -- --against OLDER_BUILT_CHECKOUT [--only commands,start,formatter,comment] REPOSITORY...
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { bash, edit, read } from "../test/support/calls.ts";
import { sh } from "../test/support/package.ts";
import { CHECKOUT, type PiProcess, scratchEnvironment, startPiProcess } from "../test/support/pi-process.ts";
import { median, ms, report, rotated, timed, times } from "./figures.ts";

const ROUNDS = 5;
const FORMATTED_FILES = 2000;
const SOURCE = /\.(?:go|java|py|rs|tsx?)$/;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { against: { type: "string" }, only: { type: "string", default: "commands,start,formatter,comment" } },
});
if (values.against === undefined || positionals.length === 0)
  throw new Error("Usage: npm run bench:gates -- --against OLDER_BUILT_CHECKOUT REPOSITORY...");
const OLDER = path.resolve(values.against);
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "belay-bench-")));
const directory = path.join(scratch, "project");
const git = (...args: Array<string>): string =>
  sh(directory, "git", ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", ...args]);

/** The median of what `measure` gives for each of two things, which take turns. */
async function sideBySide<A>(first: A, second: A, measure: (one: A) => Promise<number>): Promise<[number, number]> {
  const [a, b] = [first, second].map((one) => ({ one, samples: new Array<number>() }));
  for (let round = 0; round < ROUNDS; round++)
    for (const entrant of rotated([a!, b!], round)) entrant.samples.push(await measure(entrant.one));
  return [median(a!.samples), median(b!.samples)];
}

function reportGain(name: string, [older, ours]: [number, number], least: number): void {
  const figure = `${ms(ours)}, was ${ms(older)}: ${times(older / ours)}`;
  report(name, figure, { text: `${least}x as fast`, isMet: older / ours >= least });
}

/** Runs a version's command, and gives its peak memory in megabytes. */
function belay(version: string, command: string): number {
  const printPeak = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";
  const args = ["--import", printPeak, path.join(version, "dist/bundle/belay.js"), command];
  const env = scratchEnvironment(scratch);
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: directory, env, encoding: "utf8" });
  if (status !== 0) throw new Error(`belay ${command} of ${version} failed: ${stderr}`);
  return Number(stderr.trim().split("\n").at(-1)) / 1024;
}

async function inPi(version: string, measure: (pi: PiProcess) => Promise<number>): Promise<number> {
  const home = fs.mkdtempSync(path.join(scratch, "home-"));
  const pi = await startPiProcess({ directory, home, extensions: [version] });
  try {
    return await measure(pi);
  } finally {
    await pi.stop();
    fs.rmSync(home, { recursive: true });
    git("checkout", "-q", ".");
  }
}

async function measureCommands(isScript: boolean, undrafted: string): Promise<void> {
  const peaks: Array<number> = [];
  for (const command of ["check", "graph", "init"]) {
    const medians = await sideBySide(OLDER, CHECKOUT, (version) => {
      if (command === "init") git("checkout", "-q", undrafted);
      if (command === "init") git("clean", "-qfd");
      return timed(() => (version === CHECKOUT ? peaks : []).push(belay(version, command)));
    });
    // In TypeScript, a tenth is within the noise of "no slower".
    reportGain(`belay ${command}`, medians, isScript ? 0.9 : 4);
  }
  git("checkout", "-qf", "drafted");
  git("clean", "-qfd");
  const figure = `${median(peaks).toFixed(0)} MB, at worst ${Math.max(...peaks).toFixed(0)}`;
  report("Their peak memory", figure, { text: "at most 300 MB", isMet: median(peaks) <= 300 });
}

/** The first prompt waits for the scan of the contracts, so it counts as part of the start. */
async function measureUnexportedName(sources: ReadonlyArray<string>): Promise<void> {
  const descriptor = path.join(directory, path.dirname(sources[0] ?? ""), "listing/MODULE.md");
  fs.mkdirSync(path.dirname(descriptor));
  const steps = { Start: (pi: PiProcess) => pi.run("Hello", []), "/gates": (pi: PiProcess) => pi.command("/gates") };
  for (const [name, step] of Object.entries(steps)) {
    // Many files hold these words, and each might export them.
    const [without, listed] = await sideBySide("", "error, value, String", (names) => {
      fs.writeFileSync(descriptor, `---\nexposes: [${names}]\n---\n`);
      return timed(() => inPi(CHECKOUT, (pi) => timed(() => step(pi))));
    });
    const target = { text: "as without it", isMet: listed / without <= 1.2 };
    report(`${name}, with an unexported name`, `${ms(listed)}, ${times(listed / without)}`, target);
  }
  fs.rmSync(path.dirname(descriptor), { recursive: true });
}

/** The stand-in for a formatter adds an empty line to each file. */
async function measureFormatter(sources: ReadonlyArray<string>): Promise<void> {
  const list = path.join(scratch, "to-format");
  fs.writeFileSync(list, sources.slice(0, FORMATTED_FILES).join("\0"));
  const medians = await sideBySide(OLDER, CHECKOUT, (version) =>
    inPi(version, async (pi) => {
      await pi.run("Format", [bash("touch warm-up; rm warm-up"), bash(`xargs -0 sed -i '1s/^/\\n/' < ${list}`)]);
      return pi.times()[1] ?? NaN;
    }),
  );
  reportGain(`A formatter on ${FORMATTED_FILES} files`, medians, 5);
}

/** The longest Go file is often a test, which contracts leave free. So a copy with another name is edited. */
async function measureComment(original: string, lines: number): Promise<void> {
  const file = path.join(path.dirname(original), "long.go");
  const text = fs.readFileSync(path.join(directory, original), "utf8");
  fs.writeFileSync(path.join(directory, file), text);
  git("add", file);
  const [clause = ""] = /^package \w+\n/m.exec(text) ?? [];
  const edits = Array.from({ length: 7 }, (_, at) => edit(file, `\n${clause}`, `\n${clause}// Comment ${at}.\n`));
  const medians = await sideBySide(OLDER, CHECKOUT, (version) =>
    inPi(version, async (pi) => {
      const failed = (await pi.run("Comment", [read(file), ...edits])).find(({ isError }) => isError);
      if (failed !== undefined) throw new Error(failed.text);
      return median(pi.times().slice(1, edits.length + 1));
    }),
  );
  reportGain(`A comment in ${lines} lines of Go`, medians, 4);
}

async function measureRepository(repository: string): Promise<void> {
  const wants = (name: string): boolean => values.only.split(",").includes(name);
  fs.rmSync(directory, { recursive: true, force: true });
  sh(scratch, "git", ["clone", "-q", "--shared", path.resolve(repository), directory]);
  const undrafted = git("rev-parse", "--short", "HEAD").trim();
  // Both versions must understand the contracts, so the older one drafts them.
  belay(OLDER, "init");
  git("checkout", "-qb", "drafted");
  git("add", "-A");
  git("commit", "-qm", "Drafts");
  const files = git("ls-files", "-z").split("\0");
  const sources = files.filter((file) => SOURCE.test(file) && !/test/i.test(file));
  console.log(`\n${repository} at ${undrafted}: ${sources.length} source files`);

  const isScript = sources.filter((file) => /\.tsx?$/.test(file)).length > sources.length / 2;
  if (wants("commands")) await measureCommands(isScript, undrafted);
  if (wants("start")) await measureUnexportedName(sources);
  if (wants("formatter") && sources.length >= FORMATTED_FILES) await measureFormatter(sources);
  const [longest] = files
    .filter((file) => file.endsWith(".go"))
    .map((file) => ({ file, lines: fs.readFileSync(path.join(directory, file), "utf8").split("\n").length }))
    .sort((a, b) => b.lines - a.lines);
  if (wants("comment") && longest !== undefined && longest.lines >= 5000)
    await measureComment(longest.file, longest.lines);
}

try {
  for (const repository of positionals) await measureRepository(repository);
} finally {
  fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
