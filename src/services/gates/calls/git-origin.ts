import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { bringsContent, gitCalls, sourceRevisions } from "../../../domain/gates/git-origin.ts";
import { parent } from "../../../domain/paths/paths.ts";
import type { ShellScript } from "../../../domain/shell/script.ts";
import { Environment } from "../../ports/environment.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Git } from "../../ports/git.ts";
import type { Hasher } from "../../ports/hasher.ts";
import type { ChangedFile } from "../../project/changed-file.ts";
import { repositoryOf } from "../judge/committed.ts";
import { broughtInto, broughtUnseen, checkedOut, leftOutOfCheckout } from "./brought.ts";
import { type Reflogs, type Traces, watchTraces } from "./git-traces.ts";
import { providerOf } from "../../ports/provider.ts";

/** Tells which changes are content that git brought in from a commit or a stash. Where git cannot say, none are. */
export class GitOrigin extends Context.Service<
  GitOrigin,
  {
    /** Before a command runs: notes git's state and the commits that it names, while none of them can be its own work. */
    prepare(script: ShellScript): Effect.Effect<void>;
    /** After the command: the paths of the changes that git brought. */
    brought(script: ShellScript | undefined, changes: ReadonlyArray<ChangedFile>): Effect.Effect<Set<string>, Fault>;
  }
>()("pi-belay/GitOrigin") {}

/** What `prepare` noted of one repository. `named` are the commits that the command names. */
type Watched = { readonly traces: Effect.Effect<Traces, Fault>; readonly named?: ReadonlyArray<string> };

const make = Effect.gen(function* () {
  const { launchDirectory } = yield* Environment;
  const files = yield* Files;
  const git = yield* Git;
  const provided = yield* providerOf<Files | Git | Hasher>();
  const watched = new WeakMap<ShellScript, Map<string, Watched>>();
  const lastRead = new Map<string, Reflogs>();

  const prepare = Effect.fnUntraced(
    function* (script: ShellScript) {
      const home = yield* repositoryOf(files, launchDirectory);
      const revisions = new Map<string, Array<string>>(home === undefined ? [] : [[home, []]]);
      for (const call of gitCalls(script).filter(bringsContent)) {
        const repository = yield* repositoryOf(files, yield* files.realPath(call.directory ?? launchDirectory));
        if (repository === undefined) continue;
        revisions.set(repository, [...(revisions.get(repository) ?? []), ...sourceRevisions(call)]);
      }
      const noted = new Map<string, Watched>();
      watched.set(script, noted);
      for (const [repository, names] of revisions) {
        const { reflogs, traces } = yield* watchTraces(repository, lastRead.get(repository));
        lastRead.set(repository, reflogs);
        noted.set(repository, { traces });
        if (names.length > 0) noted.set(repository, { traces, named: yield* git.commits(repository, names) });
      }
    },
    (effect) => Effect.ignore(provided(effect)),
  );

  const brought = Effect.fnUntraced(function* (script: ShellScript | undefined, changes: ReadonlyArray<ChangedFile>) {
    const repositories = yield* Effect.forEach(changes, ({ path }) => repositoryOf(files, parent(path)));
    const calls = script === undefined ? [] : gitCalls(script);
    const found: Array<Array<string>> = [];
    for (const [repository, own] of Map.groupBy(changes, (_, index) => repositories[index])) {
      if (repository === undefined) continue;
      const noted = script && watched.get(script)?.get(repository);
      const traces = yield* Effect.orElseSucceed(noted?.traces ?? Effect.undefined, () => undefined);
      const plain = new Set(yield* broughtInto(repository, own, calls, noted?.named ?? [], traces));
      const rest = own.filter(({ path }) => !plain.has(path));
      found.push([...plain]);
      if (traces === undefined) found.push(yield* Effect.orElseSucceed(checkedOut(repository, rest), () => []));
      else if (traces.ran && rest.length > 0) {
        found.push(yield* Effect.orElseSucceed(broughtUnseen(repository, rest, traces), () => []));
        found.push(yield* Effect.orElseSucceed(leftOutOfCheckout(repository, rest), () => []));
      }
    }
    return new Set(found.flat());
  });

  return GitOrigin.of({ prepare, brought: (script, changes) => provided(brought(script, changes)) });
});

export const gitOriginLayer = Layer.effect(GitOrigin, make);
