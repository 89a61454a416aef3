import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { gitContract } from "../../src/layers/testing/index.ts";
import { MemoryDisk } from "../../src/layers/testing/memory-disk.ts";
import { memoryFiles } from "../../src/layers/testing/memory-files.ts";
import { MemoryRepository } from "../../src/layers/testing/memory-git.ts";
import { scriptedSubprocess } from "../../src/layers/testing/scripted-subprocess.ts";
import { Git } from "../../src/services/ports/git.ts";
import { realRepository } from "../support/gates.ts";

/** Its `git` program acts on a repository in memory, which begins where the check says. */
function inMemory() {
  const disk = new MemoryDisk();
  disk.makeDirectory("/scratch");
  let repository = new MemoryRepository(disk, "/");
  const serviceOf = () => Effect.runSync(Effect.provide(Effect.service(Git), repository.layer));
  const git = serviceOf();
  const program = scriptedSubprocess({
    git: ([verb, name], { directory }) => {
      if (verb === "init") {
        disk.makeDirectory(`${directory}/.git`);
        repository = new MemoryRepository(disk, directory);
        Object.assign(git, serviceOf());
      }
      if (verb === "tag") repository.commit(name);
      if (verb === "checkout") repository.checkout(name);
      return {};
    },
  });
  return { root: "/scratch", layer: Layer.mergeAll(memoryFiles(disk), program, Layer.succeed(Git, git)) };
}

describe("on the git program", () => {
  for (const check of gitContract) {
    it.live(check.name, () => {
      const { root, layer, sh } = realRepository({ "a.txt": "" });
      const state = () => sh("git log --all --format=%H%d; git status --porcelain --ignored");
      const before = state();
      return Effect.map(Effect.provide(check.run(root), layer), () => expect(state()).toBe(before));
    });
  }
});

describe("in memory", () => {
  for (const check of gitContract) {
    it.live(check.name, () => {
      const { root, layer } = inMemory();
      return Effect.provide(check.run(root), layer);
    });
  }
});

it.live("leaves .git as it is, even where the index is out of date", () => {
  const { root, sh, layer } = realRepository({ "a.txt": "one\n" });
  sh("touch -d 2001-01-01 a.txt");
  const state = () => sh("find .git -type f -exec cksum {} + | sort");
  const before = state();
  return Effect.gen(function* () {
    expect(yield* (yield* Git).changedSince(root, "HEAD")).toEqual([]);
    expect(state()).toBe(before);
  }).pipe(Effect.provide(layer));
});
