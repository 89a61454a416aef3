import fs from "node:fs";
import * as Effect from "effect/Effect";
import type * as Layer from "effect/Layer";
import { describe, expect, it } from "vitest";
import { fromBytes } from "../../src/domain/text/text.ts";
import { MemoryDisk } from "../../src/layers/testing/memory-disk.ts";
import { MemoryRepository } from "../../src/layers/testing/memory-git.ts";
import { Git } from "../../src/services/ports/git.ts";
import { realRepository } from "../support/gates.ts";
import { writeFiles } from "../support/scratch.ts";

const ODD = "d/-é *\n.txt";
const FIRST = { "a.txt": "one\n", "d/b.txt": "", "dd.txt": "x", [ODD]: "odd" };
const open = (layer: Layer.Layer<Git>) => Effect.runPromise(Effect.provide(Effect.service(Git), layer));
const run = Effect.runPromise;

async function real() {
  const { root, sh, layer } = realRepository(FIRST);
  sh("git tag first");
  return {
    root,
    sh,
    git: await open(layer),
    write: (name: string, text: string) => writeFiles(root, { [name]: text }),
    link: (name: string, target: string) => fs.symlinkSync(target, `${root}/${name}`),
    remove: (name: string) => fs.rmSync(`${root}/${name}`),
    commit: (name: string) => sh(`git add -A; git commit -qm ${name}; git tag ${name}`),
    checkout: (name: string) => sh(`git checkout -q ${name}`),
  };
}

async function fake() {
  const [disk, root] = [new MemoryDisk(), "/repo"];
  const repository = new MemoryRepository(disk, root);
  for (const [name, text] of Object.entries(FIRST)) disk.write(`${root}/${name}`, text);
  repository.commit("first");
  return {
    root,
    git: await open(repository.layer),
    write: (name: string, text: string) => disk.write(`${root}/${name}`, text),
    link: (name: string, target: string) => disk.makeLink(`${root}/${name}`, target),
    remove: (name: string) => disk.remove(`${root}/${name}`),
    commit: (name: string) => repository.commit(name),
    checkout: (name: string) => repository.checkout(name),
  };
}

describe.each([
  ["git", real],
  ["memory", fake],
])("Git on %s", (_, make) => {
  it("names HEAD and the tracked files, and nothing outside a repository", async () => {
    const { git, root, write, commit } = await make();
    write(".gitignore", "d/\n");
    commit("second");
    const [second] = await run(git.commits(root, ["second"]));
    expect([
      (await run(git.head(root)))?.split(" ")[0],
      await run(git.head("/")),
      await run(git.tracked("/", "all")),
    ]).toEqual([second, undefined, []]);
    expect(await run(git.tracked(root, "all"))).toHaveLength(5);
    expect(await run(git.tracked(root, "ignored"))).toEqual([`${root}/${ODD}`, `${root}/d/b.txt`]);
  });

  it("lists the commits that changed a path", async () => {
    const { git, root, write, remove, commit } = await make();
    write(ODD, "even");
    commit("second");
    remove(ODD);
    write("a.txt", "other");
    commit("third");
    const history = async (base?: string) => {
      const changes = await run(git.changesOf(root, [`${root}/${ODD}`], base));
      const contents = await run(
        git.contents(
          root,
          changes.flatMap(({ id }) => id ?? []),
        ),
      );
      return new Set(changes.map(({ commit: made, id }) => [made, id && fromBytes(contents.get(id)!)]));
    };
    const [third, second, first] = await run(git.commits(root, ["third", "second", "first"]));
    expect(await history()).toEqual(
      new Set([
        [third, undefined],
        [second, "even"],
        [first, "odd"],
      ]),
    );
    expect(await history("second")).toEqual(new Set([[third, undefined]]));
  });

  it("resolves revisions, and passes over words that name none", async () => {
    const { git, root } = await make();
    const ids = await run(
      git.commits(root, ["HEAD", "--all", "a.txt", "@{upstream}", "stash@{4}", "x\nHEAD", "first"]),
    );
    expect(ids).toEqual([expect.stringMatching(/^[\da-f]{40}$/)]);
    expect(await run(git.commits(root, ["nothing"]))).toEqual([]);
  });

  it("gives the files and links of a commit, however many paths are asked for", async () => {
    const { git, root, ...user } = await make();
    user.link("d/link", "../a.txt");
    user.commit("second");
    user.write("a.txt", "not committed");
    const many = Array.from({ length: 3000 }, (_, n) => `missing${n}`);
    for (const more of [[], many]) {
      const files = await run(
        git.files(
          root,
          "second",
          ["a.txt", "d", ...more].map((name) => `${root}/${name}`),
        ),
      );
      const contents = await run(
        git.contents(
          root,
          [...files.values()].map(({ id }) => id),
        ),
      );
      const found = [...files].map(([path, { kind, id }]) => [
        path.slice(root.length + 1),
        `${kind} ${fromBytes(contents.get(id)!)}`,
      ]);
      expect(Object.fromEntries(found)).toEqual({
        "a.txt": "file one\n",
        "d/b.txt": "file ",
        [ODD]: "file odd",
        "d/link": "link ../a.txt",
      });
    }
    expect((await run(git.files(root, "second", []))).size).toBe(0);
  });

  it("lists what changed since a commit, committed or not", async () => {
    const { git, root, ...user } = await make();
    user.write("a.txt", "two\n");
    user.commit("second");
    user.remove(ODD);
    user.write("new/deep/c.txt", "");
    user.write("dd.txt", "x");
    expect([...(await run(git.changedSince(root, "first")))].sort()).toEqual(
      ["a.txt", ODD, "new/deep/c.txt"].map((name) => `${root}/${name}`),
    );
  });

  it("tells where HEAD stood, back to the last commit", async () => {
    const { git, root, ...user } = await make();
    user.write("a.txt", "two\n");
    user.commit("second");
    expect(await run(git.previousHeads(root))).toEqual([]);
    user.checkout("first");
    user.checkout("second");
    expect(await run(git.previousHeads(root))).toEqual(await run(git.commits(root, ["first", "second"])));
  });
});

it("leaves .git as it is, even where the index is out of date", async () => {
  const { git, root, sh } = await real();
  sh("touch -d 2001-01-01 a.txt");
  const state = () => sh("find .git -type f -exec cksum {} + | sort");
  const before = state();
  expect(await run(git.changedSince(root, "first"))).toEqual([]);
  expect(state()).toBe(before);
});
