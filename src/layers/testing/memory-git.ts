import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { compileIgnoreRules, ignores } from "../../domain/paths/ignore-rules.ts";
import { ancestors, child, isWithin } from "../../domain/paths/paths.ts";
import { toBytes } from "../../domain/text/text.ts";
import { type CommittedChange, type CommittedFile, Git, type ReflogEntry } from "../../services/ports/git.ts";
import type { MemoryDisk } from "./memory-disk.ts";

type CommitTree = ReadonlyMap<string, CommittedFile>;

/** One git repository on a `MemoryDisk`. Tests act as git through its methods. */
export class MemoryRepository {
  readonly #disk: MemoryDisk;
  readonly #root: string;
  readonly #blobs: Array<Uint8Array> = [];
  readonly #commits = new Map<string, CommitTree>();
  readonly #names = new Map<string, string>();
  readonly #reflog: Array<ReflogEntry> = [];

  constructor(disk: MemoryDisk, root: string) {
    this.#disk = disk;
    this.#root = root;
  }

  /** Commits what `git add -A` would, gives the commit this name too, and returns its id. */
  commit(name: string = "HEAD"): string {
    this.#disk.makeDirectory(child(this.#root, ".git"));
    const id = String(this.#commits.size + 1)
      .padStart(8, "0")
      .repeat(5);
    this.#commits.set(id, this.#workingTree());
    for (const one of ["HEAD", name, id]) this.#names.set(one, id);
    this.#reflog.unshift({ commit: id, action: `commit: ${name}` });
    return id;
  }

  /** Moves HEAD, and changes the files in which the two commits differ. */
  checkout(name: string): void {
    const [from, to] = [this.#tree("HEAD"), this.#tree(name)];
    for (const path of differences(from, to)) {
      const file = to.get(path);
      const bytes = this.#blobs[Number(file?.id)];
      this.#disk.remove(path);
      if (bytes !== undefined && file?.kind === "link") this.#disk.makeLink(path, new TextDecoder().decode(bytes));
      else if (bytes !== undefined) this.#disk.write(path, bytes);
    }
    for (const id of this.#ids([name])) {
      this.#names.set("HEAD", id);
      this.#reflog.unshift({ commit: id, action: `checkout: moving to ${name}` });
    }
  }

  get layer(): Layer.Layer<Git> {
    const isWanted = (path: string, paths: ReadonlyArray<string>): boolean => paths.some((one) => isWithin(one, path));
    return Layer.succeed(Git, {
      head: (repository) => Effect.sync(() => (repository === this.#root ? this.#names.get("HEAD") : undefined)),
      tracked: (repository, which) =>
        Effect.sync(() => {
          const paths = repository === this.#root ? [...this.#tree("HEAD").keys()].sort() : [];
          return which === "all" ? paths : paths.filter((path) => this.#isIgnored(path));
        }),
      commits: (_, revisions) => Effect.sync(() => this.#ids(revisions)),
      previousHeads: () =>
        Effect.sync(() => {
          const lastCommit = this.#reflog.findIndex(({ action }) => action.startsWith("commit"));
          return this.#reflog.slice(1, lastCommit + 1).map(({ commit }) => commit);
        }),
      reflog: (_, ref, most) => Effect.sync(() => (ref === "HEAD" ? this.#reflog.slice(0, most) : [])),
      commitsSince: (_, base = "") =>
        Effect.sync(() => {
          const ids = [...this.#commits.keys()];
          const after = (name: string): number => ids.indexOf(this.#names.get(name) ?? "") + 1;
          return ids
            .slice(after(base), after("HEAD"))
            .map((id) => ({ id, isPushed: false }))
            .reverse();
        }),
      // It has no index.
      staged: () => Effect.succeed([]),
      // It has no filters.
      filteredIds: () => Effect.succeed(new Map()),
      filteredContent: (_repository, _path, id) => Effect.sync(() => this.#blobs[Number(id)] ?? new Uint8Array()),
      changesOf: (_, paths, base) => Effect.sync(() => this.#changesOf(paths, base)),
      files: (_, commit, paths) =>
        Effect.sync(() => new Map([...this.#tree(commit)].filter(([path]) => isWanted(path, paths)))),
      contents: (_, ids) =>
        Effect.sync(() => new Map(ids.map((id) => [id, this.#blobs[Number(id)] ?? new Uint8Array()]))),
      changedSince: (_, commit) => Effect.sync(() => differences(this.#tree(commit), this.#workingTree())),
    });
  }

  /** Its commits count as one line of history. */
  #changesOf(paths: ReadonlyArray<string>, base = ""): Array<CommittedChange> {
    const commits = [...this.#commits];
    const first = commits.findIndex(([id]) => id === this.#names.get(base)) + 1;
    return commits
      .map(([commit, tree], index) =>
        differences(commits[index - 1]?.[1] ?? new Map(), tree)
          .filter((path) => paths.includes(path))
          .map((path) => ({ commit, path, id: tree.get(path)?.id })),
      )
      .slice(first)
      .flat();
  }

  /** Without the ignored files that are not tracked. */
  #workingTree(): CommitTree {
    const tracked = this.#tree("HEAD");
    return new Map(this.#filesBelow(this.#root).filter(([path]) => tracked.has(path) || !this.#isIgnored(path)));
  }

  #isIgnored(path: string): boolean {
    let chain: Parameters<typeof ignores>[0] | undefined;
    for (const step of ancestors(path, this.#root).reverse()) {
      if (chain !== undefined && ignores(chain, step, step !== path)) return true;
      if (step === path) break;
      const texts = [".git/info/exclude", ".gitignore"].map((name) => this.#disk.text(child(step, name)) ?? "");
      const rules = compileIgnoreRules(texts.join("\n"));
      chain = { directory: step, rules, weaker: chain };
    }
    return false;
  }

  #ids(names: ReadonlyArray<string>): Array<string> {
    return [...new Set(names.flatMap((name) => this.#names.get(name) ?? []))];
  }

  #tree(name: string): CommitTree {
    return this.#commits.get(this.#names.get(name) ?? "") ?? new Map();
  }

  #filesBelow(path: string): Array<[string, CommittedFile]> {
    const node = this.#disk.node(path);
    if (node === undefined || path === child(this.#root, ".git")) return [];
    if (node.kind === "directory")
      return [...node.entries.keys()].flatMap((name) => this.#filesBelow(child(path, name)));
    const bytes = node.kind === "file" ? node.bytes : toBytes(node.target);
    const known = this.#blobs.findIndex((blob) => blob.length === bytes.length && blob.every((b, i) => b === bytes[i]));
    return [[path, { kind: node.kind, id: String(known < 0 ? this.#blobs.push(bytes) - 1 : known) }]];
  }
}

function differences(a: CommitTree, b: CommitTree): Array<string> {
  return [...new Set([...a.keys(), ...b.keys()])].filter((path) => a.get(path)?.id !== b.get(path)?.id);
}
