import * as Effect from "effect/Effect";
import { patchedFiles } from "../../domain/call/patch.ts";
import { parent } from "../../domain/paths/paths.ts";
import { listsDirectories, namedFrom, printedDirectories } from "../../domain/rules/shell-visits.ts";
import type { Action, Target } from "../../domain/call/tool-call.ts";
import type { FileKind, Files } from "../ports/files.ts";
import { realOrSame } from "../project/peek.ts";

/** Where a call went. A path that leads through a link is there in both spellings. */
export interface Footprint {
  readonly touched: ReadonlyArray<string>;
  readonly visited: ReadonlyArray<string>;
}

const NOWHERE: Footprint = { touched: [], visited: [] };

const spellings = ({ named, path }: Target): ReadonlyArray<string> => (named === path ? [path] : [named, path]);

export function footprintOfFile(target: Target): Footprint {
  return { touched: spellings(target), visited: spellings(target).map(parent) };
}

export function kindOf(files: Files["Service"], path: string): Effect.Effect<FileKind | undefined> {
  return Effect.match(files.stat(path), { onSuccess: (info) => info?.kind, onFailure: () => undefined });
}

const footprintOfShell = Effect.fnUntraced(function* (
  files: Files["Service"],
  { script, directory }: Extract<Action, { _tag: "Shell" }>,
  launchDirectory: string,
  output: string,
) {
  const existing = Effect.fnUntraced(function* (paths: ReadonlyArray<string>, kind: FileKind) {
    const found: Array<string> = [];
    for (const named of new Set(paths)) {
      if ((yield* kindOf(files, named)) !== kind) continue;
      found.push(...spellings({ named, path: yield* realOrSame(files, named) }));
    }
    return found;
  });
  const printed = yield* existing(printedDirectories(script, output, directory), "directory");
  const touched = yield* existing([...script.named, ...printed.flatMap((at) => namedFrom(script, at))], "file");
  const listed = listsDirectories(script) ? script.named : [];
  const ranIn = directory === launchDirectory ? [] : [directory];
  const entered = yield* existing([...ranIn, ...listed, ...script.entered], "directory");
  return { touched, visited: [...touched.map(parent), ...entered, ...printed] };
});

export const footprintOf: (
  files: Files["Service"],
  launchDirectory: string,
  action: Action,
  result: { readonly text: string; readonly isError: boolean },
) => Effect.Effect<Footprint> = Effect.fnUntraced(function* (files, launchDirectory, action, { text, isError }) {
  switch (action._tag) {
    case "Read":
    case "Write":
    case "Edit":
      return isError && (yield* kindOf(files, action.path)) !== "file" ? NOWHERE : footprintOfFile(action);
    case "Patch": {
      const written = isError ? [] : patchedFiles(action.steps).filter(({ isRemoved }) => !isRemoved);
      const touched = written.flatMap(spellings);
      return { touched, visited: touched.map(parent) };
    }
    case "Search": {
      const kind = yield* kindOf(files, action.path);
      const visited = kind === "directory" ? spellings(action) : footprintOfFile(action).visited;
      return kind === undefined ? NOWHERE : { touched: [], visited };
    }
    case "Shell":
      return yield* footprintOfShell(files, action, launchDirectory, text);
    case "Other":
      return action.target === undefined || isError ? NOWHERE : footprintOfFile(action.target);
    case "Script":
      return NOWHERE;
  }
});
