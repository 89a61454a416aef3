import * as Effect from "effect/Effect";
import { isPowerShell } from "../../domain/call/description.ts";
import type { Description, PatchStep } from "../../domain/call/host-call.ts";
import { applyHunks, readPatch, type ReadStep } from "../../domain/call/patch-text.ts";
import { applyReplacements } from "../../domain/call/replacements.ts";
import type { Action, FileStep, Target } from "../../domain/call/tool-call.ts";
import { readSpellings } from "../../domain/call/tool-path.ts";
import { baseName, child, parent, resolve } from "../../domain/paths/paths.ts";
import { UNREAD_SCRIPT } from "../../domain/shell/script.ts";
import { Files } from "../ports/files.ts";
import { peek, peekLink, realOrSame } from "../project/peek.ts";
import { Shell } from "../shell/shell.ts";
import { Policy } from "./policy.ts";

const targetAt = Effect.fnUntraced(function* (named: string): Effect.fn.Return<Target, never, Files> {
  // A path that cannot be resolved cannot be opened by the tool either.
  return { path: yield* realOrSame(yield* Files, named), named };
});

/** To remove a link leaves alone the file that it leads to. */
const entryAt = Effect.fnUntraced(function* (named: string): Effect.fn.Return<Target, never, Files> {
  const files = yield* Files;
  const info = yield* peekLink(files, named);
  if (info?.kind !== "link") return yield* targetAt(named);
  return { path: child(yield* realOrSame(files, parent(named)), baseName(named)), named };
});

const readTargetAt = Effect.fnUntraced(function* (named: string) {
  const spellings = readSpellings(named);
  for (const spelling of spellings.length > 1 ? spellings : []) {
    if (yield* peek(yield* Files, spelling)) return yield* targetAt(spelling);
  }
  return yield* targetAt(named);
});

const resolveStep = Effect.fnUntraced(function* (
  step: PatchStep | ReadStep,
  directory: string,
): Effect.fn.Return<FileStep, never, Files> {
  const named = resolve(directory, step.path);
  switch (step._tag) {
    case "Write":
      return { _tag: "Write", content: step.content, ...(yield* targetAt(named)) };
    case "Edit":
      return { _tag: "Edit", apply: (text) => applyReplacements(text, step.replacements), ...(yield* targetAt(named)) };
    case "Hunks":
      return { _tag: "Edit", apply: (text) => applyHunks(text, step.hunks), ...(yield* targetAt(named)) };
    case "Move":
      return { _tag: "Move", to: yield* targetAt(resolve(directory, step.to)), ...(yield* entryAt(named)) };
    case "Remove":
      return { _tag: "Remove", ...(yield* entryAt(named)) };
  }
});

/** Resolves a call's paths from `base` and parses its command, once for all parts. */
export const resolveCall = Effect.fnUntraced(function* (
  does: Description,
  base: string,
  tool?: string,
): Effect.fn.Return<Action, never, Files | Policy | Shell> {
  const at = (path: string = "."): string => resolve(base, path);
  switch (does._tag) {
    case "Read":
      return { _tag: "Read", lines: does.lines, ...(yield* readTargetAt(at(does.path))) };
    case "Write":
      return { _tag: "Write", content: does.content, ...(yield* targetAt(at(does.path))) };
    case "Edit":
    case "Search":
      return { _tag: does._tag, ...(yield* targetAt(at(does.path))) };
    case "Patch": {
      const written: ReadonlyArray<PatchStep | ReadStep> =
        typeof does.patch === "string" ? readPatch(does.patch) : does.patch;
      return { _tag: "Patch", steps: yield* Effect.forEach(written, (step) => resolveStep(step, at(does.directory))) };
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
    case "Other":
      return { _tag: "Other", target: does.path === undefined ? undefined : yield* targetAt(at(does.path)) };
  }
});
