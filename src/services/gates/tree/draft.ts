import * as Effect from "effect/Effect";
import { placeOf } from "../../../domain/gates/dependencies.ts";
import { readDescriptor } from "../../../domain/gates/descriptor.ts";
import { draftDescriptor } from "../../../domain/gates/draft.ts";
import type { Finding } from "../../../domain/gates/report.ts";
import { ancestors, child, isWithin, relative } from "../../../domain/paths/paths.ts";
import type { Outline } from "../../../domain/source/outline.ts";
import { toBytes } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { ProjectFiles } from "../../project/project-files.ts";
import { Project } from "../../project/project.ts";
import { Sources } from "../../source/sources.ts";
import { Modules, type View } from "../contracts/modules.ts";
import type { Judging } from "../judge/judge.ts";
import { listSources, parseEach, type Progress } from "./walk.ts";

export interface Drafts {
  /** The new descriptors, with the count of the names that each lists. */
  readonly written: Array<{ readonly file: string; readonly names: number }>;
  /** Descriptors that were there already. */
  readonly kept: Array<string>;
  readonly findings: Array<Finding>;
}

function topFolders(sourceRoot: string, paths: ReadonlyArray<string>): Array<string> {
  const names = paths.flatMap((path) => /^([^./][^/]*)\//.exec(relative(sourceRoot, path) ?? "")?.[1] ?? []);
  return [...new Set(names)].map((name) => child(sourceRoot, name));
}

const error = (file: string, message: string): Finding => ({ file, message, isError: true });

const objections = Effect.fnUntraced(function* ({ gateSettings: { sourceRoot } }: View, directory: string) {
  const files = yield* Files;
  const projectFiles = yield* ProjectFiles;
  const { show } = yield* Project;
  if ((yield* files.stat(directory))?.kind !== "directory") return [error(show(directory), "no such directory")];
  if (!isWithin(sourceRoot, directory)) {
    return [error(show(directory), `it lies outside the source root, ${show(sourceRoot)}; see gates.sourceRoot`)];
  }
  const isIgnored = yield* projectFiles.isIgnoredDirectory(directory);
  return isIgnored ? [error(show(directory), "an ignored directory cannot be a module")] : [];
});

export const draft = Effect.fnUntraced(function* (
  asked: ReadonlyArray<string>,
  progress?: Progress,
): Effect.fn.Return<Drafts, Fault, Judging> {
  const files = yield* Files;
  const modules = yield* Modules;
  const { show } = yield* Project;
  const sources = yield* Sources;
  const view = yield* modules.view();
  const { sourceRoot, descriptorFileName } = view.gateSettings;
  const listed = yield* listSources(view);
  const real = yield* Effect.forEach(asked, (path) => files.realPath(path));
  const directories = new Set(asked.length > 0 ? real : topFolders(sourceRoot, listed.paths));
  const refusals = yield* Effect.forEach(directories, (directory) => objections(view, directory));
  const drafts: Drafts = { written: [], kept: [], findings: [...listed.findings, ...refusals.flat()] };
  if (drafts.findings.length > 0) return drafts;

  const used = new Map<string, Set<string>>();
  for (const directory of directories) {
    const existing = (yield* files.list(directory)).find(({ name }) => modules.isDescriptorName(name));
    if (existing === undefined) used.set(directory, new Set());
    else drafts.kept.push(child(directory, existing.name));
  }
  const visit = Effect.fnUntraced(function* (path: string, outline: Outline) {
    for (const imported of yield* sources.importsOf(path, outline)) {
      const place = placeOf(imported);
      const entered = place === undefined ? [] : ancestors(place, sourceRoot).filter((one) => !isWithin(one, path));
      for (const directory of entered) for (const { name } of imported.names) used.get(directory)?.add(name);
    }
  });
  const unread = yield* parseEach(used.size === 0 ? [] : listed.paths, visit, progress);

  for (const [directory, names] of used) {
    const file = child(directory, descriptorFileName);
    const bytes = toBytes(draftDescriptor(names));
    if (readDescriptor(bytes).flaws.some(({ isError }) => isError)) {
      drafts.findings.push(error(show(directory), `outsiders use ${names.size} names, too many for one descriptor`));
      continue;
    }
    yield* files.write(file, bytes, { exclusive: true });
    drafts.written.push({ file, names: names.size });
  }
  return { ...drafts, findings: [...drafts.findings, ...unread] };
});
