import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { testFoundation } from "../../../src/layers/testing/foundation.ts";
import { MemoryRepository } from "../../../src/layers/testing/memory-git.ts";
import { openFence } from "../../../src/services/project/fence.ts";
import { Settings } from "../../../src/services/project/settings.ts";

const OUTSIDE = "it leads outside the repository";
const NOT_SHARED = "it is not Markdown, and git ignores it or does not track it";

function project() {
  const world = testFoundation({ files: { "package.json": "", "once.env": "", "clone/.git/config": "" } });
  const git = new MemoryRepository(world.disk, world.root);
  git.commit();
  world.disk.write(world.path(".gitignore"), "*.env\n*.local.md\n");
  world.disk.makeLink(world.path("clone/link"), "..");
  world.disk.makeLink(world.path("rules"), "clone");
  return { ...world, layer: Layer.merge(world.layer, git.layer) };
}

it.effect.each([
  { from: "AGENTS.md", to: "package.json", reason: undefined },
  { from: "AGENTS.md", to: "CLAUDE.local.md", reason: undefined },
  { from: "AGENTS.md", to: "clone/README.md", reason: undefined },
  { from: "rules/a.md", to: "clone/a.md", reason: undefined },
  { from: "AGENTS.md", to: "new.json", reason: NOT_SHARED },
  { from: "AGENTS.md", to: "once.env", reason: NOT_SHARED },
  { from: "AGENTS.md", to: ".git/notes.md", reason: "it lies in .git" },
  { from: "AGENTS.md", to: "clone/.git/config", reason: "it lies in .git" },
  { from: "AGENTS.md", to: "/home/user/diary.md", reason: OUTSIDE },
  { from: "clone/AGENTS.md", to: "README.md", reason: OUTSIDE },
  { from: "clone/link/README.md", to: "README.md", reason: OUTSIDE },
  { from: "new.json", to: "new.json", reason: NOT_SHARED },
])("from $from to $to: $reason", ({ from, to, reason }) => {
  const { path, layer } = project();
  return Effect.gen(function* () {
    expect(yield* (yield* openFence)(path(from), path(to))).toBe(reason);
  }).pipe(Effect.provide(layer));
});

it.effect.each([
  { written: "../home", used: null },
  { written: "out", used: null },
  { written: ".git", used: null },
  { written: "lib", used: "lib" },
])("a project's sourceRoot $written becomes $used", ({ written, used }) => {
  const world = testFoundation({
    files: { ".pi/settings.json": JSON.stringify({ belay: { gates: { sourceRoot: written } } }) },
  });
  world.disk.makeLink(world.path("out"), "/home/user");
  return Effect.gen(function* () {
    const settings = yield* Settings;
    const { config, problems } = settings;
    expect([config.gates.sourceRoot, problems.length]).toEqual([used, used === null ? 1 : 0]);
    const atBase = yield* settings.configWith(JSON.stringify({ belay: { gates: { sourceRoot: written } } }));
    expect(atBase.gates.sourceRoot).toBe(used);
  }).pipe(Effect.provide(world.layer));
});
