import * as Effect from "effect/Effect";
import { relative } from "../../../domain/paths/paths.ts";
import { fromBytes } from "../../../domain/text/text.ts";
import type { Files } from "../../../services/ports/files.ts";
import { Git, type GitError } from "../../../services/ports/git.ts";
import type { Subprocess } from "../../../services/ports/subprocess.ts";
import { contractCheck, type ContractCheck, expectSame, inScratch } from "./check.ts";
import { type SampleRepository, sampleRepository } from "./sample-repository.ts";

type GitPort = Git["Service"];
type GitCheck = (git: GitPort, repository: SampleRepository) => Effect.fn.Return<void, unknown>;

const ODD = "d/-é *\n.txt";
const FIRST = { "a.txt": "one\n", "d/b.txt": "", "dd.txt": "x", [ODD]: "odd" };

/** The repository has one commit of `FIRST`, with the tag "first". */
function gitCheck(name: string, body: GitCheck): ContractCheck<Git | Files | Subprocess> {
  const withSample = Effect.fnUntraced(function* (root: string) {
    const git = yield* Git;
    const repository = yield* sampleRepository(root);
    for (const [path, text] of Object.entries(FIRST)) yield* repository.write(path, text);
    yield* repository.commit("first");
    yield* Effect.gen(() => body(git, repository));
  });
  return contractCheck(`Git ${name}`, (directory) => inScratch(directory, withSample));
}

const textOf = Effect.fnUntraced(function* (
  git: GitPort,
  root: string,
  id: string | undefined,
): Effect.fn.Return<string | undefined, GitError> {
  const bytes = id === undefined ? undefined : (yield* git.contents(root, [id])).get(id);
  return bytes && fromBytes(bytes);
});

function expectPaths(
  what: string,
  actual: ReadonlyArray<string>,
  root: string,
  names: ReadonlyArray<string>,
): Effect.Effect<void, unknown> {
  return expectSame(what, actual.toSorted(), names.map((name) => `${root}/${name}`).toSorted());
}

export const gitContract: ReadonlyArray<ContractCheck<Git | Files | Subprocess>> = [
  gitCheck("names HEAD and the tracked files, and nothing where there is no repository", function* (git, user) {
    const { root } = user;
    yield* user.write(".gitignore", "d/\n");
    yield* user.commit("second");
    const [head] = (yield* git.head(root))?.split(" ") ?? [];
    yield* expectSame("the commit in head", [head], yield* git.commits(root, ["second"]));
    yield* expectPaths("all tracked files", yield* git.tracked(root, "all"), root, [
      ".gitignore",
      ...Object.keys(FIRST),
    ]);
    yield* expectPaths("the ignored ones", yield* git.tracked(root, "ignored"), root, [ODD, "d/b.txt"]);
    yield* expectSame("head of no repository", yield* git.head(`${root}-none`), undefined);
    yield* expectSame("the tracked files of no repository", yield* git.tracked(`${root}-none`, "all"), []);
  }),

  gitCheck("lists the commits that changed a path", function* (git, user) {
    const { root } = user;
    yield* user.write(ODD, "even");
    yield* user.commit("second");
    yield* user.remove(ODD);
    yield* user.write("a.txt", "other");
    yield* user.commit("third");
    const textsByCommit = Effect.fnUntraced(function* (base?: string) {
      const texts: Record<string, string | undefined> = {};
      for (const { commit, id } of yield* git.changesOf(root, [`${root}/${ODD}`], base)) {
        texts[commit] = yield* textOf(git, root, id);
      }
      return texts;
    });
    const [first = "", second = "", third = ""] = yield* git.commits(root, ["first", "second", "third"]);
    yield* expectSame("its texts", yield* textsByCommit(), { [first]: "odd", [second]: "even", [third]: undefined });
    yield* expectSame("its texts after a base", yield* textsByCommit("second"), { [third]: undefined });
  }),

  gitCheck("resolves revisions, and passes over words that name none", function* (git, { root }) {
    const ids = yield* git.commits(root, ["HEAD", "--all", "a.txt", "@{upstream}", "stash@{4}", "x\nHEAD", "first"]);
    const shapes = ids.map((id) => (/^[\da-f]{40,64}$/.test(id) ? "a whole id" : id));
    yield* expectSame("the commits of two names for one", shapes, ["a whole id"]);
    yield* expectSame("the commits of an unknown name", yield* git.commits(root, ["nothing"]), []);
  }),

  gitCheck("gives the files and links of a commit, however many paths are asked for", function* (git, user) {
    const { root } = user;
    yield* user.link("d/link", "../a.txt");
    yield* user.commit("second");
    yield* user.write("a.txt", "not committed");
    const expected = { "a.txt": "file one\n", "d/b.txt": "file ", [ODD]: "file odd", "d/link": "link ../a.txt" };
    for (const more of [[], Array.from({ length: 3000 }, (_, n) => `missing${n}`)]) {
      const paths = ["a.txt", "d", ...more].map((name) => `${root}/${name}`);
      const found: Record<string, string> = {};
      for (const [path, { kind, id }] of yield* git.files(root, "second", paths)) {
        found[relative(root, path) ?? path] = `${kind} ${yield* textOf(git, root, id)}`;
      }
      yield* expectSame(`the files at ${paths.length} paths`, found, expected);
    }
    yield* expectSame("the count of files at no path", (yield* git.files(root, "second", [])).size, 0);
  }),

  gitCheck("lists what changed since a commit, committed or not", function* (git, user) {
    const { root } = user;
    yield* user.write("a.txt", "two\n");
    yield* user.commit("second");
    yield* user.remove(ODD);
    yield* user.write("new/deep/c.txt", "");
    yield* user.write("dd.txt", "x");
    yield* expectPaths("the paths", yield* git.changedSince(root, "first"), root, ["a.txt", ODD, "new/deep/c.txt"]);
  }),

  gitCheck("gives the reflog, newest first", function* (git, user) {
    const { root } = user;
    yield* user.write("a.txt", "two\n");
    yield* user.commit("second");
    yield* user.checkout("first");
    const entries = (yield* git.reflog(root, "HEAD", 2)).map(({ commit, action }) => [commit, action.split(":")[0]]);
    const [first, second] = yield* git.commits(root, ["first", "second"]);
    yield* expectSame("two entries", entries, [
      [first, "checkout"],
      [second, "commit"],
    ]);
    yield* expectSame("the entries of no stash", yield* git.reflog(root, "refs/stash", 2), []);
  }),

  gitCheck("lists the commits since one, and stages nothing by itself", function* (git, user) {
    const { root } = user;
    yield* user.write("a.txt", "two\n");
    yield* user.commit("second");
    yield* user.write("a.txt", "three\n");
    const [first, second] = (yield* git.commits(root, ["first", "second"])).map((id) => ({ id, isPushed: false }));
    yield* expectSame("all commits", yield* git.commitsSince(root, undefined), [second, first]);
    yield* expectSame("those since the first", yield* git.commitsSince(root, first?.id), [second]);
    yield* expectSame("the staged paths", yield* git.staged(root), []);
  }),

  gitCheck("converts nothing where no filter applies", function* (git, { root }) {
    const path = `${root}/a.txt`;
    const id = (yield* git.files(root, "first", [path])).get(path)?.id ?? "";
    yield* expectSame("the count of filtered ids", (yield* git.filteredIds(root, [{ path }])).size, 0);
    yield* expectSame("the filtered content", fromBytes(yield* git.filteredContent(root, path, id)), "one\n");
  }),

  gitCheck("tells where HEAD stood, back to the last commit", function* (git, user) {
    const { root } = user;
    yield* user.write("a.txt", "two\n");
    yield* user.commit("second");
    yield* expectSame("previousHeads after a commit", yield* git.previousHeads(root), []);
    yield* user.checkout("first");
    yield* user.checkout("second");
    const expected = yield* git.commits(root, ["first", "second"]);
    yield* expectSame("previousHeads after two checkouts", yield* git.previousHeads(root), expected);
  }),
];
