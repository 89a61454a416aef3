// Checkpoints alone, driven as a host would, on a disk in memory or on the real one.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import * as Clock from "effect/Clock";
import * as Duration from "effect/Duration";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as ManagedRuntime from "effect/ManagedRuntime";
import * as Result from "effect/Result";
import type { Call } from "../../src/domain/call/tool-call.ts";
import { askedOf } from "../../src/domain/checkpoints/undo/request.ts";
import { readSlashLine, slashSurface } from "../../src/domain/commands/slash-line.ts";
import { SLASH_NAMES } from "../../src/domain/host/command-names.ts";
import { gitOnSubprocess } from "../../src/layers/git/git.ts";
import { nodeCheckpointPorts } from "../../src/layers/node/checkpoint-ports.ts";
import { type NodeFoundation, nodeFoundation, type NodeOptions } from "../../src/layers/node/foundation.ts";
import { checkpointPortsOnFiles } from "../../src/layers/portable/belay.ts";
import { testCheckpointPorts } from "../../src/layers/testing/checkpoint-ports.ts";
import { testFoundation, type TestOptions } from "../../src/layers/testing/foundation.ts";
import { MemoryRepository } from "../../src/layers/testing/memory-git.ts";
import type { ChangedFile } from "../../src/services/project/changed-file.ts";
import { type CheckpointPorts, Checkpoints, checkpointsLayer } from "../../src/services/checkpoints/checkpoints.ts";
import { Viewer } from "../../src/services/checkpoints/review/viewer.ts";
import { Files } from "../../src/services/ports/files.ts";
import { Git } from "../../src/services/ports/git.ts";
import type { Dialogs } from "../../src/services/ports/user.ts";
import { Settings } from "../../src/services/project/settings.ts";
import { Shell, shellLayer } from "../../src/services/shell/shell.ts";
import type { Holder } from "../../src/domain/checkpoints/undo/held.ts";
import { nodeFiles } from "../../src/layers/node/files.ts";

/** A call, and what the tool then does. `command` is only what the call says. */
export type Deed = { readonly act: () => unknown } & ({ readonly target: string } | { readonly command: string });
/** A function is the user, between calls. A list is a batch of calls that run at once. */
export type Move = Deed | ReadonlyArray<Deed> | (() => unknown);

/** The conversation's runs are shared, so that a later process can go on with it. */
export function drive(
  layer: Layer.Layer<CheckpointPorts | Git | NodeFoundation>,
  root: string,
  runs: Array<string> = [],
) {
  const runtime = ManagedRuntime.make(Layer.provideMerge(Layer.merge(checkpointsLayer, shellLayer), layer));
  const use = <A, E>(work: (checkpoints: Checkpoints["Service"]) => Effect.Effect<A, E>) =>
    runtime.runPromise(Checkpoints.use(work));
  const review = <A, E>(work: (review: Viewer["Service"]) => Effect.Effect<A, E>) =>
    runtime.runPromise(Viewer.use(work));
  let calls = 0;

  const callOf = async (deed: Deed): Promise<Call> => {
    const base = { id: String(++calls), input: {} };
    if ("target" in deed) {
      const real = await runtime.runPromise(Files.use((files) => files.realPath(deed.target)));
      return { ...base, tool: "edit", action: { _tag: "Edit", path: real, named: deed.target } };
    }
    const script = await runtime.runPromise(Shell.use((shell) => shell.read(deed.command, root)));
    return { ...base, tool: "bash", action: { _tag: "Shell", command: deed.command, directory: root, script } };
  };
  const agent = {
    runs,
    runtime,
    use,
    callOf,
    beginRun: async (prompt = "Work") => void runs.push(await use((c) => c.beginRun(prompt))),
    /** Gives the call's end. */
    async begin(deed: Deed) {
      const call = await callOf(deed);
      const refusal = await use((c) => c.beginCall(call));
      if (refusal !== undefined) throw new Error(refusal);
      return () => use((c) => c.endCall(call));
    },
    /** Gives what each call reported. */
    async calls(...deeds: ReadonlyArray<Deed>) {
      const ends: Array<() => Promise<ReadonlyArray<ChangedFile>>> = [];
      const reported: Array<ReadonlyArray<ChangedFile>> = [];
      for (const deed of deeds) ends.push(await agent.begin(deed));
      for (const deed of deeds) await deed.act();
      for (const end of ends) reported.push(await end());
      return reported;
    },
    async runAs(prompt: string, ...moves: ReadonlyArray<Move>) {
      await agent.beginRun(prompt);
      for (const move of moves) await (typeof move === "function" ? move() : agent.calls(...[move].flat()));
      await use((c) => c.endRun);
    },
    run: (...moves: ReadonlyArray<Move>) => agent.runAs("Work", ...moves),
    /** With `--yes`, unless there is a `confirm`. */
    undo(text = "", confirm?: (title: string, preview: ReadonlyArray<string>) => boolean) {
      const line = readSlashLine("undo", text, slashSurface({}, true));
      if ("status" in line) throw new Error(line.problems?.join());
      const request = { ...askedOf(line, false), yes: confirm === undefined };
      return use((c) =>
        c.undo({ runs }, request, confirm && ((title, lines) => Effect.sync(() => confirm(title, lines)))),
      );
    },
    redo: () => use((c) => c.undo({ runs }, { redo: true, yes: true })),
    review,
    list: (all = false) => review((r) => r.list({ runs }, { all })),
    diff: async (target: string, ...paths: Array<string>) =>
      Result.getOrElse(
        await review((r) => r.diff({ runs }, { target, paths: paths.length > 0 ? paths : undefined })),
        (why) => [why],
      ),
    summary: () => review((r) => r.summary({ runs })),
    idle: () => use((c) => c.idle),
    switch: (on: boolean) => runtime.runPromise(Settings.useSync((settings) => settings.setOn("checkpoints", on))),
    stop: () => runtime.dispose(),
  };
  return agent;
}

export type Driver = ReturnType<typeof drive>;

/** Each `start` is a new process. Time passes by a millisecond at each reading, and sleeps take none. */
export function memoryProject(options: TestOptions = {}) {
  const { disk, root, agentDirectory, path: at } = testFoundation(options);
  const alive = new Set<string>();
  const holders: Array<Holder> = [];
  const lockers: Array<Holder> = [];
  const repository = new MemoryRepository(disk, root);
  let [time, started] = [new Date(2030, 0, 2, 3, 4).getTime(), 0];
  let isPatient = false;
  const nanos = () => BigInt(time) * 1_000_000n;
  const clock: Clock.Clock = {
    currentTimeMillisUnsafe: () => ++time,
    currentTimeMillis: Effect.sync(() => ++time),
    currentTimeNanosUnsafe: nanos,
    currentTimeNanos: Effect.sync(nanos),
    monotonicTimeNanosUnsafe: nanos,
    monotonicTimeNanos: Effect.sync(nanos),
    sleep: (duration) => (isPatient ? Effect.never : Effect.sync(() => void (time += Duration.toMillis(duration)))),
  };
  return {
    disk,
    repository,
    holders,
    lockers,
    root,
    path: at,
    tree: () => disk.tree(root),
    text: (name: string) => disk.text(at(name)),
    write: (name: string, content: string | Uint8Array) => disk.write(at(name), content),
    pass: (milliseconds: number) => void (time += milliseconds),
    /** A program that takes three seconds. */
    slow: (act: () => unknown, command?: string) => program(() => ((time += 3000), act()), command),
    /** From now on no time limit is reached. */
    bePatient: () => void (isPatient = true),
    get store() {
      const stores = disk.tree(`${agentDirectory}/pi-belay`);
      return `${agentDirectory}/pi-belay/${Object.keys(stores).find((name) => /^[^./]+$/.test(name))}`;
    },
    edit: (name: string, content: string | Uint8Array): Deed => ({
      target: at(name),
      act: () => disk.write(at(name), content),
    }),
    start(runs?: Array<string>, more: TestOptions = {}) {
      const process = `process ${++started}`;
      const world = testFoundation({ ...options, files: {}, disk, ...more });
      const ports = Layer.merge(testCheckpointPorts(disk, { process, alive, holders, lockers }), repository.layer);
      const layer = ports.pipe(Layer.provideMerge(world.layer), Layer.provideMerge(Layer.succeed(Clock.Clock, clock)));
      alive.add(process);
      /** It dies without a word. */
      const kill = () => void alive.delete(process);
      return { ...drive(layer, root, runs), warnings: world.warnings, status: world.status, kill };
    },
  };
}

/** A project in memory with one process started. */
export function started(files: Record<string, string> = {}, options: TestOptions = {}) {
  const project = memoryProject({ files, ...options });
  const replace = (name: string, from: string, to: string) => () =>
    project.write(name, project.text(name)!.replace(from, to));
  return { project, agent: project.start(), replace, disk: project.disk, path: project.path };
}

/** A user who says yes to every question. */
export const AGREES: Dialogs = { confirm: () => Effect.succeed(true), choose: () => Effect.undefined };

/** A shell call whose text shows nothing of what it does. */
export const program = (act: () => unknown, command = "./program"): Deed => ({ command, act });

/** Kinds, modes and bytes of all that lies below a directory, but for `.git`. Names and content are in Latin-1. */
export function treeOf(directory: string, prefix = ""): Record<string, string> {
  const found: Record<string, string> = {};
  for (const name of fs.readdirSync(Buffer.from(`${directory}/${prefix}`, "latin1"), "latin1")) {
    if (name === ".git") continue;
    const file = Buffer.from(`${directory}/${prefix}${name}`, "latin1");
    const stats = fs.lstatSync(file);
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isSymbolicLink()) found[prefix + name] = `link to ${fs.readlinkSync(file, "latin1")}`;
    else if (stats.isFile()) found[prefix + name] = `${mode} ${fs.readFileSync(file, "latin1")}`;
    else found[prefix + name] = stats.isDirectory() ? `${mode} directory` : "special";
    if (stats.isDirectory()) Object.assign(found, treeOf(directory, `${prefix}${name}/`));
  }
  return found;
}

export const COMMIT = "git init -q; git add -A; git commit -qm first";

/** The rows of a report that say what was not taken back. */
export const remarksOf = ({ lines }: { lines: ReadonlyArray<string> }) =>
  lines
    .filter((line) => /^ {2}(kept|unsure|missing|conflict|problem)/.test(line))
    .map((line) => line.trim().replace(/ +/, " "));

/** A project and a home directory in `base`. */
export function diskProject(base: string) {
  const [root, home] = [`${base}/project`, `${base}/home`];
  const agentDirectory = `${home}/.pi/agent`;
  for (const directory of [root, agentDirectory]) fs.mkdirSync(directory, { recursive: true });
  const env = { PATH: process.env.PATH, HOME: home };
  const identity = {
    GIT_AUTHOR_NAME: "t",
    GIT_AUTHOR_EMAIL: "t@t",
    GIT_COMMITTER_NAME: "t",
    GIT_COMMITTER_EMAIL: "t@t",
  };
  const sh = (command: string) =>
    execFileSync("bash", ["-ec", command], {
      cwd: root,
      env: { ...env, ...identity },
      encoding: "utf8",
      stdio: "pipe",
    });
  const at = (name: string) => path.resolve(root, name);
  const drivers: Array<Driver> = [];
  return {
    base,
    root,
    home,
    agentDirectory,
    sh,
    path: at,
    tree: () => treeOf(root),
    text: (name: string) => (fs.existsSync(at(name)) ? fs.readFileSync(at(name), "utf8") : undefined),
    get store() {
      const stores = `${agentDirectory}/pi-belay`;
      return `${stores}/${fs.readdirSync(stores).find((name) => !name.includes("."))}`;
    },
    bash: (command: string): Deed => ({ command, act: () => sh(command) }),
    /** A script, whose text names no file. */
    script: (command: string): Deed => program(() => sh(command)),
    edit: (name: string, content: string | Uint8Array): Deed => ({
      target: at(name),
      act: () => {
        fs.mkdirSync(path.dirname(at(name)), { recursive: true });
        fs.writeFileSync(at(name), content);
      },
    }),
    /** With `files`, the store and the scan work through that port. */
    start(
      options: Omit<NodeOptions, "user"> & { user?: { dialogs: Dialogs } } = {},
      runs?: Array<string>,
      files?: Layer.Layer<Files>,
      changeGit: (git: Git["Service"]) => Git["Service"] = (git) => git,
    ) {
      const warnings: Array<string> = [];
      const user = {
        warn: (text: string) => Effect.sync(() => void warnings.push(text)),
        setStatus: () => Effect.void,
        dialogs: options.user?.dialogs,
      };
      const variables = { ...env, ...options.variables };
      const foundation = nodeFoundation({
        directory: root,
        home,
        agentDirectory,
        host: { commands: SLASH_NAMES },
        ...options,
        user,
        variables,
      });
      const ports = files
        ? Layer.provideMerge(checkpointPortsOnFiles, files)
        : Layer.provideMerge(nodeCheckpointPorts, nodeFiles);
      const driver = drive(
        Layer.provideMerge(
          Layer.merge(ports, Layer.provide(Layer.effect(Git, Git.useSync(changeGit)), gitOnSubprocess)),
          foundation,
        ),
        options.directory ?? root,
        runs,
      );
      drivers.push(driver);
      return { ...driver, warnings };
    },
    stopAll: async () => {
      for (const driver of drivers) await driver.stop();
    },
  };
}
