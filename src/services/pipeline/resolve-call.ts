import * as Effect from "effect/Effect";
import { isPowerShell } from "../../domain/call/description.ts";
import type { Description, PatchStep } from "../../domain/call/host-call.ts";
import { applyReplacements } from "../../domain/call/loose-match.ts";
import { applyHunks, readPatch, type ReadStep } from "../../domain/call/patch-text.ts";
import type { Action, FileStep, Target } from "../../domain/call/tool-call.ts";
import { spellingsOf, type ToolSurroundings } from "../../domain/call/tool-path.ts";
import { baseName, child, parent, resolve } from "../../domain/paths/paths.ts";
import { UNREAD_SCRIPT } from "../../domain/shell/script.ts";
import { Files } from "../ports/files.ts";
import { peekLink, realOrSame } from "../project/peek.ts";
import { Shell } from "../shell/shell.ts";
import { Policy } from "./policy.ts";

const targetAt = Effect.fnUntraced(function* (named: string): Effect.fn.Return<Target, never, Files> {
  // A path that cannot be resolved cannot be opened by the tool either.
  return { path: yield* realOrSame(yield* Files, named), named };
});

/** To remove a link leaves alone the file that it leads to. */
const entryAt = Effect.fnUntraced(function* (named: string): Effect.fn.Return<Target, never, Files> {
  const files = yield* Files;
  if ((yield* peekLink(files, named))?.kind !== "link") return yield* targetAt(named);
  return { path: child(yield* realOrSame(files, parent(named)), baseName(named)), named };
});

/** The absolute paths that a tool may mean by one that it is to create, or by one that must exist. */
export type PathReader = (
  written: string,
  directory: string,
  use: "create" | "open",
) => Effect.Effect<ReadonlyArray<string>, never, Files>;

const asWritten: PathReader = (written, directory) => Effect.succeed([resolve(directory, written)]);

/** For a tool whose way with paths we do not know. */
export function everySpelling(surroundings: ToolSurroundings): PathReader {
  return Effect.fnUntraced(function* (written, launchDirectory, use) {
    const { created, fallbacks } = spellingsOf(written, { ...surroundings, launchDirectory });
    if (use === "create" || created.length + fallbacks.length === 1) return created;
    const files = yield* Files;
    const exists = (path: string): Effect.Effect<boolean> => Effect.map(peekLink(files, path), (info) => !!info);
    const found = yield* Effect.filter(created, exists);
    return found.length > 0 ? found : [...(yield* Effect.filter(fallbacks, exists)), ...created].slice(0, 1);
  });
}

const resolveStep = Effect.fnUntraced(function* (
  step: PatchStep | ReadStep,
  directory: string,
  pathsOf: PathReader,
): Effect.fn.Return<ReadonlyArray<FileStep>, never, Files> {
  const names = yield* pathsOf(step.path, directory, step._tag === "Write" ? "create" : "open");
  const targets = yield* Effect.forEach(names, step._tag === "Move" || step._tag === "Remove" ? entryAt : targetAt);
  switch (step._tag) {
    case "Write":
    case "Remove":
      return targets.map((target) => ({ ...step, ...target }));
    case "Edit":
    case "Hunks": {
      const apply = (text: string): string | undefined =>
        step._tag === "Edit" ? applyReplacements(text, step.replacements) : applyHunks(text, step.hunks);
      return targets.map((target) => ({ _tag: "Edit", apply, ...target }));
    }
    case "Move": {
      const [named = directory] = yield* pathsOf(step.to, directory, "open");
      const to = yield* targetAt(named);
      return targets.map((target) => ({ _tag: "Move", to, ...target }));
    }
  }
});

/** Resolves a call's paths from `base` and parses its command, once for all parts. */
export const resolveCall = Effect.fnUntraced(function* (
  does: Description,
  base: string,
  tool?: string,
  pathsOf: PathReader = asWritten,
): Effect.fn.Return<Action, never, Files | Policy | Shell> {
  const at = (path: string = "."): string => resolve(base, path);
  const targetsAt = (path: string, use: "create" | "open"): Effect.Effect<Array<Target>, never, Files> =>
    Effect.flatMap(pathsOf(path, base, use), Effect.forEach(targetAt));
  switch (does._tag) {
    case "Read":
    case "Search": {
      const [named = base] = yield* pathsOf(does.path ?? ".", base, "open");
      return { ...does, ...(yield* targetAt(named)) };
    }
    // A call that could mean two files is judged as a patch of both.
    case "Write": {
      const steps = (yield* targetsAt(does.path, "create")).map((target) => ({ ...does, ...target }));
      return steps.length === 1 && steps[0] !== undefined ? steps[0] : { _tag: "Patch", steps };
    }
    case "Edit":
    case "Other": {
      const [target, ...others] = does.path === undefined ? [] : yield* targetsAt(does.path, "open");
      if (target === undefined || others.length === 0)
        return does._tag === "Edit" && target !== undefined ? { _tag: "Edit", ...target } : { _tag: "Other", target };
      const replacements = does._tag === "Edit" ? does.replacements : undefined;
      const apply = (text: string): string | undefined => replacements && applyReplacements(text, replacements);
      return { _tag: "Patch", steps: [target, ...others].map((one) => ({ _tag: "Edit", apply, ...one })) };
    }
    case "Patch": {
      const written: ReadonlyArray<PatchStep | ReadStep> =
        typeof does.patch === "string" ? readPatch(does.patch) : does.patch;
      const steps = yield* Effect.forEach(written, (step) => resolveStep(step, at(does.directory), pathsOf));
      return { _tag: "Patch", steps: steps.flat() };
    }
    case "Shell": {
      const { command } = does;
      const directory = at(does.directory);
      const reading = (yield* Shell).read(command, directory, isPowerShell(tool) ? "powershell" : "bash");
      const script = yield* (yield* Policy).orWarn({ part: "shell", step: "reading of a command" }, reading);
      return { _tag: "Shell", command, directory, script: script ?? UNREAD_SCRIPT };
    }
    case "Script":
      return { _tag: "Script" };
    case "Nothing":
      return { _tag: "Other", target: undefined };
  }
});
