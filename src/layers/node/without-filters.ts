// A repository's own `.git/config` can name any program as a filter, which git runs when it reads a file for us.
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { fromBytes } from "../../domain/text/text.ts";
import { type Invocation, Subprocess, SubprocessError } from "../../services/ports/subprocess.ts";

/** Of the ways in which we use git, these may run a filter. */
const MAY_FILTER: ReadonlySet<string> = new Set(["status", "hash-object", "--filters"]);
/** git-lfs runs the programs that `lfs.extension` and `lfs.customtransfer` name. */
const FILTER_KEYS = "^(filter|lfs\\.(extension|customtransfer))\\.";

/** The filters that the repository sets up or changes, from the output of `git config -z --show-scope --name-only`. */
function filtersOfRepository(output: string): ReadonlySet<string> {
  const own = Array.from(output.matchAll(/([^\0]*)\0([^\0]*)\0/g)).filter(
    ([, scope]) => scope === "local" || scope === "worktree",
  );
  return new Set(own.map(([, , key = ""]) => /^filter\.(.*)\.\w+$/s.exec(key)?.[1] ?? "lfs"));
}

/** For git in a project that is not trusted. The user's global filters, such as LFS, still run. */
export const withoutRepositoryFilters: Layer.Layer<Subprocess, never, Subprocess> = Layer.effect(
  Subprocess,
  Effect.gen(function* () {
    const subprocess = yield* Subprocess;
    const run = Effect.fnUntraced(function* (invocation: Invocation) {
      if (!invocation.args.some((word) => MAY_FILTER.has(word))) return yield* subprocess.run(invocation);
      const { input: _, ...same } = invocation;
      const args = ["config", "-z", "--show-scope", "--name-only", "--get-regexp", FILTER_KEYS];
      const { code, stdout } = yield* subprocess.run({ ...same, args });
      const names = [...filtersOfRepository(fromBytes(stdout))];
      // Exit 1 means that there is no such key. `-c` cannot spell a name with `=`, nor one that is not UTF-8.
      if (code > 1 || names.some((name) => /[=\uFFFD]/.test(name))) {
        const message = "the git filters of this project, which is not trusted, cannot be switched off";
        return yield* new SubprocessError({ reason: "Other", message });
      }
      const off = names.flatMap((name) =>
        ["clean=", "smudge=", "process=", "required=false"].flatMap((key) => ["-c", `filter.${name}.${key}`]),
      );
      return yield* subprocess.run({ ...invocation, args: [...off, ...invocation.args] });
    });
    return Subprocess.of({ run });
  }),
);
