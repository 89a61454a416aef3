import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { isOwnWork } from "../../domain/gates/git-traces.ts";
import { ancestors, child, relative } from "../../domain/paths/paths.ts";
import { toBytes } from "../../domain/text/text.ts";
import {
  type CommittedChange,
  type CommittedFile,
  Git,
  type GitError,
  type ReflogEntry,
  type StagedPath,
} from "../../services/ports/git.ts";
import type { Subprocess } from "../../services/ports/subprocess.ts";
import { lines, makeRunGit, nulRecords } from "./run.ts";
import { statesOn } from "./states.ts";

/** Windows takes a command line of 32,000 characters. */
const MOST_ARGUMENT_CHARACTERS = 16_000;
const MOST_PREVIOUS_HEADS = 4;
const MOST_CHANGES = 50;
const REFLOG_ENTRIES = 500;
const CONVERSIONS = ["filter", "ident", "working-tree-encoding"];
const RAW_LOG = ["-z", "--raw", "--root", "--no-abbrev", "--no-renames", "--no-follow", "--no-show-signature"];
const ALL_TIPS = ["--branches", "--tags", "--remotes", "HEAD", "FETCH_HEAD"];
const BY_PATH = ["-z", "--no-renames", "--ignore-submodules"];
const REBASE_STEP = /^[^:]*\((?:start|pick|reword|edit|squash|fixup|continue|merge|reset)\):/;

const fits = (names: ReadonlyArray<string>): boolean =>
  names.join(" ").length < MOST_ARGUMENT_CHARACTERS && names.every((name) => name.isWellFormed());

/** Names that do not fit on a command line are left out, so git answers about all paths. */
const pathspec = (names: ReadonlyArray<string>): Array<string> => ["--", ...(fits(names) ? names : [])];

function blobs(output: Buffer): Map<string, Uint8Array> {
  const found = new Map<string, Uint8Array>();
  for (let start = 0, end = output.indexOf("\n"); end >= 0; end = output.indexOf("\n", start)) {
    const [id = "", , size] = output.toString("latin1", start, end).split(" ");
    start = end + 1;
    if (size === undefined) continue;
    found.set(id, output.subarray(start, start + Number(size)));
    start += Number(size) + 1;
  }
  return found;
}

const make = Effect.gen(function* () {
  const git = yield* makeRunGit;
  const resolveAll = (repository: string, names: ReadonlyArray<string>): Effect.Effect<Buffer, GitError> =>
    git(repository, ["cat-file", "--batch-check=%(objectname)"], lines(names.map((name) => `${name}^{commit}`)));

  const orNothing = (...call: Parameters<typeof git>): Effect.Effect<Buffer> =>
    Effect.orElseSucceed(git(...call), () => Buffer.alloc(0));

  const reflog = Effect.fnUntraced(function* (repository: string, ref: string, most: number) {
    const options = ["-z", "--no-show-signature", "--ignore-missing", `-n${most}`, "--format=%H %gs"];
    // A repository without a commit has no reflog.
    const output = yield* orNothing(repository, ["log", "--walk-reflogs", ...options, ref, "--"]);
    return nulRecords(output).map((record): ReflogEntry => ({
      commit: record.split(" ", 1).join(),
      action: record.slice(record.indexOf(" ") + 1),
    }));
  });

  /** Those of the files whose content git converts, other than in its line ends. */
  const converted = Effect.fnUntraced(function* <File extends { name: string }>(
    repository: string,
    files: Array<File>,
  ) {
    const input = toBytes(files.map(({ name }) => `${name}\0`).join(""));
    const fields = nulRecords(yield* git(repository, ["check-attr", "-z", "--stdin", ...CONVERSIONS], input));
    const names = new Set(
      fields.filter((_, at) => at % 3 === 0 && !/^(?:unspecified|unset)$/.test(fields[at + 2] ?? "")),
    );
    return files.filter(({ name }) => names.has(name));
  });

  return Git.of({
    reflog,
    states: statesOn(git, reflog),
    isIgnored: (repository, path) => {
      const args = ["ls-files", "-z", "-coi", "--exclude-standard", "--", relative(repository, path) ?? "."];
      return Effect.map(orNothing(repository, args), (output) => output.length > 0);
    },

    filteredIds: Effect.fnUntraced(function* (repository, files) {
      const found = new Map<string, string>();
      if (files.length === 0) return found;
      const named = files.map((file) => ({ ...file, name: relative(repository, file.path) ?? "" }));
      const chosen = yield* converted(repository, named);
      // One process serves all that are on the disk. It reads a name in quotes as C would.
      const onDisk = chosen.filter(({ content }) => content === undefined);
      const quoted = lines(onDisk.map(({ name }) => JSON.stringify(name)));
      const ids = onDisk.length === 0 ? "" : yield* git(repository, ["hash-object", "--stdin-paths"], quoted);
      for (const [at, id] of ids.toString().match(/\w+/g)?.entries() ?? []) found.set(onDisk[at]?.path ?? "", id);
      for (const { path, name, content } of chosen) {
        const id = content && (yield* git(repository, ["hash-object", "--stdin", `--path=${name}`], content));
        if (id !== undefined) found.set(path, id.toString().trim());
      }
      return found;
    }),

    filteredContent: (repository, path, id) =>
      git(repository, ["cat-file", "--filters", `--path=${relative(repository, path) ?? ""}`, id]),

    head: (repository) =>
      Effect.map(orNothing(repository, ["rev-parse", "HEAD", "--abbrev-ref", "HEAD", "--"]), (output) => {
        const [commit, branch] = output.toString().split("\n");
        return commit ? (branch === "HEAD" ? commit : `${commit} ${branch}`) : undefined;
      }),

    tracked: (repository, which) =>
      Effect.map(
        orNothing(repository, ["ls-files", "-z", ...(which === "all" ? [] : ["-ci", "--exclude-standard"])]),
        (output) => nulRecords(output).map((path) => child(repository, path)),
      ),

    commits: Effect.fnUntraced(function* (repository, revisions) {
      const names = [...new Set(revisions)].filter((name) => !/[\n\0]/.test(name));
      // git gives up on a whole batch when it lacks the upstream or the reflog entry that one name asks for.
      const risky = names.filter((name) => name.includes("@{"));
      const plain = names.filter((name) => !risky.includes(name));
      const asked = risky.map((name) => Effect.orElseSucceed(resolveAll(repository, [name]), () => ""));
      const outputs = yield* Effect.all([resolveAll(repository, plain), ...asked], { concurrency: 4 });
      return [...new Set(outputs.join("").match(/^[\da-f]{40,64}$/gm))];
    }),

    previousHeads: Effect.fnUntraced(function* (repository) {
      const entries = (yield* reflog(repository, "HEAD", REFLOG_ENTRIES)).filter(
        ({ action }, index) => index === 0 || action.startsWith("commit") || !REBASE_STEP.test(action),
      );
      const own = entries.findIndex(({ action }) => isOwnWork(action));
      const moves = Math.min(own < 0 ? Infinity : own, MOST_PREVIOUS_HEADS);
      return entries.slice(1, moves + 1).map(({ commit }) => commit);
    }),

    commitsSince: Effect.fnUntraced(function* (repository, base) {
      const list = (...more: Array<string>): Effect.Effect<ReadonlyArray<string>, GitError> =>
        Effect.map(
          git(repository, ["rev-list", "HEAD", "--not", ...(base === undefined ? [] : [base]), ...more, "--"]),
          (output) => output.toString().match(/\w+/g) ?? [],
        );
      const local = new Set(yield* list("--remotes"));
      return (yield* list()).map((id) => ({ id, isPushed: !local.has(id) }));
    }),

    staged: Effect.fnUntraced(function* (repository) {
      // `git status` would look at every file; only those that are staged matter.
      const base = (yield* resolveAll(repository, ["HEAD"])).includes("missing")
        ? (yield* git(repository, ["hash-object", "-t", "tree", "--stdin"], new Uint8Array())).toString().trim()
        : "HEAD";
      const names = nulRecords(
        yield* git(repository, ["diff-index", "--cached", "--name-only", ...BY_PATH, base, "--"]),
      );
      if (names.length === 0) return [];
      const status = ["status", "--porcelain", "--untracked-files=no", ...BY_PATH, ...pathspec(names)];
      return nulRecords(yield* git(repository, status)).flatMap((record): Array<StagedPath> => {
        const index = record.startsWith("D") ? "absent" : record[1] === " " ? "same" : "differs";
        return record.startsWith(" ") ? [] : [{ path: child(repository, record.slice("XY ".length)), index }];
      });
    }),

    changesOf: Effect.fnUntraced(function* (repository, paths, base) {
      const names = paths.map((path) => relative(repository, path) || ".");
      const range = [`-n${MOST_CHANGES}`, "--ignore-missing", ...ALL_TIPS, ...(base === undefined ? [] : [`^${base}`])];
      const fields = nulRecords(
        yield* git(repository, ["log", ...RAW_LOG, "--format=%H", ...range, ...pathspec(names)]),
      );
      const [wanted, found] = [new Set(paths), new Array<CommittedChange>()];
      for (let index = 0, commit = ""; index < fields.length; index++) {
        const [first = "", , , id] = (fields[index] ?? "").trim().split(" ");
        const path = id === undefined ? undefined : child(repository, fields[++index] ?? "");
        if (path === undefined) commit = first;
        else if (wanted.has(path)) found.push({ commit, path, id: /^0+$/.test(id ?? "") ? undefined : id });
      }
      return found;
    }),

    files: Effect.fnUntraced(function* (repository, commit, paths) {
      const found = new Map<string, CommittedFile>();
      if (paths.length === 0) return found;
      const names = paths.map((path) => relative(repository, path) || ".");
      const fit = fits(names);
      const wanted = new Set(paths);
      for (const record of nulRecords(yield* git(repository, ["ls-tree", "-rz", commit, ...pathspec(names)]))) {
        const tab = record.indexOf("\t");
        const [mode, type, id = ""] = record.slice(0, tab).split(" ");
        const path = child(repository, record.slice(tab + 1));
        if (type !== "blob" || !(fit || ancestors(path, repository).some((above) => wanted.has(above)))) continue;
        found.set(path, { kind: mode === "120000" ? "link" : "file", id });
      }
      return found;
    }),

    contents: (repository, ids) =>
      ids.length === 0
        ? Effect.succeed(new Map())
        : Effect.map(git(repository, ["cat-file", "--batch"], lines([...new Set(ids)])), blobs),

    // `git diff` would refresh the index, which is a write.
    changedSince: Effect.fnUntraced(function* (repository, commit) {
      const [committed, pending] = yield* Effect.all(
        [
          git(repository, ["diff-tree", "-r", "--name-only", ...BY_PATH, commit, "HEAD", "--"]),
          git(repository, ["status", "--porcelain", "--untracked-files=all", ...BY_PATH]),
        ],
        { concurrency: 2 },
      );
      const names = [...nulRecords(committed), ...nulRecords(pending).map((record) => record.slice("?? ".length))];
      return [...new Set(names)].filter((name) => !name.endsWith("/")).map((name) => child(repository, name));
    }),
  });
});

/** Asks the `git` program. Each use is built anew, on the `Subprocess` that it is given. */
export const gitOnSubprocess: Layer.Layer<Git, never, Subprocess> = Layer.fresh(Layer.effect(Git, make));
