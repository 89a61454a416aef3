import * as Effect from "effect/Effect";
import { oldPiWarning, replacedWarning, rtkHookWarning } from "../../domain/commands/startup-warnings.ts";
import { child, parent } from "../../domain/paths/paths.ts";
import { toBytes } from "../../domain/text/text.ts";
import { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";
import { listOrNone } from "../project/peek.ts";
import { Project } from "../project/project.ts";
import { Warnings } from "../session/warnings.ts";

/** Warns of an old pi, of a replaced extension or rtk's hook that is loaded too, and, once ever, of pi-edit-guard's own files. */
export const checkNeighbours: (
  piVersion: string,
  loaded: ReadonlyArray<string>,
) => Effect.Effect<void, never, Environment | Files | Project | Warnings> = Effect.fnUntraced(function* (
  piVersion: string,
  loaded: ReadonlyArray<string>,
) {
  const { agentDirectory, launchDirectory, home } = yield* Environment;
  const files = yield* Files;
  const project = yield* Project;
  const warnings = yield* Warnings;
  const bases = [agentDirectory, child(launchDirectory, ".pi"), child(home, ".pi")];
  const exists = (path: string): Effect.Effect<boolean> =>
    Effect.match(files.lstat(path), { onSuccess: (info) => info !== undefined, onFailure: () => false });

  // An extension with no command and no tool shows only as a file.
  const inFolders: Array<string> = [];
  for (const folder of bases.slice(0, 2).map((base) => child(base, "extensions"))) {
    if (!(yield* exists(folder))) continue;
    for (const { name, kind } of yield* listOrNone(files, folder)) {
      const entries = ["index.ts", "index.js", "package.json"].map((entry) => child(folder, `${name}/${entry}`));
      if (kind === "file" ? /\.[jt]s$/.test(name) : (yield* Effect.filter(entries, exists)).length > 0)
        inFolders.push(name);
    }
  }
  const sources = [...loaded, ...inFolders];
  for (const text of [oldPiWarning(piVersion), replacedWarning(sources), rtkHookWarning(sources)]) {
    if (text !== undefined) yield* warnings.once(text);
  }

  const names = ["pi-edit-guard", "edit-guard"].flatMap((name) => [name, `extensions/${name}/config.json`]);
  const [leftover] = yield* Effect.filter(
    bases.flatMap((base) => names.map((name) => child(base, name))),
    exists,
  );
  const told = child(agentDirectory, "pi-belay/told-of-edit-guard");
  if (leftover === undefined || (yield* exists(told))) return;
  yield* warnings.once(
    `pi-belay does not read pi-edit-guard's config.json or its snapshots, found at ${project.show(leftover)}. ` +
      'They are left as they are. Our settings go under "belay" in settings.json.',
  );
  yield* Effect.ignore(Effect.andThen(files.makeDirectory(parent(told), 0o700), files.write(told, toBytes(""))));
});
