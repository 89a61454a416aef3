// Who has a file open: /proc tells on Linux, and lsof on macOS. On Windows it shows when the rename fails.
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Holder } from "../../domain/checkpoints/undo/held.ts";
import { parent } from "../../domain/paths/paths.ts";
import { fromBytes } from "../../domain/text/text.ts";
import { Environment } from "../../services/ports/environment.ts";
import { Files } from "../../services/ports/files.ts";
import { OpenFiles } from "../../services/ports/open-files.ts";
import { Subprocess } from "../../services/ports/subprocess.ts";
import { listOrNone, peekLink } from "../../services/project/peek.ts";
import { AT_ONCE, type FarFiles } from "./far-side.ts";

const OWNER_WRITES = 0o200;
/** With more paths than this, lsof lists all open files, which one command line can always ask for. */
const MOST_ARGUMENTS = 200;
const LSOF_TIMEOUT_MS = 10_000;

const textOf = (files: FarFiles, path: string): Effect.Effect<string> =>
  Effect.match(files.read(path), { onSuccess: fromBytes, onFailure: () => "" });

/** The link of a descriptor has the write bit if the file is open for writing. */
const byDescriptors = Effect.fnUntraced(function* (files: FarFiles, wanted: ReadonlySet<string>, pid: string) {
  const held = Effect.fnUntraced(function* (link: string) {
    const path = yield* Effect.orElseSucceed(files.readLink(link), () => "");
    if (!wanted.has(path)) return [];
    return [{ path, pid, isWriting: (((yield* peekLink(files, link))?.mode ?? 0) & OWNER_WRITES) !== 0 }];
  });
  const descriptors = yield* listOrNone(files, `/proc/${pid}/fd`);
  return (yield* Effect.forEach(descriptors, ({ name }) => held(`/proc/${pid}/fd/${name}`), AT_ONCE)).flat();
});

/** Another user's descriptors are closed to us, as those of a container are. The locks on a database show all the same. */
const byLocks = Effect.fnUntraced(function* (files: FarFiles, paths: ReadonlyArray<string>) {
  const locks = [...(yield* textOf(files, "/proc/locks")).matchAll(/ (READ|WRITE) +(\d+) \w+:\w+:(\d+) /g)];
  const byInode = Map.groupBy(locks, ([, , , inode]) => inode);
  const lockedAs = Effect.fnUntraced(function* (path: string) {
    const found = byInode.get(String((yield* peekLink(files, path))?.inode)) ?? [];
    return found.map(([, kind, pid = ""]) => ({ path, pid, isWriting: kind === "WRITE" }));
  });
  return (yield* Effect.forEach(locks.length === 0 ? [] : paths, lockedAs, AT_ONCE)).flat();
});

const fromProc = Effect.fnUntraced(function* (files: FarFiles, paths: ReadonlyArray<string>, hasNoDatabase: boolean) {
  const wanted = new Set(paths);
  const pids = (yield* listOrNone(files, "/proc")).flatMap(({ name }) => (/^\d+$/.test(name) ? name : []));
  const open = yield* Effect.forEach(pids, (pid) => byDescriptors(files, wanted, pid), { concurrency: 4 });
  const locked = hasNoDatabase ? [] : yield* byLocks(files, paths);
  return yield* Effect.forEach([...open.flat(), ...locked], (holder) =>
    Effect.map(textOf(files, `/proc/${holder.pid}/comm`), (name): Holder => ({ ...holder, program: name.trim() })),
  );
});

/** lsof gives fields that end in a NUL and start with a letter: `p`id and `c`ommand, then each file's `a`ccess and `n`ame. */
function readLsof(output: string, wanted: ReadonlySet<string>): Array<Holder> {
  const fields = new Map<string, string>();
  return output.split(/\0\n?/).flatMap((field) => {
    const [letter, value] = [field.charAt(0), field.slice(1)];
    fields.set(letter, value);
    if (letter !== "n" || !wanted.has(value)) return [];
    const isWriting = /[wu]/.test(fields.get("a") ?? "");
    return [{ path: value, pid: fields.get("p") ?? "", program: fields.get("c") ?? "", isWriting }];
  });
}

function fromLsof(subprocess: Subprocess["Service"], paths: ReadonlyArray<string>): Effect.Effect<Array<Holder>> {
  const named = paths.length > MOST_ARGUMENTS ? [] : ["--", ...paths];
  const args = ["-w", "-n", "-P", "-F", "pcan0", ...named];
  // It exits with 1 unless every path is open, so its code says nothing.
  return Effect.match(
    subprocess.run({ program: "lsof", args, directory: parent(paths[0] ?? "/"), timeoutMs: LSOF_TIMEOUT_MS }),
    {
      onSuccess: ({ stdout }) => readLsof(fromBytes(stdout), new Set(paths)),
      onFailure: () => [],
    },
  );
}

export const openFilesOfSystem: Layer.Layer<OpenFiles, never, Environment | Files | Subprocess> = Layer.effect(
  OpenFiles,
  Effect.gen(function* () {
    const [{ platform }, files, subprocess] = [yield* Environment, yield* Files, yield* Subprocess];
    return OpenFiles.of({
      holders: (paths, options) => {
        if (paths.length === 0 || platform === "win32") return Effect.succeed([]);
        return platform === "linux"
          ? fromProc(files, paths, options?.hasNoDatabase === true)
          : fromLsof(subprocess, paths);
      },
    });
  }),
);
