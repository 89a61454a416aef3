// The history that `Git` is asked about. The port only reads, so the `git` program makes it.
import * as Effect from "effect/Effect";
import { parent } from "../../../domain/paths/paths.ts";
import { fromBytes, toBytes } from "../../../domain/text/text.ts";
import { Files } from "../../../services/ports/files.ts";
import { Subprocess } from "../../../services/ports/subprocess.ts";
import { variablesOfPrograms } from "../../portable/variables.ts";
import { ContractError } from "./check.ts";

type SampleStep = Effect.Effect<void, unknown>;

/** Names are relative to `root`. */
export interface SampleRepository {
  readonly root: string;
  write(name: string, text: string): SampleStep;
  link(name: string, target: string): SampleStep;
  remove(name: string): SampleStep;
  /** Commits every change, and tags the commit. */
  commit(tag: string): SampleStep;
  checkout(tag: string): SampleStep;
}

/** Nothing of the user's own git takes part: no hook, no signing, and no `GIT_DIR` that leads to another repository. */
const OWN_GIT = {
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "check",
  GIT_AUTHOR_EMAIL: "check@example.invalid",
  GIT_COMMITTER_NAME: "check",
  GIT_COMMITTER_EMAIL: "check@example.invalid",
};

export const sampleRepository = Effect.fnUntraced(function* (
  root: string,
): Effect.fn.Return<SampleRepository, unknown, Files | Subprocess> {
  const files = yield* Files;
  const subprocess = yield* Subprocess;
  const env = { ...OWN_GIT, PATH: (yield* variablesOfPrograms(subprocess, root))?.["PATH"] };
  const git = Effect.fnUntraced(function* (...args: Array<string>) {
    const { code, stderr } = yield* subprocess.run({ program: "git", args, directory: root, env, timeoutMs: 60_000 });
    if (code !== 0) yield* new ContractError({ message: `git ${args.join(" ")}: ${fromBytes(stderr).trim()}` });
  });
  yield* git("init");
  // A `Subprocess` that ignores the directory must not have us commit to some other repository.
  if ((yield* files.stat(`${root}/.git`)) === undefined)
    return yield* new ContractError({ message: `git init made no repository in ${root}` });
  return {
    root,
    write: Effect.fnUntraced(function* (name, text) {
      yield* files.makeDirectory(parent(`${root}/${name}`));
      yield* files.write(`${root}/${name}`, toBytes(text));
    }),
    link: (name, target) => files.makeLink(`${root}/${name}`, target),
    remove: (name) => files.remove(`${root}/${name}`),
    commit: Effect.fnUntraced(function* (tag) {
      yield* git("add", "--all");
      yield* git("commit", "--message", tag);
      yield* git("tag", tag);
    }),
    checkout: (tag) => git("checkout", tag),
  };
});
