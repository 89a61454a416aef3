import { subscribe, unsubscribe } from "node:diagnostics_channel";
import fs from "node:fs";
import { describe, expect, it, onTestFinished } from "@effect/vitest";
import * as Cause from "effect/Cause";
import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as LayerMap from "effect/LayerMap";
import * as Logger from "effect/Logger";
import * as TestClock from "effect/testing/TestClock";
import { belayOn, gitOnSubprocess, nodeBelay, nodeFiles, nodeSubprocess } from "../../src/layers/index.ts";
import { testBelay } from "../../src/layers/testing/index.ts";
import { Belay, FileError, Git, type Invocation, Subprocess, Undo } from "../../src/services/index.ts";
import { bash, write } from "../support/calls.ts";
import { markdown, scratchDirectory, writeFiles } from "../support/scratch.ts";

const GUARDED = { "src/MODULE.md": markdown("readonly: [keys.txt]\nvisible: [a]") };
const nodePorts = Layer.provideMerge(gitOnSubprocess, Layer.merge(nodeFiles, nodeSubprocess));
const verdictOn = (path: string, content = "") =>
  Belay.use((belay) => Effect.map(belay.beforeCall({ id: "1", ...write(path, content) }), ({ _tag }) => _tag));
const keys = verdictOn("src/keys.txt");

function onDisk(files: Record<string, string> = {}) {
  const directory = scratchDirectory();
  writeFiles(directory, files);
  return { directory, home: `${scratchDirectory()}/missing`, variables: {}, user: userWho([]) };
}

function processesStarted() {
  const started: Array<unknown> = [];
  const note = (child: unknown) => started.push(child);
  subscribe("child_process", note);
  onTestFinished(() => void unsubscribe("child_process", note));
  return started;
}

function userWho(warnings: Array<string>) {
  return { warn: (text: string) => Effect.sync(() => void warnings.push(text)), setStatus: () => Effect.void };
}

const layersOf: Record<string, (files: Record<string, string>) => Layer.Layer<Belay | Undo>> = {
  nodeBelay: (files) => nodeBelay(onDisk(files)),
  belayOn: (files) => Layer.provide(belayOn(onDisk(files)), nodePorts),
  testBelay: (files) => testBelay({ files }).layer,
};

describe.each(Object.entries(layersOf))("%s", (_, layerOf) => {
  it.live("serves its own project inside another, and in a LayerMap", () =>
    Effect.gen(function* () {
      expect(yield* keys.pipe(Effect.provide(layerOf(GUARDED)), Effect.provide(layerOf({})))).toBe("Block");
      const projects = yield* LayerMap.make((isGuarded: boolean) => layerOf(isGuarded ? GUARDED : {}));
      const both = Effect.provide(Effect.all([keys, Effect.provide(keys, projects.get(true))]), projects.get(false));
      expect(yield* both).toEqual(["Allow", "Block"]);
    }),
  );

  it.live("judges a text that might overflow the parser", () =>
    Effect.gen(function* () {
      const long = `export const a = ${"1 + ".repeat(3000)}1;\n`;
      expect(yield* verdictOn("src/a.ts", long)).toBe("Allow");
      expect(yield* verdictOn("src/b.ts", `${long}export const b = 1;`)).toBe("Block");
      expect(yield* verdictOn("src/c.ts", `const c = ${"[".repeat(20_000)}${"]".repeat(20_000)};`)).toBe("Allow");
    }).pipe(Effect.provide(layerOf(GUARDED))),
  );
});

describe("one value of a layer", () => {
  const belay = Effect.service(Belay);

  it.live("is a new conversation at each build, and one conversation within a graph", () =>
    Effect.gen(function* () {
      for (const layer of [nodeBelay(onDisk()), testBelay().layer]) {
        const [outer, inner] = yield* Effect.provide(Effect.all([belay, Effect.provide(belay, layer)]), layer);
        expect(inner).not.toBe(outer);

        const map = yield* LayerMap.make((_key: number) => layer, { idleTimeToLive: "1 minute" });
        expect(yield* Effect.provide(belay, map.get(1))).not.toBe(yield* Effect.provide(belay, map.get(2)));

        const seen = new Set<unknown>();
        const use = () => Layer.provide(Layer.effectDiscard(Effect.map(belay, (one) => seen.add(one))), layer);
        yield* Layer.build(Layer.merge(use(), use()));
        expect(seen.size).toBe(1);
      }
    }),
  );

  it.live("of belayOn serves the ports that it is given", () =>
    Effect.gen(function* () {
      const layer = belayOn({ directory: "/project", home: "/home" });
      const on = (files: Record<string, string>) =>
        Layer.provide(layer, Layer.provideMerge(gitOnSubprocess, testBelay({ files }).layer));
      expect(yield* keys.pipe(Effect.provide(on(GUARDED)), Effect.provide(on({})))).toBe("Block");
    }),
  );

  it.live("of gitOnSubprocess asks its own Subprocess, with that machine's PATH and no GIT_DIR", () =>
    Effect.gen(function* () {
      const heads: Array<Invocation["env"]> = [];
      const machine = (name: string) =>
        Layer.provide(
          gitOnSubprocess,
          testBelay({
            programs: {
              env: () => ({ stdout: `PATH=/${name}\0GIT_DIR=/elsewhere\0` }),
              git: (_, { env }) => (heads.push(env), { stdout: `${name}\nHEAD\n` }),
            },
          }).layer,
        );
      const head = Git.use((git) => git.head("/project"));
      expect(yield* head.pipe(Effect.provide(machine("inner")), Effect.provide(machine("outer")))).toBe("inner");
      expect(heads.map((env) => [env?.["PATH"], env?.["HOME"], env?.["GIT_DIR"]])).toEqual([
        ["/inner", undefined, undefined],
      ]);
    }),
  );
});

it.live("without a user, warnings go to Effect's logger", () =>
  Effect.gen(function* () {
    const logged: Array<unknown> = [];
    const logger = Logger.layer([Logger.make(({ logLevel, message }) => void logged.push([logLevel, message]))]);
    const options = { ...onDisk(), user: undefined };
    const lacksPath = Belay.use((belay) => belay.beforeCall({ id: "1", tool: "read", input: {} }));
    const layers = [nodeBelay(options), Layer.provide(belayOn(options), nodePorts)];
    for (const layer of layers) yield* lacksPath.pipe(Effect.provide(layer), Effect.provide(logger));
    expect(logged).toEqual(layers.map(() => ["Warn", [expect.stringContaining("input.path")]]));
  }),
);

describe("a wrong option", () => {
  const wrong: ReadonlyArray<[object, RegExp]> = [
    [{ parts: ["gate"] }, /unknown part "gate"; did you mean "gates"/],
    [{ parts: "gates" }, /parts: it must be a list/],
    [{ trustd: true }, /unknown key "trustd"; did you mean "trusted"/],
    [{ host: { hasTurn: false } }, /host: unknown key "hasTurn"; did you mean "hasTurns"/],
    [{ trusted: "no" }, /trusted: it must be true or false/],
    [{ variables: { A: 1 } }, /variables: it must be an object of strings/],
    [{ settings: { loop: { repeats: 1n } } }, /settings: it must be an object of plain data/],
    [{ settings: { loop: { repeets: 2 } } }, /loop\.repeets: unknown key/],
  ];
  const defectOf = (layer: Layer.Layer<never>) =>
    Effect.map(
      Effect.exit(Layer.build(layer)),
      (exit) => Exit.isFailure(exit) && Cause.hasDies(exit.cause) && Cause.squash(exit.cause),
    );

  it.live.each(wrong)("is named: %o", ([option, pattern]) =>
    Effect.gen(function* () {
      const warnings: Array<string> = [];
      const project = testBelay(option);
      yield* Layer.build(project.layer);
      yield* Layer.build(nodeBelay({ ...onDisk(), user: userWho(warnings), ...option }));
      const message = expect.stringMatching(pattern);
      expect([project.warnings, warnings]).toEqual([[message], [message]]);
      const defect = yield* defectOf(Layer.provide(belayOn({ ...onDisk(), ...option }), nodePorts));
      expect(defect).toMatchObject({ _tag: "OptionsError", message });
    }),
  );

  it.live("includes a directory that is missing, a file, or relative", () =>
    Effect.gen(function* () {
      const options = onDisk({ file: "" });
      const warnings: Array<string> = [];
      const missing = `${options.directory}/missing`;
      yield* Layer.build(nodeBelay({ ...options, directory: missing, user: userWho(warnings) }));
      expect(warnings).toEqual([`pi-belay options: directory: ${missing} does not exist`]);
      for (const [directory, cause] of [
        [missing, "does not exist"],
        [`${options.directory}/file`, "is not a directory"],
        ["app", "must be an absolute path"],
      ]) {
        const defect = yield* defectOf(Layer.provide(belayOn({ ...options, directory }), nodePorts));
        expect(defect).toMatchObject({ message: expect.stringContaining(cause) });
      }
      expect(fs.existsSync(missing)).toBe(false);
    }),
  );
});

it.live(
  "belayOn keeps its store in the home of the machine behind its ports, and runs only its own programs there",
  () =>
    Effect.gen(function* () {
      const project = testBelay({
        files: { ...GUARDED, a: "a" },
        programs: { env: () => ({ stdout: "HOME=/box\0" }) },
      });
      const context = yield* Layer.build(project.layer);
      const programs = new Set<string>();
      const started = processesStarted();
      const watched = Context.add(context, Subprocess, {
        run: (invocation) => (programs.add(invocation.program), Context.get(context, Subprocess).run(invocation)),
      });
      yield* Effect.gen(function* () {
        const belay = yield* Belay;
        const { id } = yield* belay.beginRun("prompt");
        expect(yield* verdictOn("src/b.ts", `export const b = ${"1 + ".repeat(3000)}1;`)).toBe("Block");
        yield* belay.beforeCall({ id: "2", ...bash("make") });
        project.disk.remove(project.path("a"));
        yield* belay.afterCall("2", { text: "", isError: false });
        yield* belay.endRun;
        expect((yield* (yield* Undo).undo([id], { yes: true })).status).toBe("done");
      }).pipe(
        Effect.provide(
          Layer.provide(
            belayOn({ directory: project.root }),
            Layer.provideMerge(gitOnSubprocess, Layer.succeedContext(watched)),
          ),
        ),
      );
      expect(project.disk.text(project.path("a"))).toBe("a");
      expect(Object.keys(project.disk.tree("/box/.pi/agent"))).toContain("pi-belay");
      expect([...programs].filter((name) => !["env", "git", "rtk"].includes(name))).toEqual([]);
      expect(started).toHaveLength(0);
    }),
);

it.effect("a store that cannot be read is a fault, and not an empty store", () => {
  const { layer, disk, agentDirectory } = testBelay();
  return Effect.gen(function* () {
    const undo = yield* Undo;
    disk.intercept = (_, path) => {
      if (path.startsWith(agentDirectory)) throw new FileError({ reason: "NoPermission", path, message: "locked" });
    };
    const asked: Array<Effect.Effect<unknown, unknown>> = [undo.list([], true), undo.diff([], "1"), undo.undo([], {})];
    for (const one of asked) expect(yield* Effect.flip(one)).toMatchObject({ _tag: expect.any(String) });
  }).pipe(Effect.provide(layer));
});

describe("testBelay", () => {
  it.live("starts no process where Node does", () =>
    Effect.gen(function* () {
      const started = processesStarted();
      const risky = verdictOn("src/b.ts", `export const b = ${"1 + ".repeat(3000)}1;`);
      yield* Effect.provide(risky, testBelay({ files: GUARDED }).layer);
      expect(started).toHaveLength(0);
      yield* Effect.provide(risky, nodeBelay(onDisk(GUARDED)));
      expect(started).not.toHaveLength(0);
    }),
  );

  it.effect("runs on the clock of the test around it", () =>
    Effect.gen(function* () {
      yield* TestClock.setTime(5000);
      expect(yield* Effect.provide(Clock.currentTimeMillis, testBelay().layer)).toBe(5000);
    }),
  );

  it.live("gives the same ids and the same disk each time, and new ids after a restart", () =>
    Effect.gen(function* () {
      const history = Effect.gen(function* () {
        const { disk, path } = testBelay();
        const ids: Array<string> = [];
        for (const name of ["a", "b", "c"]) {
          yield* Effect.gen(function* () {
            const belay = yield* Belay;
            ids.push((yield* belay.beginRun(name)).id);
            yield* verdictOn(name);
            disk.write(path(name), "");
            yield* belay.afterCall("1", { text: "", isError: false });
            yield* belay.endRun;
          }).pipe(Effect.provide(testBelay({ disk }).layer));
        }
        return { ids, tree: disk.tree("/") };
      });
      const first = yield* history;
      expect(new Set(first.ids).size).toBe(3);
      expect(yield* history).toEqual(first);
    }),
  );
});
