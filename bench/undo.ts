// How undo grows with the history, the depth of directories and the number of files, and what git's state and ignored
// data add to a call.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { bash, type ScriptedCall, write } from "../test/support/calls.ts";
import { diskProject } from "../test/support/checkpoints.ts";
import { type PiProcess, startPiProcess } from "../test/support/pi-process.ts";
import { median, ms, report, rotated, timed, times } from "./figures.ts";
import { makeProject, put } from "./project.ts";
import { probe, PROBE, type Setting, WRITING_CALL } from "./setting.ts";

type Place = Pick<Setting, "scratch" | "installed">;

const ROUNDS = 7;
const CALLS_OF_A_RUN = 20;

async function startIn({ scratch, installed }: Place, name: string, prepare: (project: Project) => unknown) {
  const project = diskProject(path.join(scratch, name));
  await prepare(project);
  const pi = await startPiProcess({ directory: project.root, home: project.home, extensions: [installed, PROBE] });
  const stop = async (): Promise<void> => {
    await pi.stop();
    project.sh(`rm -rf '${project.base}'`);
  };
  return { project, pi, stop };
}
type Project = ReturnType<typeof diskProject>;

async function timedCommand(pi: PiProcess, command: string): Promise<number> {
  let said = "";
  const time = await timed(async () => (said = await pi.command(command)));
  if (!/^(?:Undid|Redid)/.test(said)) throw new Error(`${command} said: ${said}`);
  return time;
}

async function undoTime(pi: PiProcess): Promise<number> {
  const samples: Array<number> = [];
  for (let round = 0; round < ROUNDS; round++) {
    samples.push(await timedCommand(pi, "/undo --yes"));
    await timedCommand(pi, "/redo --yes");
  }
  return median(samples);
}

function reportGrowth(name: string, [small = NaN, large = NaN]: ReadonlyArray<number>): void {
  report(name, `${ms(small)}, ${ms(large)}, ${times(large / small)}`, {
    text: "at most 12x",
    isMet: large <= 12 * small,
  });
}

/** Shell calls of two conversations, which take turns. */
async function makeHistory(project: Project, calls: number): Promise<void> {
  const agents = [project.start(), project.start()];
  for (let run = 0; run < calls / CALLS_OF_A_RUN; run++) {
    const deeds = Array.from({ length: CALLS_OF_A_RUN }, (_, n) => ({
      command: `echo ${run} > f${n}`,
      act: () => put(project.root, `f${n}`, `${run}\n`),
    }));
    await agents[run % 2]?.run(...deeds);
  }
  await project.stopAll();
}

async function measureHistory(place: Place): Promise<void> {
  const [undos, stalls] = [new Array<number>(), new Array<number>()];
  for (const calls of [2000, 20_000]) {
    const { pi, stop } = await startIn(place, "history", (project) => makeHistory(project, calls));
    await probe(pi, "stalls");
    await pi.run("Go on.", [WRITING_CALL]);
    await pause(3000);
    stalls.push((await probe(pi)).longestStall);
    undos.push(await undoTime(pi));
    await stop();
  }
  reportGrowth("Undo after 2,000 and 20,000 calls", undos);
  report("Longest stall after a first prompt", stalls.map(ms).join(", "));
}

async function measureDepth(place: Place): Promise<void> {
  const undos: Array<number> = [];
  for (const depth of [150, 1500]) {
    const { pi, stop } = await startIn(place, "deep", ({ root }) => put(root, `${"d/".repeat(depth)}f`, "1"));
    await pi.run("Go on.", [bash("rm -r d")]);
    undos.push(await undoTime(pi));
    await stop();
  }
  reportGrowth("Undo at depths 150 and 1,500", undos);
}

async function measureManyFiles(place: Place): Promise<void> {
  const { project, pi, stop } = await startIn(place, "many", ({ root }) => makeProject(root, 2000));
  const settle = (): Promise<void> => pause(1000).then(() => void project.sh("sync"));
  const [ours, gits] = [new Array<number>(), new Array<number>()];
  for (let round = 0; round < ROUNDS; round++) {
    const command = `git ls-files -z '*.ts' | xargs -0 sed -i '$ a // ${round}'`;
    await pi.run("Go on.", [bash(command)]);
    await settle();
    ours.push(await timedCommand(pi, "/undo --yes"));
    project.sh(command);
    await settle();
    gits.push(await timed(() => project.sh("git checkout -q .")));
  }
  await stop();
  const [undo, git] = [median(ours), median(gits)];
  report("Undo of 2,000 files", `${ms(undo)}, git checkout ${ms(git)}`, { text: "within 2x", isMet: undo <= 2 * git });
}

/** The time of a call in a plain project and in a burdened one, with fresh processes and empty stores. */
async function compare(
  place: Place,
  burden: (project: Project) => void,
  call: (n: number) => ScriptedCall,
  count: number,
) {
  const samples = { plain: new Array<number>(), burdened: new Array<number>() };
  for (let round = 0; round < ROUNDS; round++) {
    for (const kind of rotated(["plain", "burdened"] as const, round)) {
      const { pi, stop } = await startIn(place, kind, (project) => {
        makeProject(project.root, 2000);
        if (kind === "burdened") burden(project);
        project.sh("sync");
      });
      await pi.run(
        "Go on.",
        Array.from({ length: count }, (_, n) => call(n)),
      );
      samples[kind].push(median(pi.times()));
      await stop();
    }
  }
  return [median(samples.plain), median(samples.burdened)] as const;
}

function addIgnoredData({ root }: Project): void {
  fs.appendFileSync(path.join(root, ".gitignore"), "data/\n");
  fs.mkdirSync(path.join(root, "data"));
  for (let index = 0; index < 199; index++) fs.writeFileSync(path.join(root, `data/${index}`), randomBytes(2 ** 20));
}

function addBranches({ sh }: Project): void {
  sh("seq -f 'create refs/heads/b%g HEAD' 5000 | git update-ref --stdin; git pack-refs --all");
}

export async function measureUndo(place: Place): Promise<void> {
  await measureManyFiles(place);
  await measureDepth(place);
  await measureHistory(place);
  for (const [name, burden, call, isHeld] of [
    ["A write, with 199 MB to cover", addIgnoredData, (n: number) => write(`new${n}.txt`, "1"), true],
    ["A script, with 5,000 branches", addBranches, (n: number) => bash(`sh -c 'date > $0' new${n}.txt`), true],
    ["git branch, with 5,000 branches", addBranches, (n: number) => bash(`git branch new${n}`), false],
  ] as const) {
    const [plain, burdened] = await compare(place, burden, call, 15);
    const target = { text: "within 1.5x", isMet: burdened <= 1.5 * plain };
    report(name, `${ms(burdened)}, without ${ms(plain)}`, isHeld ? target : undefined);
  }
}
