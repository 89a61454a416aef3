import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { describeProblem } from "../../../src/domain/text/problem.ts";
import { ourSettingsIn } from "../../../src/domain/settings/resolve.ts";
import { DEFAULTS } from "../../../src/domain/settings/schema.ts";
import { testFoundation, type TestOptions } from "../../../src/layers/testing/foundation.ts";
import { ProjectFiles } from "../../../src/services/project/project-files.ts";
import { Project } from "../../../src/services/project/project.ts";
import { Settings } from "../../../src/services/project/settings.ts";

const [USER, PROJECT, RTK] = [
  "/home/user/.pi/agent/settings.json",
  ".pi/settings.json",
  "/home/user/.pi/agent/pi-rtk.json",
];

function load(files: Record<string, object | string>, options: TestOptions = {}) {
  const saved = Object.entries(files).map(([name, value]) => [
    name,
    typeof value === "string" || value instanceof Uint8Array ? value : JSON.stringify(value, null, 2),
  ]);
  const settings = Effect.runSync(
    Effect.provide(Effect.service(Settings), testFoundation({ ...options, files: Object.fromEntries(saved) }).layer),
  );
  return { ...settings, problems: settings.problems.map(describeProblem) };
}

describe("settings", () => {
  it("are the defaults where there is no file", () => {
    expect(load({})).toMatchObject({ config: DEFAULTS, problems: [] });
  });

  it("earn at most 20 complaints for one file, and its good keys still count", () => {
    const unknown = Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [`k${n}`, 1]));
    const { problems, config } = load({ [PROJECT]: { belay: { gates: { ...unknown, shell: "off" } } } });
    expect([problems.length, config.gates.shell]).toEqual([20, "off"]);
  });

  it("are told from the other keys of their file, in any spelling", () => {
    expect(ourSettingsIn('{ "theme": "dark", "Module_Gates": {}, "belay": 1 }')).toEqual({
      Module_Gates: {},
      belay: 1,
    });
    expect(ourSettingsIn('{ "belay": 1, }')).toEqual({});
  });

  it("take the project over the user, and belay over the older keys", () => {
    const { config } = load({
      [USER]: { belay: { loop: { repeats: 4, stopAfter: 9 }, gates: { sourceRoot: "lib" } } },
      [PROJECT]: {
        belay: { loop: { repeats: 5 } },
        "module-gate": {
          sourceRoot: "old",
          moduleDescriptorReadonly: false,
          disableSystemPrompt: true,
          moduleDescriptorFileName: "CONTEXT.md",
        },
      },
    });
    expect(config.loop).toEqual({ enabled: true, repeats: 5, stopAfter: 9 });
    expect(config.gates).toMatchObject({
      sourceRoot: "lib",
      descriptorReadonly: "off",
      systemPrompt: false,
      descriptorFileName: "CONTEXT.md",
    });
  });

  it("take only gate settings from a project that is not trusted", () => {
    const files = { [PROJECT]: { belay: { gates: { shell: "revert" }, snapshots: { enabled: false } } } };
    const { config } = load(files, { trusted: false });
    expect([config.gates.shell, config.checkpoints.enabled]).toEqual(["revert", true]);
  });

  it("keep the repository's gate settings, but for sourceRoot, once the launch directory has a src", () => {
    const belay = { gates: { descriptorFileName: "CONTRACT.md", sourceRoot: "lib" }, loop: { repeats: 5 } };
    const files = { ".git/HEAD": "", [PROJECT]: { belay }, "app/src/new.ts": "" };
    const { config, problems } = load(files, { launchDirectory: "/project/app" });
    expect(config.gates).toMatchObject({ descriptorFileName: "CONTRACT.md", sourceRoot: null });
    expect([config.loop, problems]).toEqual([DEFAULTS.loop, []]);
  });

  it("read as people type and save them", () => {
    const text =
      '\uFEFF{\r\n"Belay": { "RTK": { "exclude": "git", "Pipelines": "true" }, "loop": false, "gates": { "shell": "Revert" }, "snapshots": { "keep_days": "7" } } }';
    const { config, problems } = load({ [USER]: Buffer.from(text, "utf16le") });
    expect(problems).toEqual([]);
    expect([
      config.rtk.exclude,
      config.rtk.pipelines,
      config.loop.enabled,
      config.gates.shell,
      config.checkpoints.keepDays,
    ]).toEqual([["git"], true, false, "revert", 7]);
  });

  it("name each mistake with its line and the nearest valid word, and keep the rest", () => {
    const { config, problems } = load({
      [PROJECT]: { belay: { gats: {}, gates: { shel: "off", imports: "chek" }, loop: { repeats: 1, stopAfter: 8 } } },
    });
    expect(problems).toEqual([
      '.pi/settings.json:3: belay.gats: unknown key "gats"; did you mean "gates"?',
      '.pi/settings.json:5: belay.gates.shel: unknown key "shel"; did you mean "shell"?',
      '.pi/settings.json:6: belay.gates.imports: "chek" is not one of check, off; did you mean "check"?',
      ".pi/settings.json:9: belay.loop.repeats: 1 is not valid (expected a value greater than or equal to 2)",
    ]);
    expect([config.gates, config.loop.repeats, config.loop.stopAfter]).toEqual([DEFAULTS.gates, 3, 8]);
  });

  it.each([
    { where: "as a value", before: '"rtk": { "exclude": ["gates", "shell"] },' },
    { where: "as a key elsewhere", before: '"$schema": { "gates": { "shell": 1 } },' },
    { where: "as the same key", before: '"gates": { "shell": "off" },' },
  ])("name a key's own line when its name stands earlier $where", ({ before }) => {
    const text = `{ "belay": {\n${before}\n"gates": {\n"shell": "sometimes"\n} } }`;
    expect(load({ [PROJECT]: text }).problems).toEqual([expect.stringContaining("settings.json:4: belay.gates.shell")]);
  });

  it("name the line of broken JSON without quoting the file", () => {
    expect(load({ [PROJECT]: '{\n"key": "secret",\n"belay": oops\n}' }).problems).toEqual([
      ".pi/settings.json:3: not valid JSON (invalid symbol); its settings are not used",
    ]);
    expect(load({ [PROJECT]: '{\n"key": "secret"\n"belay": {}\n}' }).problems).toEqual([
      ".pi/settings.json:3: not valid JSON (comma expected); its settings are not used",
    ]);
    expect(load({ [PROJECT]: "[".repeat(100_000) }).problems).toEqual([
      ".pi/settings.json:1: not valid JSON; its settings are not used",
    ]);
    expect(load({ [PROJECT]: `{"a":"${"x".repeat(2 ** 20)}"}` }).problems).toEqual([
      ".pi/settings.json: larger than 1 MB; its settings are not used",
    ]);
  });

  it("void an adapter whole for one mistake, and still know a tool that is not rewritten", () => {
    const tools = {
      bg: { commandField: "line" },
      bash: { commandField: "x", ttyFeild: "tty" },
      exec_command: false,
      half: { cwdField: "dir" },
    };
    const { config, shellTools, problems } = load({ [RTK]: { tools } });
    expect(config.rtk).toMatchObject({
      enabled: true,
      tools: { bg: tools.bg, bash: { commandField: "command" }, exec_command: false },
    });
    expect([...shellTools.keys()]).toEqual(["bash", "exec_command", "bg"]);
    expect(problems.map((problem) => problem.replace(RTK, ""))).toEqual([
      ':6: tools.bash: the whole entry is ignored: unknown key "ttyFeild"; did you mean "ttyField"?',
      ':11: tools.half: the whole entry is ignored: "commandField" is missing',
    ]);
  });

  it.each([{ patch: { pathField: "path" } }, { patch: "path" }, ["patch"], "patch"])(
    "add a tool to freshness by %j",
    (...given) => {
      const { config } = load({ [USER]: { belay: { freshness: { tools: given[0] } } } });
      expect(config.freshness.tools).toEqual({ ...DEFAULTS.freshness.tools, patch: { pathField: "path" } });
    },
  );
});

describe("the project", () => {
  const rootOf = (names: Array<string>, launchDirectory: string) => {
    const { layer } = testFoundation({ files: Object.fromEntries(names.map((name) => [name, ""])), launchDirectory });
    return Effect.runSync(
      Effect.provide(
        Project.useSync(({ root }) => root),
        layer,
      ),
    );
  };

  it("is the launch directory, or in a repository the nearest root above it", () => {
    expect(rootOf(["src/a"], "src")).toBe("/project/src");
    expect(rootOf([".git/HEAD"], "a/b")).toBe("/project");
    expect(rootOf([".git/HEAD", "a/src/b/c"], "a/src/b")).toBe("/project/a");
    expect(rootOf(["/home/user/.git/HEAD"], "/home/user/notes")).toBe("/home/user/notes");
  });

  it.effect("lists its own files, as git would ignore the others", () => {
    const ignoring = {
      ".git/info/exclude": "private/\n",
      ".gitignore": "dist/\n*.log\n",
      "a/.gitignore": "!keep.log\n",
    };
    const others = ["private/x", "dist/x", "x.log", "a/keep.log", "a/dist/x", "a/node_modules/x", "a/b/x"];
    const { layer, path } = testFoundation({
      files: { ...ignoring, ...Object.fromEntries(others.map((name) => [name, ""])) },
    });
    return Effect.gen(function* () {
      const files = yield* ProjectFiles;
      expect(yield* files.walk(path("a"))).toEqual({
        paths: ["a/.gitignore", "a/keep.log", "a/b/x"].map(path),
        complete: true,
      });
      expect(yield* files.walk(path("."), { keep: (name) => name === "x", most: 1 })).toEqual({
        paths: [path("a/b/x")],
        complete: false,
      });
      const ignored = yield* Effect.forEach(["a/b", "a/dist/deep", "private", "a/node_modules"], (name) =>
        files.isIgnoredDirectory(path(name)),
      );
      expect(ignored).toEqual([false, true, true, true]);
    }).pipe(Effect.provide(layer));
  });
});
