import * as Effect from "effect/Effect";
import type { ToolResult } from "../../domain/call/host-call.ts";
import { patchedFiles } from "../../domain/call/patch.ts";
import { parent } from "../../domain/paths/paths.ts";
import { listsDirectories, namedFrom, printedDirectories } from "../../domain/rules/shell-visits.ts";
import type { Action, Target } from "../../domain/call/tool-call.ts";
import { Environment } from "../ports/environment.ts";
import { type FileKind, Files } from "../ports/files.ts";
import { peekKind, realOrSame } from "../project/peek.ts";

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

const footprintOfShell = Effect.fnUntraced(function* (
  { script, directory }: Extract<Action, { _tag: "Shell" }>,
  output: string,
) {
  const { launchDirectory } = yield* Environment;
  const files = yield* Files;
  const existing = Effect.fnUntraced(function* (paths: ReadonlyArray<string>, kind: FileKind) {
    const found: Array<string> = [];
    for (const named of new Set(paths)) {
      if ((yield* peekKind(files, named)) !== kind) continue;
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

export const footprintOf = Effect.fnUntraced(function* (
  action: Action,
  { text, isError }: ToolResult,
): Effect.fn.Return<Footprint, never, Environment | Files> {
  const files = yield* Files;
  switch (action._tag) {
    case "Read":
    case "Write":
    case "Edit":
      return isError && (yield* peekKind(files, action.path)) !== "file" ? NOWHERE : footprintOfFile(action);
    case "Patch": {
      const written = isError ? [] : patchedFiles(action.steps).filter(({ isRemoved }) => !isRemoved);
      const touched = written.flatMap(spellings);
      return { touched, visited: touched.map(parent) };
    }
    case "Search": {
      const kind = yield* peekKind(files, action.path);
      const visited = kind === "directory" ? spellings(action) : footprintOfFile(action).visited;
      return kind === undefined ? NOWHERE : { touched: [], visited };
    }
    case "Shell":
      return yield* footprintOfShell(action, text);
    case "Other":
      return action.target === undefined || isError ? NOWHERE : footprintOfFile(action.target);
    case "Script":
      return NOWHERE;
  }
});
