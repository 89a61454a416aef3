// A repository's refs, stash and index, read and written by git's own commands, so that any format of them works.
import * as Effect from "effect/Effect";
import { INTENT_TO_ADD, OPERATION_REFS, type SlotChange } from "../../domain/checkpoints/git/state.ts";
import type { Git, GitError, GitStates } from "../../services/ports/git.ts";
import { toNative } from "../node/native-path.ts";
import { lines, nulRecords, type RunGit } from "./run.ts";

const MOST_STASHES = 10_000;
const REFLOG_REASON = "belay undo";
/** An index entry for an empty file, by SHA-1 or by SHA-256. */
const EMPTY_BLOB =
  /^\d+ (?:e69de29bb2d1d6434b8b29ae775ad8c2e48c5391|473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813)$/;
const RAW = ["-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none"];
const REF_FORMAT = "--format=%(refname) %(objectname) %(symref)";
const LISTED = {
  changed: ["-m"],
  untracked: ["-o", "--directory", "--exclude-standard"],
  all: ["-m", "-o", "--directory"],
};

const zeroTerminated = (fields: ReadonlyArray<string>): Uint8Array =>
  Buffer.concat(fields.map((field) => Buffer.from(toNative(`${field}\0`))));
const idsIn = (output: Buffer): Array<string> => output.toString().match(/^[\da-f]{40,64}\b/gm) ?? [];

/** `--raw` gives `:mode mode id id status`, and then the name. */
function rawChanges(output: Buffer): Array<SlotChange & { readonly status: string }> {
  const fields = nulRecords(output);
  return fields.flatMap((field, at) => {
    if (at % 2 === 1) return [];
    const [oldMode = "", newMode = "", oldId, newId, status = ""] = field.slice(1).split(" ");
    const entry = (mode: string, id: string | undefined): string | undefined =>
      Number(mode) === 0 ? undefined : `${mode} ${id}`;
    return { name: fields[at + 1] ?? "", before: entry(oldMode, oldId), after: entry(newMode, newId), status };
  });
}

export function statesOn(git: RunGit, reflog: Git["Service"]["reflog"]): GitStates {
  const textOf = (...call: Parameters<RunGit>): Effect.Effect<string, GitError> =>
    Effect.map(git(...call), (output) => output.toString().trim());
  const run = (...call: Parameters<RunGit>): Effect.Effect<void, GitError> => Effect.asVoid(git(...call));
  const treeOf = (repository: string, commit: string | undefined): Effect.Effect<string, GitError> =>
    commit === undefined
      ? textOf(repository, ["hash-object", "-t", "tree", "--stdin"], new Uint8Array())
      : Effect.succeed(commit);
  /** git exits with 1 where HEAD is detached. Any other fault shows in the command that runs beside it. */
  const branchOf = (repository: string): Effect.Effect<string | undefined> =>
    Effect.orElseSucceed(textOf(repository, ["symbolic-ref", "-q", "HEAD"]), () => undefined);

  /** By name, the stages of each unmerged entry, joined by commas. */
  const conflicts = Effect.fnUntraced(function* (repository: string) {
    const sides = new Map<string, string>();
    for (const record of nulRecords(yield* git(repository, ["ls-files", "-z", "--unmerged"]))) {
      const [side = "", name = ""] = record.split(/\t(.*)/s);
      sides.set(name, sides.has(name) ? `${sides.get(name)},${side}` : side);
    }
    return sides;
  });

  return {
    refs: Effect.fnUntraced(function* (repository) {
      const [branch, listed, resolved, stashes] = yield* Effect.all(
        [
          branchOf(repository),
          textOf(repository, ["for-each-ref", REF_FORMAT, "refs/heads", "refs/tags"]),
          textOf(repository, ["cat-file", "--batch-check=%(objectname)"], lines(["HEAD", ...OPERATION_REFS])),
          reflog(repository, "refs/stash", MOST_STASHES),
        ],
        { concurrency: 4 },
      );
      const [commit, ...ofOperation] = resolved.split("\n").map((line) => /^[\da-f]+$/.exec(line)?.[0]);
      const refs = listed.split("\n").map((line) => line.split(" "));
      return {
        head: { branch, commit },
        refs: new Map(refs.flatMap(([name = "", id, leadsTo]) => (id === undefined || leadsTo ? [] : [[name, id]]))),
        stash: stashes.map(({ commit: id, action: message }) => ({ id, message })).reverse(),
        operationRefs: new Map(
          OPERATION_REFS.flatMap((name, at) => (ofOperation[at] ? [[name, ofOperation[at]]] : [])),
        ),
      };
    }),
    staged: Effect.fnUntraced(function* (repository, commit) {
      const tree = yield* treeOf(repository, commit);
      const against = (...more: Array<string>): Effect.Effect<ReturnType<typeof rawChanges>, GitError> =>
        Effect.map(git(repository, ["diff-index", "--cached", ...RAW, ...more, tree, "--"]), rawChanges);
      const found = yield* against("--ita-visible-in-index");
      const unmerged = found.some(({ status }) => status === "U") ? yield* conflicts(repository) : undefined;
      // What `git add -N` leaves looks like an empty file, until git is told to pass over it.
      const mayHaveIntents = found.some(({ after = "" }) => EMPTY_BLOB.test(after));
      const real = mayHaveIntents ? yield* against("--ita-invisible-in-index") : found;
      const isReal = new Set(real.flatMap(({ name, after }) => (after === undefined ? [] : name)));
      return found.map(({ name, before, after }) => {
        const sides = unmerged?.get(name);
        return { name, before, after: sides ?? (after === undefined || isReal.has(name) ? after : INTENT_TO_ADD) };
      });
    }),
    treeChanges: Effect.fnUntraced(function* (repository, from, to) {
      if (from === to) return [];
      const trees = [yield* treeOf(repository, from), yield* treeOf(repository, to)];
      const found = rawChanges(yield* git(repository, ["diff-tree", ...RAW, ...trees, "--"]));
      return found.map(({ name, before, after }) => ({ name, before, after }));
    }),
    uncommitted: (repository, which) =>
      Effect.map(git(repository, ["ls-files", "-z", ...LISTED[which]]), (output) => [
        ...new Set(nulRecords(output).map((name) => name.replace(/\/$/, ""))),
      ]),
    pushed: Effect.fnUntraced(function* (repository, commits) {
      if (commits.length === 0) return [];
      const list = (...more: Array<string>): Effect.Effect<Array<string>, GitError> =>
        Effect.map(git(repository, ["rev-list", "--ignore-missing", "--stdin", ...more], lines(commits)), idsIn);
      const local = new Set(yield* list("--not", "--remotes"));
      return (yield* list("--no-walk")).filter((id) => !local.has(id));
    }),
    checkedOutElsewhere: Effect.fnUntraced(function* (repository) {
      const own = yield* branchOf(repository);
      const all = (yield* textOf(repository, ["worktree", "list", "--porcelain"])).match(/(?<=^branch ).+$/gm) ?? [];
      return all.filter((branch) => branch !== own);
    }),
    pack: Effect.fnUntraced(function* (repository, ids, { kept, maxBytes }) {
      if (ids.length === 0) return undefined;
      const tips = lines([...ids, ...(kept === "refs" ? [] : kept.map((id) => `^${id}`))]);
      const keptRefs = ["--remotes", ...(kept === "refs" ? ["--branches", "--tags"] : [])];
      const args = ["--objects", "--ignore-missing", "--stdin", "--not", ...keptRefs];
      const bytes = Number(yield* textOf(repository, ["rev-list", "--disk-usage", ...args], tips));
      if (bytes === 0 || bytes > maxBytes) return undefined;
      const objects = yield* git(repository, ["rev-list", "--no-object-names", ...args], tips);
      return yield* git(repository, ["pack-objects", "-q", "--stdout"], objects);
    }),
    unpack: (repository, pack) => run(repository, ["unpack-objects", "-q"], pack),
    moveRefs: Effect.fnUntraced(function* (repository, refs) {
      const order = ({ name, before, after }: SlotChange): string => {
        if (after === undefined) return `delete ${name} ${before}`;
        return before === undefined ? `create ${name} ${after}` : `update ${name} ${after} ${before}`;
      };
      // git cannot delete `a` and make `a/b` in one transaction.
      for (const isRemoval of [true, false]) {
        const some = refs.filter(({ after }) => (after === undefined) === isRemoval);
        if (some.length > 0)
          yield* run(repository, ["update-ref", "--no-deref", "-m", REFLOG_REASON, "--stdin"], lines(some.map(order)));
      }
    }),
    attachHead: (repository, branch) => run(repository, ["symbolic-ref", "-m", REFLOG_REASON, "HEAD", branch]),
    setIndex: Effect.fnUntraced(function* (repository, entries) {
      if (entries.length === 0) return;
      const idLength = (yield* treeOf(repository, undefined)).length;
      // Mode 0 removes an entry with all its stages. It is one write of the index, so a kill leaves no half of it.
      const removals = entries.map(({ name }) => `0 ${"0".repeat(idLength)}\t${name}`);
      const wanted = entries.flatMap(({ name, after }) =>
        after === undefined || after === INTENT_TO_ADD ? [] : after.split(",").map((side) => `${side}\t${name}`),
      );
      yield* run(repository, ["update-index", "-z", "--index-info"], zeroTerminated([...removals, ...wanted]));
      const intents = entries.flatMap(({ name, after }) => (after === INTENT_TO_ADD ? name : []));
      const add = ["add", "-N", "-f", "--pathspec-from-file=-", "--pathspec-file-nul"];
      // `git add -N` needs the file, which the user may have removed since.
      if (intents.length > 0) yield* Effect.ignore(run(repository, add, zeroTerminated(intents)));
      const isSparse = yield* Effect.orElseSucceed(
        textOf(repository, ["config", "--bool", "core.sparseCheckout"]),
        () => "",
      );
      if (isSparse === "true") yield* run(repository, ["sparse-checkout", "reapply"]);
    }),
    storeStash: Effect.fnUntraced(function* (repository, { id, message }) {
      // `git reflog expire` empties the stash but leaves its ref, and git then skips storing the commit that the ref names.
      if ((yield* reflog(repository, "refs/stash", 1)).length === 0)
        yield* Effect.ignore(run(repository, ["update-ref", "-d", "refs/stash", id]));
      yield* run(repository, ["stash", "store", "-q", `--message=${message}`, id]);
    }),
    dropStash: (repository, place) => run(repository, ["stash", "drop", "-q", `stash@{${place}}`]),
  };
}
