// Drafts contracts some commits back in a repository, and replays its history against them: see test/README.md.
// Usage: npm run build; npm exec -- node test/proof/replay.ts REPOSITORY [COMMITS [INIT-ARGUMENT...]]
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { readDescriptor } from "../../src/domain/gates/descriptor.ts";
import { plant } from "./plant.ts";

const SOURCE = /\.(?:[cm]?[jt]sx?|vue|svelte|astro|py|go|rs|java|kt|scala)$/;
const TEST = /(?:^|\/)(?:tests?|__tests__|testdata|src\/\w+Test)\/|[._](?:test|spec)\.\w+$|(?:^|\/)test_|Tests?\.\w+$/;
const MOST_REFUSED = 0.04;

const [repository, count = "30", ...initArguments] = process.argv.slice(2);
if (repository === undefined) throw new Error("Usage: replay.ts REPOSITORY [COMMITS [INIT-ARGUMENT...]]");
const checkout = path.resolve(import.meta.dirname, "../..");
const command = path.join(checkout, JSON.parse(fs.readFileSync(`${checkout}/package.json`, "utf8")).bin.belay);
const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "belay-replay-")));
process.on("exit", () => fs.rmSync(home, { recursive: true, force: true }));
const root = path.join(home, "project");
const options = {
  cwd: root,
  env: { PATH: process.env.PATH, HOME: home },
  encoding: "utf8",
  maxBuffer: 2 ** 28,
} as const;

const git = (...args: Array<string>) =>
  execFileSync("git", ["-c", "core.quotePath=false", ...args], options)
    .split("\n")
    .filter(Boolean);
const isSource = (file: string) => SOURCE.test(file) && !TEST.test(file);

function belay(...args: Array<string>): string {
  const { status, stdout, stderr } = spawnSync(process.execPath, [command, ...args], options);
  if (status !== 0 && status !== 1) throw new Error(`belay ${args.join(" ")}: ${stderr}`);
  return stdout;
}

function check(...args: Array<string>) {
  const result: { violations: Array<Record<"file" | "name" | "descriptor", string>>; warnings: Array<string> } =
    JSON.parse(belay("check", "--format", "json", ...args));
  return result;
}

/** The drafts are never committed or amended, so each commit meets them as they were written. */
const checkSince = (base: string) => check("--base", base, "--allow-contract-changes").violations;

execFileSync("git", ["clone", "-q", "--shared", "--no-checkout", path.resolve(repository), root]);
const [start = "HEAD", ...commits] = git("rev-list", "--first-parent", "--reverse", `-${Number(count) + 1}`, "HEAD");
git("checkout", "-q", start);
const report = belay("init", ...initArguments);
console.log(report);
const descriptors = [...report.matchAll(/^Wrote (.*?): /gm)].map(([, file = ""]) => file);
const fresh = check();
for (const warning of fresh.warnings) console.log(`warning: ${warning}`);
const ofDrafts = fresh.violations.length + fresh.warnings.filter((text) => text.includes("MODULE.md")).length;

const sources = git("ls-files")
  .filter(isSource)
  .map((file) => path.join(root, file));
/** A new name of `module`, which a file of `importer` takes, or any outsider. The contract of `descriptor` must refuse that. */
const plants = descriptors.flatMap((descriptor) => {
  const { exposes, visible, interfaceFile, deny } = readDescriptor(
    fs.readFileSync(path.join(root, descriptor)),
  ).contract;
  const own = path.join(root, path.dirname(descriptor));
  const hidden = (exposes ?? visible ?? interfaceFile) === undefined ? [] : [{ module: own, importer: undefined }];
  const backward = deny.slice(0, 1).map(({ bare }) => ({ module: path.join(own, bare), importer: own }));
  return [...hidden, ...backward].map((one) => ({ ...one, descriptor }));
});
const untracked = new Set(git("ls-files", "--others"));
const planted = plants.map(({ module, importer }, index) => plant(root, module, sources, `Planted${index}`, importer));
const found = checkSince("HEAD");
const missed = plants.filter(
  ({ descriptor, importer }, index) =>
    !found.some(({ file, name, ...one }) =>
      importer === undefined
        ? name === `Planted${index}`
        : one.descriptor === descriptor && !name.startsWith("Planted") && path.join(root, file) === planted[index],
    ),
);
for (const { descriptor, importer } of missed)
  console.log(`planted import missed: ${importer === undefined ? "into" : "out of"} ${descriptor}`);
for (const file of git("ls-files", "--others")) if (!untracked.has(file)) fs.rmSync(path.join(root, file));

let touching = 0;
let refused = 0;
for (const commit of commits) {
  git("checkout", "-q", "--force", commit);
  if (!git("diff", "--name-only", "HEAD^", "HEAD").some(isSource)) continue;
  touching++;
  const violations = checkSince("HEAD^");
  if (violations.length === 0) continue;
  refused++;
  console.log(`refused: ${git("log", "-1", "--format=%h %s").join()}`);
  const distinct = new Map(violations.map((one) => [`${one.name} ${one.descriptor}`, one]));
  for (const { file, name, descriptor } of distinct.values()) console.log(`  ${file}: ${name} (${descriptor})`);
}

const caught = (isBackward: boolean) => {
  const [all, lost] = [plants, missed].map(
    (list) => list.filter(({ importer }) => (importer !== undefined) === isBackward).length,
  );
  return `${all! - lost!} of ${all}`;
};
console.log(
  `${git("rev-parse", "--short", "HEAD").join()}: ${descriptors.length} modules, ${ofDrafts} findings on fresh drafts, ` +
    `${refused} of ${touching} commits refused; caught ${caught(false)} unlisted names and ${caught(true)} backward imports`,
);
const fails = refused > touching * MOST_REFUSED || missed.length > 0 || plants.length === 0 || ofDrafts > 0;
process.exitCode = fails ? 1 : 0;
