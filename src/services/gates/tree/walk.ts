// The project's source files, one after another.
import * as Effect from "effect/Effect";
import { errorAt, type Finding, warningAt } from "../../../domain/gates/report.ts";
import { otherLanguageOf } from "../../../domain/gates/unchecked.ts";
import { LIMITS } from "../../../domain/limits.ts";
import { isWithin } from "../../../domain/paths/paths.ts";
import type { Outline } from "../../../domain/source/outline.ts";
import { formatSize } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Project } from "../../project/project.ts";
import { Sources } from "../../source/sources.ts";
import { Modules, type ContractView } from "../contracts/modules.ts";
import type { Judging } from "../judge/judge.ts";
import { readSource, sourceOrEmpty } from "../judge/source-files.ts";

/** A rough outline may list imports that the file does not make. A visit that finds a violation in one asks for the exact one. */
export type Visit = (path: string, outline: Outline) => Effect.Effect<"needs-exact" | void, Fault, Files | Sources>;
type Listed = { readonly paths: Array<string>; readonly others: Array<string>; readonly findings: Array<Finding> };
export type OnProgress = (done: number, total: number) => void;

/** `paths` are the source files that are not exempt, sorted. `others` are those in languages that we cannot read. */
export const listSources = Effect.fnUntraced(function* (view: ContractView): Effect.fn.Return<Listed, never, Judging> {
  const { sourceRoot, unignored } = view;
  const modules = yield* Modules;
  const { root } = yield* Project;
  const sources = yield* Sources;
  const tops = isWithin(root, sourceRoot) || isWithin(sourceRoot, root) ? [root] : [root, sourceRoot];
  const keep = (name: string): boolean => sources.isSource(name) || otherLanguageOf(name) !== undefined;
  const walks = yield* Effect.forEach(tops, (top) => unignored.walk(top, { keep }));
  const tracked = (yield* modules.trackedThoughIgnored).filter((path) => keep(path) && isWithin(root, path));
  const found = new Set([...walks.flatMap((walk) => walk.paths), ...tracked]);
  const all = [...found].filter((path) => !modules.isExempt(path)).sort();
  const cut = errorAt(".", "the project has too many files, and some were not read");
  const paths = all.filter((path) => sources.isSource(path));
  const others = all.filter((path) => !sources.isSource(path));
  return { paths, others, findings: walks.every(({ complete }) => complete) ? [] : [cut] };
});

/** Parses each file for `visit`, and gives what kept a file from being read whole. */
export const parseEach = Effect.fnUntraced(function* (
  paths: ReadonlyArray<string>,
  visit: Visit,
  progress?: OnProgress,
  reading: "outline" | "sketch" = "outline",
): Effect.fn.Return<Array<Finding>, Fault, Files | Project | Sources> {
  const files = yield* Files;
  const project = yield* Project;
  const sources = yield* Sources;
  const findings: Array<Finding> = [];
  const read = Effect.fnUntraced(function* (path: string, warn: (message: string) => undefined) {
    const text = yield* Effect.catch(readSource(path), ({ message }) =>
      Effect.succeed(warn(`not checked: ${message.replace(`${path}: `, "")}`)),
    );
    if (text !== undefined) {
      const outline = yield* sources[reading](path, text);
      sources.learn(path, outline);
      return outline;
    }
    const size = (yield* files.lstat(path))?.size ?? 0;
    return size > LIMITS.sourceBytes
      ? warn(`not checked: it is larger than ${formatSize(LIMITS.sourceBytes)}`)
      : undefined;
  });
  yield* sources.readAhead(paths, reading === "sketch");
  for (const [index, path] of paths.entries()) {
    const warn = (message: string): undefined => void findings.push(warningAt(project.show(path), message));
    progress?.(index, paths.length);
    const outline = (yield* sources.takeReadAhead(path)) ?? (yield* read(path, warn));
    if (outline === undefined) continue;
    if (!outline.complete) warn("did not parse, so some of its exports and imports may not have been seen");
    if ((yield* visit(path, outline)) === "needs-exact")
      yield* visit(path, yield* sources.outline(path, yield* sourceOrEmpty(path)));
  }
  return findings;
});
